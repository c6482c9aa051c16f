"""Analyses many recordings: in this process, on every core, or on a Dask cluster."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from cpsjt.errors import CpsjtError
from cpsjt.study.recordings import analyse
from cpsjt.trial.analysis import ANONYMOUS, Declared
from cpsjt.trial.participant import Participant
from cpsjt.trial.result import Result
from cpsjt.vo2max.cases import Case

_RECORDINGS_PER_WORKER = 40
"""Starting a worker costs about as much as this many recordings."""

_log = logging.getLogger(__name__)

Job = tuple[list[Path], Declared]


def outcomes(jobs: Sequence[Job], workers: int | None, scheduler: str | None) -> Iterator[Case]:
    wanted = workers or len(jobs) // _RECORDINGS_PER_WORKER
    if wanted <= 1 and scheduler is None:
        yield from (_one(files, declared) for files, declared in jobs)
        return
    import joblib

    # Workers may have another working directory.
    calls = (
        joblib.delayed(_one)([f.absolute() for f in files], declared) for files, declared in jobs
    )
    with _backend(scheduler):
        count = -1 if scheduler else min(wanted, workers or joblib.cpu_count())
        for (files, _), case in zip(
            jobs, joblib.Parallel(count, return_as="generator")(calls), strict=True
        ):
            error = case.result.error and case.result.error.replace(
                str(files[0].absolute()), str(files[0])
            )
            yield case._replace(result=replace(case.result, file=str(files[0]), error=error))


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


def _one(files: list[Path], declared: Declared) -> Case:
    # Once it has freed a block this large, glibc keeps smaller ones for the next file to reuse.
    np.empty(30_000_000, np.uint8)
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
