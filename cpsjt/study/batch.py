"""Features of many recordings: one row each, in a stable order, whatever fails."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.files import SESSION_SUFFIX
from cpsjt.progress import Progress, no_progress
from cpsjt.study.folder import Study
from cpsjt.study.manifest import Overrides, read_manifest
from cpsjt.study.recordings import IN_FOLDERS, files_in, group_siblings
from cpsjt.study.roster import Roster, checked_participant
from cpsjt.study.workers import Job, outcomes
from cpsjt.trial.analysis import ANONYMOUS, Declared
from cpsjt.trial.participant import Participant
from cpsjt.trial.records import Source
from cpsjt.vo2max.cases import Case


def plan(
    paths: Iterable[Path], options: Overrides, study: Study, manifest: Path | None = None
) -> list[Job]:
    """What to compute. A manifest's values come first, then the options, then the roster's."""
    paths = list(paths)
    listed = read_manifest(manifest) if manifest else {}
    files = _without_own_tables(files_in(paths or listed), paths, study, manifest)
    if not files:
        raise InputError(
            f"No recordings in {', '.join(map(str, paths)) or 'no path'}. Name a file, or a "
            f"folder with files that end in {', '.join(IN_FOLDERS)}."
        )
    by_file = {path.resolve(): overrides for path, overrides in listed.items()}
    by_name = {path.name: overrides for path, overrides in listed.items() if not path.exists()}
    unmatched = by_name.keys() - {file.name for file in files}
    roster = study.roster()
    jobs = []
    for group in group_siblings(files):
        rows = (by_file.get(file.resolve()) or by_name.get(file.name) for file in group)
        row = next(filter(None, rows), None)
        if row is None and unmatched and group[0].suffix != SESSION_SUFFIX:
            raise InputError(
                f"{manifest} has no row for {group[0]}, and its {min(unmatched)!r} matches no "
                "file. Correct that name, or add the row."
            )
        values = options.updated_by(row or Overrides())
        jobs.append(Job(group, _declared(values, group[0], roster)))
    return jobs


def _without_own_tables(
    files: Sequence[Path], named: Sequence[Path], study: Study, manifest: Path | None
) -> list[Path]:
    """The manifest and a study's tables and exports are no recordings, unless they were named."""
    own = [study.roster_path, study.table_path]
    if manifest:
        own.append(manifest)
    for searched in map(Study, named):
        if searched.sessions_folder.is_dir():
            own += [searched.roster_path, searched.table_path, *searched.exports_folder.rglob("*")]
    unwanted = {path.resolve() for path in own} - {path.resolve() for path in named}
    return [file for file in files if file.resolve() not in unwanted]


def _declared(values: Overrides, file: Path, roster: Roster) -> Declared:
    person = roster.get(values.participant) if values.participant else _named_in(file, roster)
    known: dict[str, object] = {"id": values.participant or ANONYMOUS}
    if person:
        known = person.model_dump()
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
    """Analyse each job, then give the imports an estimate. A session keeps its stored one."""
    cases = []
    for case in outcomes(jobs, workers, scheduler):
        cases.append(case)
        progress("Recordings", len(cases), len(jobs))
    valid_imports = [case for case in cases if _is_valid_import(case)]
    if not valid_imports:
        return cases
    peers = [case for case in valid_imports if case.result.participant]
    estimator = study.estimator([*study.cases(), *peers])
    for i, case in enumerate(cases):
        if _is_valid_import(case):
            cases[i] = case._replace(result=estimator.estimate(case))
    return cases


def _is_valid_import(case: Case) -> bool:
    return case.result.source is Source.IMPORTED and case.result.validity.valid
