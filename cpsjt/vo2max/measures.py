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
    def is_wanted(person: Measures) -> float:
        weight_class = iotf_class(person["bmi"], bool(person["male"]), person["age_years"])
        return float(weight_class == wanted)

    return is_wanted


# The nine somatic indices of the shuttle-run paper. It prints BAI with height in cm, but its
# own means need metres. In order: body mass index, waist to height, waist to hip, fat mass index,
# fat-free mass index, body adiposity index, and body surface area in m².
SOMATIC_INDICES: dict[str, Callable[[Measures], float]] = {
    "bmi": lambda person: person["weight_kg"] / _height_m(person) ** 2,
    "whtr1": lambda person: person["waist1_cm"] / person["height_cm"],
    "whtr2": lambda person: person["waist2_cm"] / person["height_cm"],
    "whr1": lambda person: person["waist1_cm"] / person["hip_cm"],
    "whr2": lambda person: person["waist2_cm"] / person["hip_cm"],
    "fmi": lambda person: person["bmi"] * person["fat_percent"] / 100,
    "ffmi": lambda person: person["bmi"] - person["fmi"],
    "bai": lambda person: person["hip_cm"] / _height_m(person) ** 1.5 - 18,
    "bsa": lambda person: 0.007184 * person["weight_kg"] ** 0.425 * person["height_cm"] ** 0.725,
}
IOTF_CLASSES = {"overweight": _is_class("overweight"), "obese": _is_class("obese")}
DERIVED = (
    SOMATIC_INDICES | IOTF_CLASSES | {"stage": lambda person: shuttle_stage(person["distance_m"])}
)
