"""The roster: `participants.csv`, or any table of people to import."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from cpsjt.errors import InputError
from cpsjt.files import write_text
from cpsjt.study.people import SPELLINGS, Value, read_field
from cpsjt.tables.cells import Heading, names_of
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
    """A study's people, and whatever else its roster file holds."""

    people: dict[str, Participant] = field(default_factory=dict)
    """By case-folded ID, since p01 and P01 are one person."""
    other_columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """Cells that cpsjt does not use, kept so that rewriting the file loses nothing."""
    title: str = ""
    """The lines above the header, likewise."""

    def get(self, participant_id: str) -> Participant | None:
        """The person with this ID, in either case."""
        return self.people.get(participant_id.strip().casefold())

    def put(self, person: Participant) -> Participant:
        """Add a person, or update the values that are set for one already here."""
        known = self.get(person.id)
        if known:
            updates = person.model_dump(exclude_unset=True)
            person = checked_participant(known.model_dump() | updates | {"id": known.id})
        self.people[person.id.casefold()] = person
        return person

    def write(self, path: Path) -> None:
        """Replace `path` with the roster as CSV."""
        rows = []
        for key, person in self.people.items():
            values = person.model_dump(exclude_defaults=True)
            cells = {name: _tidy(value) for name, value in values.items()}
            rows.append(cells | self.other_columns.get(key, {}))
        columns = dict.fromkeys(_ALWAYS_WRITTEN)
        for row in rows:
            columns |= dict.fromkeys(row)
        write_text(path, self.title + csv_text(rows, list(columns)))


def _tidy(value: object) -> object:
    """Write 24 rather than 24.0."""
    return f"{value:g}" if isinstance(value, float) else value


def checked_participant(values: Mapping[str, object]) -> Participant:
    """A person from the roster's fields, where None is unknown. Raises `InputError`.

    >>> checked_participant({"id": "P01", "age_years": 24, "sex": None}).age_years
    24.0
    """
    try:
        return Participant.model_validate(_without_unknowns(values))
    except ValidationError as error:
        faults = [
            f"{name} {values[name]}: {why}" if name in values else f"{name} {why}".strip()
            for name, why in problems(error)
        ]
        raise InputError("; ".join(faults) + ".") from None


def _without_unknowns(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def read_roster(path: Path) -> Roster:
    """Read a table of people. If any row is refused, `InputError` lists the faults.

    Example::

        read_roster(Path("people.xlsx")).get("P01").height_cm
    """
    table = _table_of_people(path)
    table.load(may_be_empty=True)
    columns: dict[str, int] = {}
    for name in Participant.model_fields:
        if (column := table.find(SPELLINGS[name])) is not None:
            columns[name] = column
    values = {name: read_field(table, column, name) for name, column in columns.items()}
    others = _other_columns(table, columns.values())

    roster = Roster(title=table.title())
    faults = []
    for row in range(len(table)):
        row_values: dict[str, Value] = {name: cells[row] for name, cells in values.items()}
        try:
            person = Participant.model_validate(_without_unknowns(row_values))
        except ValidationError as error:
            faults += [_fault(table, row, columns.get(name), why) for name, why in problems(error)]
            continue
        key = person.id.casefold()
        if key in roster.people:
            faults.append(f"{table.place(row, columns['id'])}: {person.id!r} is listed twice.")
        roster.people[key] = person
        roster.other_columns[key] = {title: cells[row] for title, cells in others.items()}
    if faults:
        raise InputError(_list_faults(faults))
    return roster


def _table_of_people(path: Path) -> "Table":
    from cpsjt.tables.reading import Document

    tables = list(Document(path).tables(_names_two_fields))
    if len(tables) > 1:
        raise InputError(f"{path} has several sheets of people. Save and import each by itself.")
    if not tables or tables[0].find(SPELLINGS["id"]) is None:
        raise InputError(
            f"{path} has no header that names an ID column and another. Title the columns, for "
            f"example: {', '.join(_ALWAYS_WRITTEN)}."
        )
    return tables[0]


def _names_two_fields(headings: Sequence[Heading]) -> bool:
    names = set(names_of(headings))
    named = [name for name in Participant.model_fields if names.intersection(SPELLINGS[name])]
    return len(named) >= 2


def _other_columns(table: "Table", used: Collection[int]) -> dict[str, list[str]]:
    """The cells that are no field's, by title. An empty or repeated title is numbered."""
    others: dict[str, list[str]] = {}
    for column, heading in enumerate(table.headings):
        cells = table.texts(column)
        is_empty = not heading.text and not any(cells)
        if column in used or is_empty:
            continue
        if _ABOUT_SAFETY.search(heading.name):
            raise InputError(
                f"{table.path}: column {heading.text!r} may bear on safety, and would be ignored. "
                "Title it 'ceiling' (bpm) or 'medication' (yes or no), or else 'notes'."
            )
        title = heading.text
        if not title or title in others:
            title = f"{title or 'column'} {column + 1}"
        others[title] = cells
    return others


def _fault(table: "Table", row: int, column: int | None, why: str) -> str:
    if column is None:
        return f"{table.place(row)}: {why}."
    return f"{table.place(row, column)}: {table.texts(column)[row]!r} is refused. {why}."


def _list_faults(faults: list[str]) -> str:
    lines = faults[:_MOST_FAULTS_SHOWN]
    if len(faults) > len(lines):
        lines.append(f"And {len(faults) - len(lines)} more.")
    lines.append("Correct these. Another unit goes in the header, as in 'Height (m)'.")
    return "\n".join(lines)
