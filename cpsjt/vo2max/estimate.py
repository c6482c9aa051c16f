"""The best estimate that a study can stand behind, or the reason that there is none."""

from collections.abc import Iterable
from dataclasses import replace

from cpsjt.errors import InputError
from cpsjt.trial.participant import Participant
from cpsjt.trial.result import ESTIMATE_FLAGS, Flag, Result, Vo2maxEstimate
from cpsjt.vo2max.calibration import ModelFile
from cpsjt.vo2max.cases import Case, pools
from cpsjt.vo2max.equations import PLAUSIBLE_VO2MAX
from cpsjt.vo2max.norms import friend_percentile
from cpsjt.vo2max.priors import Estimate, Peers
from cpsjt.words import FLAG_WORDS


class Estimator:
    """Estimates from a study's tests and its fitted models."""

    def __init__(self, cases: Iterable[Case], models: ModelFile) -> None:
        self._peers = {pool: Peers(members) for pool, members in pools(cases).items()}
        self._calibrations = [each for each in models.calibrations if each.is_used]

    def estimate(self, case: Case) -> Result:
        """The case's result with its estimate made afresh."""
        test_flags = tuple(flag for flag in case.result.flags if flag not in ESTIMATE_FLAGS)
        result = replace(case.result, flags=test_flags, estimate=Vo2maxEstimate())
        if not result.validity.valid:
            return result
        if case.participant.rate_limiting_medication:
            return replace(result, note=f"No estimate. {FLAG_WORDS[Flag.MEDICATION]}.")
        try:
            best = self._best(case)
        except InputError as reason:
            return replace(result, note=f"No estimate: {reason}.")
        lowest, highest = PLAUSIBLE_VO2MAX
        if not lowest <= best.vo2max <= highest:
            note = f"No estimate: the {best.basis} value is not plausible for this person."
            return replace(result, note=note)
        return replace(
            result,
            estimate=_as_reported(best, case.participant),
            flags=(*test_flags, *best.flags),
            note=best.note,
        )

    def _best(self, case: Case) -> Estimate:
        for calibration in self._calibrations:
            if calibration.pool == case.pool:
                return calibration.estimate(case)
        estimate = self._peers.get(case.pool, Peers([])).estimate(case)
        if not self._calibrations:
            return estimate
        refusal = f"The study's model is for {self._calibrations[0].pool}, so it was not used."
        return estimate._replace(note=f"{estimate.note} {refusal}")


def _as_reported(estimate: Estimate, person: Participant) -> Vo2maxEstimate:
    """Rounded, with its interval and its percentile."""
    percentile = None
    if person.sex and person.age_years:
        percentile = friend_percentile(estimate.vo2max, person.sex == "M", person.age_years)
    return Vo2maxEstimate(
        vo2max=round(estimate.vo2max, 1),
        vo2max_low=round(max(estimate.vo2max - estimate.half_width, 0), 1),
        vo2max_high=round(estimate.vo2max + estimate.half_width, 1),
        vo2max_basis=estimate.basis,
        vo2max_percentile=percentile,
    )
