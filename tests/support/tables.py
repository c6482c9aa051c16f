"""Made-up tables of people, and made-up studies."""

import numpy as np
import polars as pl

import cpsjt
from cpsjt.trial.records import Source
from cpsjt.vo2max.cases import Case


def people_table(count, seed=0, noise_columns=0, children=False):
    """VO2max depends on sex, weight and distance, with a residual SD of 3."""
    rng = np.random.default_rng(seed)
    male, age = rng.random(count) < 0.5, rng.uniform(*((6, 17) if children else (19, 27)), count)
    height = (95 + 4.6 * age if children else 165 + 12 * male) + rng.normal(0, 6, count)
    weight, distance = (
        rng.normal(21, 2.5, count) * (height / 100) ** 2,
        rng.normal(1200, 300, count),
    )
    columns = {
        "sex": np.where(male, "M", "F"),
        "age": age,
        "height_cm": height,
        "weight_kg": weight,
        "distance_m": distance,
    }
    columns |= {f"noise{n}": rng.normal(size=count) for n in range(noise_columns)}
    return pl.DataFrame(
        columns
        | {"vo2max": 40 + 6 * male - 0.2 * weight + 0.015 * distance + rng.normal(0, 3, count)}
    )


def made_up_cases(count, seed=0, with_lab=None, **result):
    rng, cases = np.random.default_rng(seed), []
    for n in range(count):
        fitness = rng.normal(0, 7)
        person = cpsjt.Participant(
            id=f"P{seed}-{n}",
            sex="FM"[n % 2],
            age_years=rng.integers(20, 40),
            height_cm=rng.normal(170, 6),
            weight_kg=rng.normal(68, 6),
            max_hr_bpm=190,
            lab_vo2max=50 + fitness + rng.normal(0, 2)
            if n < (count if with_lab is None else with_lab)
            else None,
        )
        aerobic_s, anaerobic_s = 300 + 12 * fitness, rng.normal(170, 20)
        values = {
            "aerobic_s": aerobic_s,
            "anaerobic_s": anaerobic_s,
            "endured_s": aerobic_s + anaerobic_s,
        }
        values |= {
            "participant": person.id,
            "source": Source.LIVE,
            "valid": True,
            "protocol": "default-v1",
        }
        cases.append(Case(person, cpsjt.Result.from_dict(values | result)))
    return cases


def with_columns(case, **columns):
    """The case with these columns of its result changed."""
    return case._replace(result=cpsjt.Result.from_dict(case.result.as_dict() | columns))
