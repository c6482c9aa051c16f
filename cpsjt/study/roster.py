"""The roster: `participants.csv`, or any table of people to import."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from cpsjt.errors import InputError
from cpsjt.files import write_text
from cpsjt.study.people import SPELLINGS, read_field
from cpsjt.tables.cells import Heading
from cpsjt.tables.writing import csv_text
from cpsjt.trial.participant import Participant
from cpsjt.validation import problems

if TYPE_CHECKING:
    from cpsjt.tables.reading import Table

_ALWAYS_WRITTEN = ("id", "sex", "age_years", "height_cm", "weight_kg", "max_hr_bpm", "lab_vo2max")
_MOST_FAULTS_SHOWN = 10
_ABOUT_SAFETY = re.compile("ceiling|(hr|rate|pulse)limit|blocker|medicat|meds")


@dataclass
class Roster:
    people: dict[str, Participant] = field(default_factory=dict)
    """By case-folded ID, since p01 and P01 are one person."""
    other_columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """Cells that cpsjt does not use, kept so that rewriting the file loses nothing."""
    title: str = ""
    """The lines above the header, likewise."""

    def get(self, participant_id: str) -> Participant | None:
        return self.people.get(participant_id.strip().casefold())

    def put(self, person: Participant) -> Participant:
        """Add a person, or update the values that are set for one already here."""
        known = self.get(person.id)
        if known:
            person = checked_participant(
                known.model_dump() | person.model_dump(exclude_unset=True) | {"id": known.id}
            )
        self.people[person.id.casefold()] = person
        return person

    def write(self, path: Path) -> None:
        rows = [
            person.model_dump(exclude_defaults=True) | self.other_columns.get(key, {})
            for key, person in self.people.items()
        ]
        used = dict.fromkeys([*_ALWAYS_WRITTEN, *(column for row in rows for column in row)])
        tidy = [
            {k: f"{v:g}" if isinstance(v, float) else v for k, v in row.items()} for row in rows
        ]
        write_text(path, self.title + csv_text(tidy, list(used)))


def checked_participant(values: Mapping[str, object]) -> Participant:
    try:
        return Participant.model_validate({k: v for k, v in values.items() if v is not None})
    except ValidationError as error:
        faults = [
            f"{name} {values[name]}: {why}" if name in values else f"{name} {why}".strip()
            for name, why in problems(error)
        ]
        raise InputError("; ".join(faults) + ".") from None


def read_roster(path: Path) -> Roster:
    from cpsjt.tables.reading import Document

    def is_header(headings: Sequence[Heading]) -> bool:
        names = {heading.name for heading in headings}
        return sum(not names.isdisjoint(SPELLINGS[f]) for f in Participant.model_fields) > 1

    sheets = Document(path).tables(is_header)
    table = next(sheets, None)
    if next(sheets, None) is not None:
        raise InputError(f"{path} has several sheets of people. Save and import each by itself.")
    if table is None or table.find(SPELLINGS["id"]) is None:
        raise InputError(
            f"{path} has no header that names an ID column and another. Title the columns, for "
            f"example: {', '.join(_ALWAYS_WRITTEN)}."
        )
    table.load(may_be_empty=True)
    columns = {
        f: c for f in Participant.model_fields if (c := table.find(SPELLINGS[f])) is not None
    }
    values = {name: read_field(table, column, name) for name, column in columns.items()}
    others = _other_columns(table, columns.values())
    roster, faults = Roster(title=table.title()), []
    for row in range(len(table)):
        try:
            person = Participant.model_validate(
                {f: v[row] for f, v in values.items() if v[row] is not None}
            )
        except ValidationError as error:
            faults += [_fault(table, row, columns.get(name), why) for name, why in problems(error)]
            continue
        if roster.get(person.id):
            faults.append(f"{table.place(row, columns['id'])}: {person.id!r} is listed twice.")
        roster.people[person.id.casefold()] = person
        roster.other_columns[person.id.casefold()] = {
            name: cells[row] for name, cells in others.items()
        }
    if faults:
        if len(faults) > _MOST_FAULTS_SHOWN:
            faults[_MOST_FAULTS_SHOWN:] = [f"And {len(faults) - _MOST_FAULTS_SHOWN} more."]
        remedy = "Correct these. Another unit goes in the header, as in 'Height (m)'."
        raise InputError("\n".join([*faults, remedy]))
    return roster


def _other_columns(table: "Table", used: Collection[int]) -> dict[str, list[str]]:
    others: dict[str, list[str]] = {}
    for column, heading in enumerate(table.headings):
        if column in used or not (heading.text or any(table.texts(column))):
            continue
        if _ABOUT_SAFETY.search(heading.name):
            raise InputError(
                f"{table.path}: column {heading.text!r} may bear on safety, and would be ignored. "
                "Title it 'ceiling' (bpm) or 'medication' (yes or no), or else 'notes'."
            )
        unique = heading.text and heading.text not in others
        others[heading.text if unique else f"{heading.text or 'column'} {column + 1}"] = (
            table.texts(column)
        )
    return others


def _fault(table: "Table", row: int, column: int | None, why: str) -> str:
    cell = "" if column is None else f"{table.texts(column)[row]!r} is refused. "
    return f"{table.place(row, column)}: {cell}{why}."
