"""Features of many recordings: one row each, in a stable order, whatever fails."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cpsjt.errors import CpsjtError, InputError
from cpsjt.files import SESSION_SUFFIX
from cpsjt.progress import Progress, no_progress
from cpsjt.study.folder import Study
from cpsjt.study.manifest import Overrides, read_manifest
from cpsjt.study.recordings import IN_FOLDERS, analyse, files_in, group_siblings
from cpsjt.study.roster import Roster, checked_participant
from cpsjt.trial.analysis import ANONYMOUS, Declared
from cpsjt.trial.participant import Participant
from cpsjt.trial.records import Source
from cpsjt.trial.result import Result
from cpsjt.vo2max.cases import Case

_RECORDINGS_PER_WORKER = 40
"""Starting a worker costs about as much as this many recordings."""

_log = logging.getLogger(__name__)

Job = tuple[list[Path], Declared]


def is_import(files: Sequence[Path]) -> bool:
    return files[0].suffix != SESSION_SUFFIX


def plan(
    paths: Iterable[Path], options: Overrides, study: Study, manifest: Path | None = None
) -> list[Job]:
    """What to compute. A manifest's values come first, then the options, then the roster's."""
    paths = list(paths)
    listed = read_manifest(manifest) if manifest else {}
    files = files_in(paths or listed)
    # A study's own tables and exports are not further recordings.
    studies = [study, *(Study(path) for path in paths if Study(path).sessions_folder.is_dir())]
    skipped = [manifest, *(own for each in studies for own in (each.roster_path, each.table_path))]
    skipped += [file for each in studies[1:] for file in each.exports_folder.rglob("*")]
    unwanted = {path.resolve() for path in skipped if path} - {path.resolve() for path in paths}
    files = [file for file in files if file.resolve() not in unwanted]
    if not files:
        raise InputError(
            f"No recordings in {', '.join(map(str, paths)) or 'no path'}. Name a file, or a "
            f"folder with files that end in {', '.join(IN_FOLDERS)}."
        )
    by_file = {path.resolve(): overrides for path, overrides in listed.items()}
    by_name = {path.name: overrides for path, overrides in listed.items() if not path.exists()}
    unmatched = by_name.keys() - {file.name for file in files}
    roster, jobs = study.roster(), []
    for group in group_siblings(files):
        rows = (by_file.get(file.resolve()) or by_name.get(file.name) for file in group)
        row = next(filter(None, rows), None)
        if row is None and unmatched and is_import(group):
            raise InputError(
                f"{manifest} has no row for {group[0]}, and its {min(unmatched)!r} matches no "
                "file. Correct that name, or add the row."
            )
        values = options.updated_by(row or Overrides())
        jobs.append((group, _declared(values, group[0], roster)))
    return jobs


def without_output(jobs: Sequence[Job], out: Path, inputs: Iterable[Path | None]) -> list[Job]:
    """An earlier table in a folder of recordings may be replaced. An input may not."""
    target = out.resolve()
    kept = [job for job in jobs if target not in [file.resolve() for file in job[0]]]
    is_recording = len(kept) < len(jobs) and not out.read_bytes().startswith(b"participant,source,")
    if is_recording or not kept or target in [path.resolve() for path in inputs if path]:
        raise InputError(f"{out} is one of the inputs. Give --out another name.")
    return kept


def output_stems(jobs: Sequence[Job]) -> list[str]:
    """Each recording's own name, numbered where two are alike."""
    seen: Counter[str] = Counter({"study": 1})
    stems = []
    for files, _ in jobs:
        seen[key := files[0].stem.casefold()] += 1
        stems.append(files[0].stem + f"~{seen[key]}" * (seen[key] > 1))
    return stems


def output_folder(job: Job, study: Study, outputs: Path) -> Path:
    """Where in the study a recording's report or export belongs."""
    files, declared = job
    person = declared.participant
    if not is_import(files) or person is None or person.id == ANONYMOUS:
        return outputs
    return study.folder_for(outputs, person.id)


def _declared(values: Overrides, file: Path, roster: Roster) -> Declared:
    person = roster.get(values.participant) if values.participant else _named_in(file, roster)
    known: dict[str, object] = (
        person.model_dump() if person else {"id": values.participant or ANONYMOUS}
    )
    if values.max_hr_bpm is not None:
        known["max_hr_bpm"] = values.max_hr_bpm
    return Declared(
        participant=checked_participant(known),
        protocol=values.protocol,
        start_s=values.start_s or 0.0,
        end_s=values.end_s,
        stop_reason=values.stop_reason,
    )


def _named_in(file: Path, roster: Roster) -> Participant | None:
    """The person whose ID begins the file's name, or else is its folder's."""
    ends = [match.start() for match in re.finditer(r"[_\-. ]|$", file.stem)]
    names = [*(file.stem[:end] for end in reversed(ends)), file.absolute().parent.name]
    return next(filter(None, map(roster.get, names)), None)


def run(
    jobs: Sequence[Job],
    study: Study,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> list[Case]:
    cases = []
    for case in _outcomes(jobs, workers, scheduler):
        cases.append(case)
        progress("Recordings", len(cases), len(jobs))
    imported = [
        case for case in cases if case.result.source is Source.IMPORTED and case.result.valid
    ]
    if not imported:
        return cases
    estimator = study.estimator(
        [*study.cases(), *(case for case in imported if case.result.participant)]
    )
    return [
        case._replace(result=estimator.estimate(case))
        if case.result.source is Source.IMPORTED
        else case
        for case in cases
    ]


def _outcomes(jobs: Sequence[Job], workers: int | None, scheduler: str | None) -> Iterator[Case]:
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
