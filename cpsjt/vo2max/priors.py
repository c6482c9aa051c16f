"""The estimates that need no fitted model: reference, cohort and offset."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpsjt.errors import InputError
from cpsjt.trial.result import Flag
from cpsjt.vo2max.cases import Case
from cpsjt.vo2max.equations import EQUATIONS

HALF_WIDTH = 13.0
"""Covered 93 to 95% of 427 adult treadmill tests."""
COHORT_PEERS = 10
OFFSET_PEERS = 5
_COHORT_WEIGHT = 3.0
_LARGEST_Z = 2.5
_INPUTS = ("sex", "age_years", "height_cm", "weight_kg")


class Estimate(NamedTuple):
    vo2max: float
    half_width: float
    basis: str
    note: str
    flags: tuple[Flag, ...] = ()


def reference(case: Case) -> Estimate:
    """Raises `InputError` if the roster lacks what the equation needs."""
    person, measures = case.participant, case.measures
    if lacking := [name for name in _INPUTS if getattr(person, name) is None]:
        raise InputError(f"the roster lacks {', '.join(lacking)}")
    unchanged = "This test has not changed it; the durations and level are what was measured."
    if person.is_child:
        equation = EQUATIONS["boys" if person.sex == "M" else "girls"]
        if lacking := [name for name in equation.slopes if getattr(person, name, 0) is None]:
            raise InputError(f"a child's needs {', '.join(lacking)} in participants.csv")
        vo2max = equation.predict(measures)
        note = f"From a children's equation on build and sport, not validated. {unchanged}"
        return Estimate(vo2max, HALF_WIDTH, "reference", note, (Flag.UNVALIDATED,))
    friend = EQUATIONS["friend"]
    inside = friend.ages_years[0] <= measures["age_years"] < friend.ages_years[1] + 1
    note = f"Typical of this age, sex, height and weight (FRIEND). {unchanged}"
    flags = () if inside else (Flag.EXTRAPOLATED,)
    return Estimate(friend.value(measures), HALF_WIDTH, "reference", note, flags)


class Peers:
    """The tests of one pool. Each estimate leaves out its own person's."""

    def __init__(self, cases: Sequence[Case]) -> None:
        rows = []
        for case in cases:
            try:
                typical = reference(case).vo2max
            except InputError:
                continue
            rows.append(
                (case.participant.id, typical, case.result.endured_s, case.participant.lab_vo2max)
            )
        self._ids = np.array([row[0] for row in rows], dtype=str)
        columns = np.array([row[1:] for row in rows], dtype=np.float64).reshape(-1, 3)
        self._typical, self._endured_s, self._lab = columns.T

    def estimate(self, case: Case) -> Estimate:
        estimate = reference(case)
        others = self._ids != case.participant.id
        typical = np.r_[self._typical[others], estimate.vo2max]
        endured_s = np.r_[self._endured_s[others], case.result.endured_s or np.nan]
        values, peer_count = typical, int(others.sum())

        if peer_count >= COHORT_PEERS and not case.participant.is_child:
            design = np.column_stack([np.ones(len(typical)), typical])
            residuals_s = endured_s - design @ np.linalg.lstsq(design[:-1], endured_s[:-1])[0]
            if (spread_s := residuals_s[:-1].std(ddof=2)) > 1:
                z = np.clip(residuals_s / spread_s, -_LARGEST_Z, _LARGEST_Z)
                values = typical + _COHORT_WEIGHT * z
                note = (
                    f"FRIEND, adjusted by how long this person lasted beside {peer_count} other "
                    "adults. The method was checked on treadmill data only."
                )
                estimate = estimate._replace(vo2max=float(values[-1]), basis="cohort", note=note)

        errors = self._lab[others] - values[:-1]
        errors = errors[np.isfinite(errors)]
        if len(errors) < OFFSET_PEERS:
            return estimate
        note = (
            f"The {estimate.basis} estimate, corrected by its mean error ({errors.mean():+.1f}) "
            f"in {len(errors)} people with a laboratory VO2max."
        )
        half_width = max(HALF_WIDTH, 1.645 * float(errors.std(ddof=1)))
        return Estimate(
            estimate.vo2max + float(errors.mean()), half_width, "offset", note, estimate.flags
        )
