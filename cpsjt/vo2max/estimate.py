"""The best estimate that a study can stand behind, or the reason that there is none."""

from collections.abc import Iterable
from dataclasses import replace

from cpsjt.errors import InputError
from cpsjt.trial.result import ESTIMATE_FLAGS, FLAG_WORDS, Flag, Result
from cpsjt.vo2max.calibration import ModelFile
from cpsjt.vo2max.cases import Case, pools
from cpsjt.vo2max.equations import PLAUSIBLE_VO2MAX
from cpsjt.vo2max.norms import friend_percentile
from cpsjt.vo2max.priors import Estimate, Peers


class Estimator:
    def __init__(self, cases: Iterable[Case], models: ModelFile) -> None:
        self._peers = {pool: Peers(members) for pool, members in pools(cases).items()}
        self._calibrations = [each for each in models.calibrations if each.is_used]

    def estimate(self, case: Case) -> Result:
        """The case's result with its estimate made afresh."""
        person = case.participant
        result = replace(
            case.result,
            flags=tuple(flag for flag in case.result.flags if flag not in ESTIMATE_FLAGS),
            vo2max=None,
            vo2max_low=None,
            vo2max_high=None,
            vo2max_basis=None,
            vo2max_percentile=None,
        )
        if not result.valid:
            return result
        if not case.counts:
            return replace(result, note=f"No estimate. {FLAG_WORDS[Flag.MEDICATION]}.")
        try:
            vo2max, half_width, basis, note, flags = self._best(case)
        except InputError as reason:
            return replace(result, note=f"No estimate: {reason}.")
        if not PLAUSIBLE_VO2MAX[0] <= vo2max <= PLAUSIBLE_VO2MAX[1]:
            return replace(
                result, note=f"No estimate: the {basis} value is not plausible for this person."
            )
        percentile = None
        if person.sex and person.age_years:
            percentile = friend_percentile(vo2max, person.sex == "M", person.age_years)
        return replace(
            result,
            vo2max=round(vo2max, 1),
            vo2max_low=round(max(vo2max - half_width, 0), 1),
            vo2max_high=round(vo2max + half_width, 1),
            vo2max_basis=basis,
            vo2max_percentile=percentile,
            flags=(*result.flags, *flags),
            note=note,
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
