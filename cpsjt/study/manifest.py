"""Values for each of other apps' recordings, from a table or from the command line."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cpsjt.errors import InputError
from cpsjt.study.people import SPELLINGS, read_field
from cpsjt.study.protocols import load_protocol
from cpsjt.trial.participant import MAX_HR_RANGE_BPM
from cpsjt.trial.protocol import BUNDLED, Protocol
from cpsjt.trial.records import StopReason

_COLUMNS = {
    "file": ["file", "filename", "path", "filepath", "recording"],
    "participant": SPELLINGS["id"],
    "max_hr_bpm": SPELLINGS["max_hr_bpm"],
    "start_s": ["start", "starttime", "exercisestart"],
    "end_s": ["end", "endtime", "exerciseend"],
    "stop_reason": ["stopreason"],
    "protocol": ["protocol"],
}
_LIKE_A_SETTING = re.compile(r"(?<![a-z])(start|end|stop|max|protocol)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Overrides:
    participant: str | None = None
    max_hr_bpm: float | None = None
    start_s: float | None = None
    end_s: float | None = None
    stop_reason: StopReason | None = None
    protocol: Protocol | None = None

    def __post_init__(self) -> None:
        lowest, highest = MAX_HR_RANGE_BPM
        if self.max_hr_bpm is not None and not lowest <= self.max_hr_bpm <= highest:
            raise InputError(
                f"Max HR {self.max_hr_bpm:g} is not plausible. Give {lowest} to {highest} bpm."
            )

    def updated_by(self, other: "Overrides") -> "Overrides":
        return replace(
            self, **{name: value for name, value in vars(other).items() if value is not None}
        )


def read_manifest(path: Path) -> dict[Path, Overrides]:
    """By file. Relative paths start from the manifest's folder."""
    from cpsjt.tables.reading import Document

    table = Document(path).table(lambda headings: any(h.name in _COLUMNS["file"] for h in headings))
    if table is None:
        raise InputError(f"{path} has no 'file' column. Its columns may be: {', '.join(_COLUMNS)}.")
    known = {name for names in _COLUMNS.values() for name in names}
    for heading in table.headings:
        if heading.name not in known and _LIKE_A_SETTING.search(heading.text):
            raise InputError(
                f"{path}: column {heading.text!r} would be ignored. Title it one of "
                f"{', '.join(_COLUMNS)}, or else 'notes'."
            )
    table.load()
    columns = {
        field: read_field(table, column, field if field.endswith(("_s", "_bpm")) else "id")
        for field, names in _COLUMNS.items()
        if (column := table.find(names)) is not None
    }
    manifest: dict[Path, Overrides] = {}
    for row in range(len(table)):
        values: dict[str, Any] = {
            field: cells[row] for field, cells in columns.items() if cells[row] is not None
        }
        try:
            file = path.parent / values.pop("file", "").replace("\\", "/")
            if file == path.parent or file in manifest:
                raise InputError("Each row must name a file, and no file may come twice.")
            manifest[file] = overrides_from(path.parent, **values)
        except InputError as error:
            raise InputError(f"{table.place(row)}: {error}") from None
    return manifest


def overrides_from(folder: Path = Path(), **values: Any) -> Overrides:
    """From plain values. A protocol's file is looked for from `folder`."""
    if protocol := values.get("protocol"):
        bundled = str(protocol).lower() in BUNDLED
        values["protocol"] = load_protocol(protocol if bundled else folder / protocol)
    if reason := values.get("stop_reason"):
        word = reason.lower().replace(" ", "_").replace("-", "_")
        if word not in list(StopReason):
            raise InputError(f"{reason!r} is no stop reason. Use one of: {', '.join(StopReason)}.")
        values["stop_reason"] = StopReason(word)
    return Overrides(**values)
