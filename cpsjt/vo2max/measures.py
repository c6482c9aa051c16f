"""A person's measurements, and the indices that follow from them."""

from collections.abc import Callable

from cpsjt.vo2max.norms import iotf_class, shuttle_stage


class Measures(dict[str, float]):
    """Derives an index that was not given. A KeyError names the measurement that is lacking.

    `waist1_cm` is taken as the WHO says, below the ribs; `waist2_cm` as the NIH, at the hip crest.
    """

    def __missing__(self, name: str) -> float:
        return DERIVED[name](self)


def _height_m(person: Measures) -> float:
    return person["height_cm"] / 100


def _is_class(wanted: str) -> Callable[[Measures], float]:
    return lambda p: float(iotf_class(p["bmi"], bool(p["male"]), p["age_years"]) == wanted)


# The nine somatic indices of the shuttle-run paper. It prints BAI with height in cm, but its
# own means need metres.
SOMATIC_INDICES: dict[str, Callable[[Measures], float]] = {
    "bmi": lambda p: p["weight_kg"] / _height_m(p) ** 2,
    "whtr1": lambda p: p["waist1_cm"] / p["height_cm"],
    "whtr2": lambda p: p["waist2_cm"] / p["height_cm"],
    "whr1": lambda p: p["waist1_cm"] / p["hip_cm"],
    "whr2": lambda p: p["waist2_cm"] / p["hip_cm"],
    "fmi": lambda p: p["bmi"] * p["fat_percent"] / 100,
    "ffmi": lambda p: p["bmi"] - p["fmi"],
    "bai": lambda p: p["hip_cm"] / _height_m(p) ** 1.5 - 18,
    "bsa": lambda p: 0.007184 * p["weight_kg"] ** 0.425 * p["height_cm"] ** 0.725,
}
IOTF_CLASSES = {"overweight": _is_class("overweight"), "obese": _is_class("obese")}
DERIVED = SOMATIC_INDICES | IOTF_CLASSES | {"stage": lambda p: shuttle_stage(p["distance_m"])}
