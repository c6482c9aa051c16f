"""Where a batch's tables, reports and exports go, so that none replaces another file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.study.batch import is_import
from cpsjt.study.folder import Study
from cpsjt.study.workers import Job
from cpsjt.trial.analysis import ANONYMOUS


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
