"""Where a batch's tables, reports and exports go, so that none replaces another file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.study.folder import Study
from cpsjt.study.workers import Job
from cpsjt.trial.analysis import ANONYMOUS
from cpsjt.trial.result import COLUMNS

_TABLE_START = ",".join(list(COLUMNS)[:2]).encode() + b","
"""How a table of results begins, whichever later columns it has."""


def without_output(jobs: Sequence[Job], out: Path, inputs: Iterable[Path | None]) -> list[Job]:
    """An earlier table in a folder of recordings may be replaced. An input may not."""
    target = out.resolve()
    kept = [job for job in jobs if target not in map(Path.resolve, job.files)]
    is_recording = len(kept) < len(jobs) and not out.read_bytes().startswith(_TABLE_START)
    is_named = target in [path.resolve() for path in inputs if path]
    if is_recording or is_named or not kept:
        raise InputError(f"{out} is one of the inputs. Give --out another name.")
    return kept


def output_stems(jobs: Sequence[Job]) -> list[str]:
    """Each recording's own name, numbered where two are alike."""
    seen = Counter(["study"])  # The study's own report is study.html.
    stems = []
    for job in jobs:
        stem = job.files[0].stem
        seen[stem.casefold()] += 1
        number = seen[stem.casefold()]
        stems.append(stem if number == 1 else f"{stem}~{number}")
    return stems


def output_folder(job: Job, study: Study, outputs: Path) -> Path:
    """Where in the study a recording's report or export belongs."""
    person = job.declared.participant
    if not job.is_import or person is None or person.id == ANONYMOUS:
        return outputs
    return study.folder_for(outputs, person.id)
