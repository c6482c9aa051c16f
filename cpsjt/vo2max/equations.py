"""Published equations, each with the population that it may be applied to."""

from collections.abc import Mapping
from dataclasses import dataclass

from cpsjt.errors import InputError
from cpsjt.vo2max.measures import Measures

PLAUSIBLE_VO2MAX = (10.0, 95.0)
"""† In mL/kg/min."""


class MissingMeasureError(InputError):
    def __init__(self, field: str) -> None:
        words = {"male": "sex", "distance_m": "distance_m (or, for leger, stage)"}
        super().__init__(f"{words.get(field, field)} is missing")
        self.field = field


@dataclass(frozen=True)
class Equation:
    source: str
    ages_years: tuple[int, int]
    male: bool | None
    """None if it holds for both sexes."""
    intercept: float
    slopes: Mapping[str, float]

    def value(self, person: Measures) -> float:
        """VO2max in mL/kg/min, whoever the person is."""
        return self.intercept + sum(slope * person[name] for name, slope in self.slopes.items())

    def predict(self, person: Measures) -> float:
        """As `value`, but refuses a person or a result that the equation cannot stand behind.

        Examples
        --------
        >>> round(EQUATIONS["leger"].predict(Measures(age_years=12, stage=5)), 1)
        45.4
        """
        youngest, oldest = self.ages_years
        try:
            if not youngest <= person["age_years"] < oldest + 1:
                raise InputError(f"age {person['age_years']:g} is outside {youngest} to {oldest}")
            if self.male is not None and person["male"] != self.male:
                raise InputError(f"the equation is for {'males' if self.male else 'females'} only")
            vo2max = self.value(person)
        except KeyError as missing:
            raise MissingMeasureError(missing.args[0]) from None
        lowest, highest = PLAUSIBLE_VO2MAX
        if not lowest <= vo2max <= highest:
            raise InputError(f"the equation gives {vo2max:.0f}, which is not plausible")
        return vo2max


class _Leger(Equation):
    def value(self, person: Measures) -> float:
        speed_kmh = 8 + 0.5 * person["stage"]
        age_years = min(person["age_years"], 18)
        terms = Measures(
            speed_kmh=speed_kmh, age_years=age_years, speed_by_age=speed_kmh * age_years
        )
        return super().value(terms)


_LB_PER_KG = 2.2046226
_IN_PER_CM = 1 / 2.54
_SHUTTLE = "the shuttle-run paper, Table 5"
_RECOVERED = f"{_SHUTTLE}, with the distance slope recovered from its cohort means"

EQUATIONS = {
    "friend": Equation(
        source="de Souza e Silva et al. 2018 (FRIEND, treadmill)",
        ages_years=(20, 85),
        male=None,
        intercept=45.2 - 2 * 10.9 - 0.46,  # It codes sex as 1 for male and 2 for female.
        slopes={
            "age_years": -0.35,
            "male": 10.9,
            "weight_kg": -0.15 * _LB_PER_KG,
            "height_cm": 0.68 * _IN_PER_CM,
        },
    ),
    "leger": _Leger(
        source="Léger et al. 1988, by the last stage completed",
        ages_years=(6, 50),
        male=None,
        intercept=31.025,
        slopes={"speed_kmh": 3.238, "age_years": -3.248, "speed_by_age": 0.1536},
    ),
    "shuttle-women": Equation(
        source=_RECOVERED,
        ages_years=(19, 27),
        male=False,
        intercept=61.27,
        slopes={"distance_m": 0.0157, "height_cm": -0.16, "fat_percent": -0.21},
    ),
    "shuttle-men": Equation(
        source=_SHUTTLE,
        ages_years=(19, 27),
        male=True,
        intercept=47.51,
        slopes={"distance_m": 0.01, "waist2_cm": -0.36, "whr2": 19.37, "ffmi": 1.05, "bsa": -8.5},
    ),
    "shuttle-all": Equation(
        source=_RECOVERED,
        ages_years=(19, 27),
        male=None,
        intercept=72.31,
        slopes={"male": 1.94, "distance_m": 0.0133, "height_cm": -0.21, "fat_percent": -0.23},
    ),
    "boys": Equation(
        source="the children's paper, equation 11, with the intercept of its Table 5",
        ages_years=(6, 17),
        male=True,
        intercept=13.509,
        slopes={
            "obese": -6.638,
            "overweight": -2.888,
            "age_years": 0.858,
            "weight_kg": -0.368,
            "height_cm": 0.278,
            "football_per_week": 0.478,
            "track_per_week": 0.008,
        },
    ),
    "girls": Equation(
        source="the children's paper, equation 12",
        ages_years=(6, 17),
        male=False,
        intercept=18.88,
        slopes={
            "obese": -2.646,
            "overweight": -1.219,
            "age_years": 0.224,
            "weight_kg": -0.337,
            "height_cm": 0.234,
            "basketball_per_week": 0.566,
            "track_per_week": 0.435,
            "swimming_per_week": 0.131,
            "mother_overweight": -0.303,
        },
    ),
}
