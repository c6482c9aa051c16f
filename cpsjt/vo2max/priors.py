"""The estimates that need no fitted model: reference, cohort and offset."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.trial.result import Flag
from cpsjt.vo2max.cases import Case
from cpsjt.vo2max.equations import EQUATIONS

HALF_WIDTH = 13.0
"""Covered 93 to 95% of 427 adult treadmill tests."""
COHORT_PEERS = 10
"""How many other adults the cohort estimate needs†."""
OFFSET_PEERS = 5
"""How many others with a laboratory VO2max the offset estimate needs†."""
_COHORT_WEIGHT = 3.0
"""In mL/kg/min, for each SD by which a person outlasts their peers†."""
_LARGEST_Z = 2.5
_LEAST_SPREAD_S = 1.0
"""Peers who all lasted alike say nothing about who is fitter."""
_NORMAL_90_PERCENT_Z = 1.645
_INPUTS = ("sex", "age_years", "height_cm", "weight_kg")


class Estimate(NamedTuple):
    """One method's answer in mL/kg/min, before it is checked and rounded for a result."""

    vo2max: float
    half_width: float
    basis: str
    note: str
    flags: tuple[Flag, ...] = ()


def reference(case: Case) -> Estimate:
    """Raises `InputError` if the roster lacks what the equation needs."""
    person = case.participant
    measures = case.measures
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
    youngest_years, oldest_years = friend.ages_years
    inside = youngest_years <= measures["age_years"] < oldest_years + 1
    note = f"Typical of this age, sex, height and weight (FRIEND). {unchanged}"
    flags = () if inside else (Flag.EXTRAPOLATED,)
    return Estimate(friend.value(measures), HALF_WIDTH, "reference", note, flags)


class Peers:
    """The tests of one pool. Each estimate leaves out its own person's."""

    def __init__(self, cases: Sequence[Case]) -> None:
        known = []
        typical = []
        for case in cases:
            try:
                typical.append(reference(case).vo2max)
            except InputError:
                continue
            known.append(case)
        self._ids = np.array([case.participant.id for case in known], dtype=str)
        self._typical = np.array(typical, dtype=np.float64)
        self._endured_s = np.array([case.result.features.endured_s for case in known], np.float64)
        self._lab_vo2max = np.array([case.participant.lab_vo2max for case in known], np.float64)

    def estimate(self, case: Case) -> Estimate:
        """The reference, improved by as much as these peers allow."""
        estimate = reference(case)
        others = self._ids != case.participant.id
        typical = self._typical[others]
        endured_s = self._endured_s[others]
        peers_estimates = typical

        if len(typical) >= COHORT_PEERS and not case.participant.is_child:
            cohort = _Cohort(typical, endured_s)
            if cohort.spread_s > _LEAST_SPREAD_S:
                peers_estimates = cohort.adjusted(typical, endured_s)
                own_s = case.result.features.endured_s or np.nan
                vo2max = float(cohort.adjusted(estimate.vo2max, own_s))
                note = (
                    f"FRIEND, adjusted by how long this person lasted beside {len(typical)} other "
                    "adults. The method was checked on treadmill data only."
                )
                estimate = estimate._replace(vo2max=vo2max, basis="cohort", note=note)

        errors = self._lab_vo2max[others] - peers_estimates
        errors = errors[np.isfinite(errors)]
        if len(errors) < OFFSET_PEERS:
            return estimate
        return _with_offset(estimate, errors)


class _Cohort:
    """The line that gives how long the peers lasted from their typical VO2max."""

    def __init__(self, typical: Floats, endured_s: Floats) -> None:
        design = np.column_stack([np.ones(len(typical)), typical])
        coefficients, *_ = np.linalg.lstsq(design, endured_s)
        self._intercept_s, self._slope = coefficients
        self.spread_s = float((endured_s - design @ coefficients).std(ddof=2))

    def adjusted(self, typical: Floats | float, endured_s: Floats | float) -> Floats:
        """Raise the typical VO2max of those who outlasted the line, and lower the others'."""
        expected_s = self._intercept_s + self._slope * typical
        z: Floats = np.clip((endured_s - expected_s) / self.spread_s, -_LARGEST_Z, _LARGEST_Z)
        return typical + _COHORT_WEIGHT * z


def _with_offset(estimate: Estimate, errors: Floats) -> Estimate:
    """Correct an estimate by its method's errors in people with a laboratory VO2max."""
    mean_error = float(errors.mean())
    note = (
        f"The {estimate.basis} estimate, corrected by its mean error ({mean_error:+.1f}) "
        f"in {len(errors)} people with a laboratory VO2max."
    )
    half_width = max(HALF_WIDTH, _NORMAL_90_PERCENT_Z * float(errors.std(ddof=1)))
    return Estimate(estimate.vo2max + mean_error, half_width, "offset", note, estimate.flags)
