"""The columns of a user's table, as numbers for a model or an equation."""

from contextlib import suppress

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.regression.dataset import DEMOGRAPHICS
from cpsjt.study.people import FIELD_OF, SPELLINGS, read_field
from cpsjt.tables.cells import Heading
from cpsjt.tables.reading import Table
from cpsjt.vo2max.measures import DERIVED, Measures

MOST_ROWS = 100_000
MOST_CATEGORIES = 12


class Columns:
    """A table's columns as numbers, under their own titles or cpsjt's names for them."""

    def __init__(self, table: Table) -> None:
        table.load()
        if len(table) > MOST_ROWS:
            raise InputError(f"{table.path} has {len(table)} rows; the limit is {MOST_ROWS}.")
        self.table = table
        self.fields = {
            FIELD_OF.get(h.name, h.name): i for i, h in enumerate(table.headings) if h.name
        }

    def index(self, title: str) -> int | None:
        wanted, headings = Heading.parse(title), self.table.headings
        same = [i for i, heading in enumerate(headings) if heading.name == wanted.name]
        exact = [i for i in same if headings[i].unit == wanted.unit]
        return next(iter(exact or same), self.fields.get(FIELD_OF.get(wanted.name, "")))

    def require(self, title: str) -> int:
        if (column := self.index(title)) is None:
            titles = ", ".join(heading.text for heading in self.table.headings)
            raise InputError(f"{self.table.path} has no column {title!r}. It has: {titles}.")
        return column

    def encoded(self, column: int) -> dict[str, Floats]:
        """One array for a number, a sex or a yes; one for each further category otherwise."""
        heading = self.table.headings[column]
        field = FIELD_OF.get(heading.name)
        if field == "sex" and (heading.name == "male" or not self.table.is_numeric(column)):
            codes = {"M": 1.0, "F": 0.0, None: np.nan}
            return {
                "male": np.array(
                    [codes[str(v) if v else None] for v in read_field(self.table, column, field)]
                )
            }
        if field == "sex":  # Coded as numbers; which is which makes no difference to a fit.
            return {"male": (values := self.table.numbers(column)) - np.nanmin(values)}
        if field in DEMOGRAPHICS or field == "mother_overweight":
            return {field: np.array(read_field(self.table, column, field), dtype=np.float64)}
        if self.table.is_numeric(column):
            return {"bmi" if heading.name == "bmi" else heading.text: self.table.numbers(column)}
        texts = np.array([text.casefold() for text in self.table.texts(column)])
        levels = sorted(set(texts) - {""})
        if len(levels) > MOST_CATEGORIES:
            raise InputError(f"column {heading.text!r} is text with {len(levels)} different values")
        return {
            f"{heading.text}={level}": np.where(texts == "", np.nan, texts == level)
            for level in levels[1:] or levels
        }

    def people(self) -> list[Measures]:
        """Each row's measurements, in the units of the equations."""
        rows = [Measures() for _ in range(len(self.table))]
        for field, column in self.fields.items():
            if field not in ("id", "lab_vo2max", "rate_limiting_medication") and (
                field in SPELLINGS or field in DERIVED
            ):
                for row, value in zip(rows, read_field(self.table, column, field), strict=True):
                    if value is not None:
                        row.update(
                            {"male": float(value == "M")}
                            if field == "sex"
                            else {field: float(value)}
                        )
        return rows

    def derived(self, name: str) -> Floats | None:
        values = np.full(len(self.table), np.nan)
        for row, person in enumerate(self.people()):
            with suppress(KeyError):
                values[row] = person[name]
        return values if np.isfinite(values).any() else None
