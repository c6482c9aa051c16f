"""A published equation applied to a table of people."""

from collections.abc import Sequence
from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.study.columns import Columns
from cpsjt.study.people import FIELD_OF
from cpsjt.tables.cells import Heading
from cpsjt.tables.reading import Document
from cpsjt.vo2max.equations import EQUATIONS, Equation, MissingMeasureError
from cpsjt.vo2max.measures import Measures

_LIKELY_RANGES = {
    "height_cm": (90, 230),
    "weight_kg": (12, 300),
    "fat_percent": (2, 70),
    "distance_m": (20, 5000),
    "stage": (0, 21),
    "waist1_cm": (40, 200),
    "waist2_cm": (40, 200),
    "hip_cm": (40, 200),
}
"""A value outside these (†) was probably given in another unit."""


def apply_equation(path: Path, name: str) -> list[dict[str, object]]:
    """The table's rows, each with `predicted_vo2max` in mL/kg/min or why it was `refused`.

    Args:
        path: A table with a row for each person, which has their age and the equation's inputs.
        name: A key of `EQUATIONS`.

    Example:
        >>> apply_equation(Path("people.csv"), "friend")[0]["predicted_vo2max"]  # doctest: +SKIP
    """
    if name not in EQUATIONS:
        raise InputError(f"No equation is called {name!r}. Choose from: {', '.join(EQUATIONS)}.")
    table = Document(path).table(_names_age)
    if table is None:
        raise InputError(
            f"{path} needs a header with age and the equation's inputs; see docs/models.md."
        )
    columns = Columns(table)
    cells = {
        heading.text: table.texts(i) for i, heading in enumerate(table.headings) if heading.text
    }
    rows: list[dict[str, object]] = []
    for row, person in enumerate(columns.people()):
        vo2max = None
        refused = None
        try:
            vo2max = round(_predict(EQUATIONS[name], person), 2)
        except InputError as reason:
            refused = f"{table.place(row)}: {reason}"
        own = {title: column[row] for title, column in cells.items()}
        rows.append(own | {"predicted_vo2max": vo2max, "equation": name, "refused": refused})
    return rows


def _names_age(headings: Sequence[Heading]) -> bool:
    return len(headings) > 1 and any(FIELD_OF.get(each.name) == "age_years" for each in headings)


def _predict(equation: Equation, person: Measures) -> float:
    """An implausible value is refused only if the equation uses it."""
    implausible = {}
    for field, (low, high) in _LIKELY_RANGES.items():
        if field in person and not low <= person[field] <= high:
            implausible[field] = person.pop(field)
    try:
        return equation.predict(person)
    except MissingMeasureError as missing:
        if missing.field not in implausible:
            raise
        value = implausible[missing.field]
        raise InputError(f"{missing.field} {value:g} is not plausible; check its unit") from None
