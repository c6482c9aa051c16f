"""The command line's work, from Python. docs/data.md has examples."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

from cpsjt.errors import InputError
from cpsjt.sessions.session import open_session
from cpsjt.study import batch, recordings
from cpsjt.study.folder import Study
from cpsjt.study.manifest import overrides_from
from cpsjt.study.workers import Job
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.rejudging import Rejudged, rejudge_log
from cpsjt.trial.result import Result
from cpsjt.words import with_note

Paths = str | Path | Iterable[str | Path]


class ImportValues(TypedDict, total=False):
    """What another app's recording cannot say about itself. Sessions ignore these."""

    participant: str
    max_hr_bpm: float
    start_s: float
    end_s: float
    stop_reason: str
    protocol: str | Path


def features(
    paths: Paths,
    *,
    study: str | Path = "study",
    manifest: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **values: Unpack[ImportValues],
) -> list[Result]:
    """A result for each recording in these files and folders. A bad one has `error` set."""
    jobs = _plan(paths, Study(study), values, manifest)
    return [
        case.result for case in batch.run(jobs, Study(study), workers=workers, scheduler=scheduler)
    ]


def analyse(
    paths: Paths, *, study: str | Path = "study", **values: Unpack[ImportValues]
) -> Analysis:
    """One recording's signals, beats, heart-rate curve and features."""
    return recordings.analyse(*_only(_plan(paths, Study(study), values)))


def rejudge(path: str | Path) -> Rejudged:
    """What today's rules would have decided about a session. The file is not changed.

    The recorded phases are kept until the exercise begins. From there the rules run on the recorded
    packets, ticks and commands, with the stored protocol and today's defaults for what it lacks.

    Example:
        test = rejudge("study/sessions/P01_20270104_101500.cpsjt")
        print(test.result.stop_reason, test.stopped_at_s)  # heart_rate 583.2
    """
    session = open_session(Path(path))
    test = rejudge_log(session.test, session.phase_changes, session.entries())
    result = with_note(test.result, session.test.setup.protocol)
    result = replace(result, debrief=session.debrief, file=str(path))
    return replace(test, result=result)


def report(
    paths: Paths, out: str | Path, *, study: str | Path = "study", **values: Unpack[ImportValues]
) -> Path:
    """Write one recording's HTML report."""
    from cpsjt.reports.publish import Reporter

    files, declared = _only(_plan(paths, Study(study), values))
    return Reporter(Study(study)).test_report(files, Path(out), declared)


def export(paths: Paths, folder: str | Path) -> list[Path]:
    """Write one recording as EDF+ and CSV files, and return their paths."""
    from cpsjt.study.export import Format, write_exports

    analysis = analyse(paths)
    return write_exports(
        analysis, Path(folder), Path(analysis.result.file or "").stem, list(Format)
    )


def _plan(
    paths: Paths, study: Study, values: ImportValues, manifest: str | Path | None = None
) -> list[Job]:
    listed = [paths] if isinstance(paths, str | Path) else paths
    options = overrides_from(Path(), **values)
    return batch.plan(map(Path, listed), options, study, Path(manifest) if manifest else None)


def _only(jobs: list[Job]) -> Job:
    if len(jobs) > 1:
        raise InputError(f"These paths hold {len(jobs)} recordings. Pass the files of one.")
    return jobs[0]
