"""People's values in users' tables: what the columns are called, and their units."""

import math
from typing import TYPE_CHECKING

from cpsjt.errors import InputError

if TYPE_CHECKING:
    from cpsjt.tables.reading import Table

_SPELLINGS = {
    "id": "id participant participantid subject subjectid pid code idcode pupil student studentid",
    "sex": "sex gender male",
    "age_years": "age",
    "height_cm": "height ht stature bodyheight",
    "weight_kg": "weight wt mass bodymass bodyweight",
    "max_hr_bpm": (
        "maxhr hrmax maxheartrate maximumheartrate maximalheartrate mhr cpetmaxhr cpethrmax"
    ),
    "ceiling_bpm": "ceiling hrceiling ceilinghr heartrateceiling clinicianceiling hrlimit",
    "lab_vo2max": "labvo2max vo2maxlab measuredvo2max cpetvo2max vo2max vo2peak vo2maxmlkgmin",
    "rate_limiting_medication": (
        "ratelimitingmedication ratelimitingmeds medication medications betablocker betablockers"
    ),
    "football_per_week": "football footballperweek",
    "basketball_per_week": "basketball basketballperweek",
    "track_per_week": "track trackperweek",
    "swimming_per_week": "swimming swimmingperweek",
    "mother_overweight": "motheroverweight maternaloverweight",
    "distance_m": "distance shuttledistance",
    "stage": "stage laststage",
    "fat_percent": "fat fat% fatpercent bodyfat bodyfat% bodyfatpercent",
    "waist1_cm": "waist1",
    "waist2_cm": "waist2",
    "hip_cm": "hip",
}
SPELLINGS = {field: spellings.split() for field, spellings in _SPELLINGS.items()}
FIELD_OF = {spelling: field for field, spellings in SPELLINGS.items() for spelling in spellings}
YES_OR_NO = ("rate_limiting_medication", "mother_overweight")

_PER_MINUTE = ("", "bpm", "beatsmin", "1min", "min", "cpet", "lab", "measured")
_TIMES_S = {"": 1.0, "s": 1.0, "min": 60.0}
_LENGTHS_CM = {"": 1, "cm": 1, "m": 100, "mm": 0.1, "in": 2.54}
_SCALES: dict[str, dict[str, float]] = {
    "weight_kg": {"": 1, "kg": 1, "lb": 0.45359237},
    "age_years": {"": 1, "years": 1, "y": 1, "yr": 1, "months": 1 / 12},
    "lab_vo2max": {"": 1, "mlkgmin": 1, "mlminkg": 1, "mlkg1min1": 1, "min": 1},
    # Anything else in brackets, such as "predicted", could pass a guess off as a measurement.
    **dict.fromkeys(("max_hr_bpm", "ceiling_bpm"), dict.fromkeys(_PER_MINUTE, 1.0)),
    **dict.fromkeys(("start_s", "end_s"), _TIMES_S),
    "distance_m": {"": 1, "m": 1, "km": 1000},
    **dict.fromkeys(("height_cm", "waist1_cm", "waist2_cm", "hip_cm"), _LENGTHS_CM),
}
_UNIT_WORDS = {"lab_vo2max": "mL/kg/min", "ceiling_bpm": "bpm"}
SEXES = dict.fromkeys(["m", "male", "man", "boy"], "M")
SEXES |= dict.fromkeys(["f", "female", "woman", "girl", "w"], "F")
_ANSWERS = dict.fromkeys(["yes", "y", "true", "1", "1.0", "x"], True)
_ANSWERS |= dict.fromkeys(["no", "n", "false", "0", "0.0", "none"], False)

Value = str | float | bool | None


def read_field(table: "Table", column: int, field: str) -> list[Value]:
    """A column's values in the field's own unit; None where a cell is blank."""
    heading = table.headings[column]
    if field == "id":
        return [text or None for text in table.texts(column)]
    if field == "sex" and heading.name == "male":
        return _words(table, column, {k: "M" if v else "F" for k, v in _ANSWERS.items()}, "1 or 0")
    if field == "sex":
        return _words(table, column, SEXES, "M or F")
    if field in YES_OR_NO:
        return _words(table, column, _ANSWERS, "yes or no")
    scale = _SCALES[field].get(heading.unit) if field in _SCALES else 1
    if scale is None and field == "max_hr_bpm":
        raise InputError(
            f"{table.path}, column {heading.text!r}: max HR must be measured in a laboratory. If "
            "it was, title the column 'max HR'. If not, remove it, and the limit comes from age."
        )
    if field == "ceiling_bpm" and "?" in (texts := table.texts(column)):
        place = table.place(texts.index("?"), column)
        raise InputError(f"{place}: find out the ceiling, or empty the cell if there is none.")
    if scale is None:
        units = _UNIT_WORDS.get(field) or ", ".join(filter(None, _SCALES[field]))
        raise InputError(f"{table.path}, column {heading.text!r}: unknown unit. Use {units}.")
    return [None if math.isnan(v) else round(v * scale, 6) for v in table.numbers(column).tolist()]


def _words(
    table: "Table", column: int, meanings: dict[str, str] | dict[str, bool], wanted: str
) -> list[Value]:
    values: list[Value] = []
    for row, text in enumerate(table.texts(column)):
        word = text.casefold()
        if word not in meanings and word not in ("", "na", "n/a", "-"):
            raise InputError(
                f"{table.place(row, column)}: {text!r} is not understood. Write {wanted}."
            )
        values.append(meanings.get(word))
    return values
