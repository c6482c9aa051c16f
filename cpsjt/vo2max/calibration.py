"""A study's fitted model: plain rows, a model's name and a seed, refitted whenever it is used."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.regression.dataset import Dataset
from cpsjt.regression.presets import PAPER_MODELS, Scheme
from cpsjt.trial.result import Flag
from cpsjt.validation import Checked
from cpsjt.vo2max.cases import FEATURES, Case, Pool
from cpsjt.vo2max.priors import Estimate, Peers

if TYPE_CHECKING:  # scikit-learn loads only when a model is fitted.
    from sklearn.base import BaseEstimator

FEWEST_PEOPLE = 20
_DEFAULT_MODEL = "ridge"
_COVERAGE = 0.9
_CLEARLY_BETTER_ERRORS = 2.0
_FOLDS = 10


class TrainingRow(Checked):
    participant: str
    features: tuple[float, float, float, float]
    lab_vo2max: float
    offset_estimate: float | None = None


class Calibration(Checked):
    pool: Pool
    model: str
    chosen_by_user: bool
    seed: int
    rows: tuple[TrainingRow, ...]
    ranges: dict[str, tuple[float, float]]
    rmse: dict[str, float]
    """Cross-validated, of each model tried and of `offset`."""
    half_width: float
    """Of the 90% interval, in mL/kg/min like `rmse`."""

    @property
    def is_used(self) -> bool:
        return self.chosen_by_user or self.rmse[self.model] < self.rmse.get("offset", math.inf)

    def without(self, participant_id: str) -> "Calibration | None":
        """Validated again with this person gone; None if too few people remain."""
        rows = [row for row in self.rows if row.participant.casefold() != participant_id.casefold()]
        if len(rows) == len(self.rows):
            return self
        if len(rows) < FEWEST_PEOPLE:
            return None
        model = self.model if self.chosen_by_user else None
        return _validated(self.pool, rows, model, self.seed)

    def estimate(self, case: Case) -> Estimate:
        """Refuses a test of another pool. A person's own laboratory value is left out."""
        if case.pool != self.pool:
            raise InputError(f"the model is for {self.pool}, not for {case.pool}")
        if (features := case.features) is None:
            raise InputError("the roster lacks sex, height or weight")
        others = tuple(row for row in self.rows if row.participant != case.participant.id)
        vo2max = float(_fitted(self.model, others, self.seed).predict(np.array([features]))[0])
        outside = [
            name
            for name, value in zip(FEATURES, features, strict=True)
            if not self.ranges[name][0] <= value <= self.ranges[name][1]
        ]
        note = (
            f"From this test, by {self.model} regression fitted to {len(others)} people with a "
            f"laboratory VO2max (cross-validated error {self.rmse[self.model]:.1f})."
        )
        flags: tuple[Flag, ...] = ()
        if outside:
            note += f" Outside their range: {', '.join(outside)}."
            flags = (Flag.EXTRAPOLATED,)
        return Estimate(vo2max, self.half_width, "fitted", note, flags)


class ModelFile(Checked):
    format: Literal[1] = 1
    features: tuple[str, ...] = FEATURES
    calibrations: tuple[Calibration, ...] = ()


def paper_predictions(data: Dataset, features: Sequence[float]) -> dict[str, float]:
    """One person's VO2max in mL/kg/min by each of the paper's models, trained on `data`."""
    from cpsjt.regression.models import fit_model

    person = np.array([features])
    return {name: float(fit_model(name, data, 0).predict(person)[0]) for name in PAPER_MODELS}


def trainable(cases: Sequence[Case]) -> list[Case]:
    """The cases that have a laboratory VO2max and every feature."""
    return [case for case in cases if case.participant.lab_vo2max and case.features]


def calibrate(cases: Sequence[Case], model: str | None = None, seed: int = 0) -> Calibration:
    """Cross-validate a model of the laboratory VO2max, and size its interval.

    Args:
        cases: One test for each person in one pool, of which `FEWEST_PEOPLE` must be `trainable`.
        model: The model to use. By default it is ridge, unless another of the paper's is clearly
            better.
        seed: Fixes the folds and anything random in the model.

    Example:
        >>> calibrate(cases).estimate(new_case).vo2max  # In mL/kg/min.  # doctest: +SKIP
    """
    people = trainable(cases)
    rows = [
        TrainingRow.model_validate(
            {
                "participant": case.participant.id,
                "features": case.features,
                "lab_vo2max": case.participant.lab_vo2max,
            }
        )
        for case in people
    ]
    with suppress(InputError):  # Without the reference's inputs there is no offset to beat.
        peers = Peers(cases)
        rows = [
            row.model_copy(update={"offset_estimate": round(peers.estimate(case).vo2max, 2)})
            for row, case in zip(rows, people, strict=True)
        ]
    return _validated(people[0].pool, rows, model, seed)


def _validated(
    pool: Pool, rows: Sequence[TrainingRow], model: str | None, seed: int
) -> Calibration:
    from cpsjt.regression.cross_validation import cross_validate

    data = _dataset(rows)
    candidates = (model,) if model else PAPER_MODELS
    errors = {
        name: cross_validate(name, data, Scheme.KFOLD, seed, _FOLDS).predicted - data.y
        for name in candidates
    }
    chosen = model or _clear_best(errors)
    if rows[0].offset_estimate is not None:
        errors["offset"] = np.array([row.offset_estimate for row in rows]) - data.y
    # The conformal rank: a new person's error is at least this likely to be smaller.
    rank = min(math.ceil(_COVERAGE * (len(rows) + 1)), len(rows))
    half_width = np.sort(np.abs(errors[chosen]))[rank - 1]
    return Calibration(
        pool=pool,
        model=chosen,
        chosen_by_user=model is not None,
        seed=seed,
        rows=tuple(rows),
        ranges={name: (data.x[:, i].min(), data.x[:, i].max()) for i, name in enumerate(FEATURES)},
        rmse={name: round(math.sqrt(np.mean(error**2)), 3) for name, error in errors.items()},
        half_width=round(float(half_width), 2),
    )


def _clear_best(errors: dict[str, Floats]) -> str:
    """The model with the least error if it clearly beats the default, or else the default."""
    best = min(errors, key=lambda name: np.mean(errors[name] ** 2))
    gains = errors[_DEFAULT_MODEL] ** 2 - errors[best] ** 2
    standard_error = gains.std(ddof=1) / math.sqrt(len(gains))
    return best if gains.mean() > _CLEARLY_BETTER_ERRORS * standard_error else _DEFAULT_MODEL


@lru_cache(maxsize=4)
def _fitted(model: str, rows: tuple[TrainingRow, ...], seed: int) -> "BaseEstimator":
    """Everyone without a laboratory value is estimated by the same fit, so it is kept."""
    from cpsjt.regression.models import fit_model

    return fit_model(model, _dataset(rows), seed)


def _dataset(rows: Sequence[TrainingRow]) -> Dataset:
    features = np.array([row.features for row in rows])
    lab_vo2max = np.array([row.lab_vo2max for row in rows])
    male = features[:, FEATURES.index("male")]
    return Dataset(features, lab_vo2max, FEATURES, people=np.arange(len(rows)), male=male)
