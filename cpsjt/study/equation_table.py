"""A published equation applied to a table of people."""

from pathlib import Path

from cpsjt.errors import InputError
from cpsjt.study.columns import Columns
from cpsjt.study.people import FIELD_OF
from cpsjt.tables.reading import Document
from cpsjt.vo2max.equations import EQUATIONS, Equation, LackingError
from cpsjt.vo2max.measures import Measures

_LIKELY_RANGES = {
    "height_cm": (90, 230),
    "weight_kg": (12, 300),
    "fat_percent": (2, 70),
    "distance_m": (20, 5000),
    "stage": (0, 21),
}
_LIKELY_RANGES |= dict.fromkeys(("waist1_cm", "waist2_cm", "hip_cm"), (40, 200))


def apply_equation(path: Path, name: str) -> list[dict[str, object]]:
    """The table's rows, each with its VO2max or the reason that it was refused."""
    if name not in EQUATIONS:
        raise InputError(f"No equation is called {name!r}. Choose from: {', '.join(EQUATIONS)}.")
    table = Document(path).table(
        lambda headings: (
            len(headings) > 1 and any(FIELD_OF.get(h.name) == "age_years" for h in headings)
        )
    )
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
        vo2max, refused = None, None
        try:
            vo2max = round(_predict(EQUATIONS[name], person), 2)
        except InputError as reason:
            refused = f"{table.place(row)}: {reason}"
        own = {title: column[row] for title, column in cells.items()}
        rows.append(own | {"predicted_vo2max": vo2max, "equation": name, "refused": refused})
    return rows


def _predict(equation: Equation, person: Measures) -> float:
    """An implausible value is refused only if the equation uses it."""
    odd = {
        field: person.pop(field)
        for field, (low, high) in _LIKELY_RANGES.items()
        if not low <= person.get(field, low) <= high
    }
    try:
        return equation.predict(person)
    except LackingError as lacking:
        if (field := lacking.field) in odd:
            raise InputError(f"{field} {odd[field]:g} is not plausible; check its unit") from None
        raise
