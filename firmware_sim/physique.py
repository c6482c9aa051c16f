"""Who the virtual athlete is. The figures are plausible assumptions, not measurements."""

import random
from dataclasses import dataclass
from typing import Literal, Self


@dataclass(frozen=True)
class Physique:
    """What a laboratory would know about the athlete, and what it would not."""

    sex: Literal["F", "M"]
    age_years: int
    height_cm: float
    weight_kg: float
    max_hr_bpm: float
    rest_hr_bpm: float
    vo2max: float
    oxygen_cost: float = 1.0
    """Oxygen used at a given cadence, relative to a typical jogger."""
    stamina_s: float = 200.0
    """Time at full effort before the legs give out."""
    response_s: float = 28.0
    """Time constant of the heart rate's rise."""
    ectopic_share: float = 0.0
    """Chance that a normal beat is followed by a ventricular one; 1 is bigeminy."""
    ecg_noise: float = 0.08
    """Muscle and electrode noise while jogging, as a share of the R wave."""
    footfall_artefact: float = 0.3
    """Step-locked artefact, as a share of the R wave."""

    @classmethod
    def draw(cls, seed: int) -> Self:
        """One adult from a population like the spot-jog paper's."""
        rng = random.Random(f"physique {seed}")
        male = rng.random() < 30 / 44
        age_years = round(min(19 + rng.expovariate(1 / 8), 60))
        height_cm = rng.gauss(173, 6.4) if male else rng.gauss(160, 4)
        bmi = min(max(rng.gauss(24, 3), 17.5), 34)
        typical_vo2max = (45 if male else 37) - 0.7 * (bmi - 24) - 0.25 * (age_years - 27)
        return cls(
            sex="M" if male else "F",
            age_years=age_years,
            height_cm=round(height_cm),
            weight_kg=round(bmi * (height_cm / 100) ** 2, 1),
            max_hr_bpm=round(rng.gauss(208 - 0.7 * age_years, 8)),
            rest_hr_bpm=round(rng.gauss(68, 7)),
            vo2max=round(max(rng.gauss(typical_vo2max, 6), 24), 1),
            oxygen_cost=rng.gauss(1, 0.07),
            stamina_s=rng.uniform(35, 240),
            response_s=rng.uniform(22, 36),
        )
