"""Analyses many recordings: in this process, on every core, or on a Dask cluster."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cpsjt.errors import CpsjtError
from cpsjt.files import SESSION_SUFFIX
from cpsjt.study.recordings import analyse
from cpsjt.trial.analysis import ANONYMOUS, Declared
from cpsjt.trial.participant import Participant
from cpsjt.trial.result import Result
from cpsjt.vo2max.cases import Case

_RECORDINGS_PER_WORKER = 40
"""Starting a worker costs about as much as this many recordings."""
_ALL_WORKERS = -1

_log = logging.getLogger(__name__)


class Job(NamedTuple):
    """One recording to analyse."""

    files: list[Path]
    declared: Declared

    @property
    def is_import(self) -> bool:
        return self.files[0].suffix != SESSION_SUFFIX


def outcomes(jobs: Sequence[Job], workers: int | None, scheduler: str | None) -> Iterator[Case]:
    """A case for each job, in their order. One that failed has `error` in its result."""
    wanted = workers or len(jobs) // _RECORDINGS_PER_WORKER
    if wanted <= 1 and scheduler is None:
        yield from map(_analysed, jobs)
        return
    import joblib

    # Workers may have another working directory.
    calls = (joblib.delayed(_analysed)(_with_absolute_paths(job)) for job in jobs)
    with _backend(scheduler):
        count = _ALL_WORKERS if scheduler else workers or min(wanted, joblib.cpu_count())
        cases = joblib.Parallel(count, return_as="generator")(calls)
        for job, case in zip(jobs, cases, strict=True):
            yield _with_given_path(case, job.files[0])


def _with_absolute_paths(job: Job) -> Job:
    return job._replace(files=[file.absolute() for file in job.files])


def _with_given_path(case: Case, path: Path) -> Case:
    error = case.result.error
    if error:
        error = error.replace(str(path.absolute()), str(path))
    return case._replace(result=replace(case.result, file=str(path), error=error))


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    import joblib

    if scheduler is None:
        yield
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)  # type: ignore[no-untyped-call]
    except ImportError:
        raise CpsjtError("--scheduler needs the dask extra: `uv sync --extra dask`.") from None
    except (OSError, ValueError) as error:
        raise CpsjtError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error
    with client, joblib.parallel_config(backend="dask"):
        yield


def _analysed(job: Job) -> Case:
    files, declared = job
    try:
        analysis = analyse(files, declared)
    except (CpsjtError, OSError) as error:
        reason = str(error)
    except Exception as error:  # One file, however strange, must not end a batch.
        _log.debug("Failed on %s", files[0], exc_info=True)
        reason = f"{files[0]} could not be processed ({error!r}). Please report this."
    else:
        return Case(analysis.participant, analysis.result)
    person = declared.participant or Participant(id=ANONYMOUS)
    named = None if person.id == ANONYMOUS else person.id
    return Case(person, Result(participant=named, file=str(files[0]), error=reason))
