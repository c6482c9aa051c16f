"""The one validation routine, and the scores of its predictions."""

import time
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from cpsjt.arrays import Floats, Indices
from cpsjt.regression.dataset import Dataset
from cpsjt.regression.folds import assign_folds, splits
from cpsjt.regression.least_squares import leave_one_person_out
from cpsjt.regression.models import model_named
from cpsjt.regression.presets import Scheme
from cpsjt.regression.scores import correlation

_HOLD_OUT_ONE_IN = 10
_WORTH_WORKERS_S = 8.0


@dataclass(frozen=True)
class Validated:
    predicted: Floats
    """By a model that never saw the row's person; NaN for rows that a hold-out trains on."""
    training_r: float | None


def cross_validate(
    model: str, data: Dataset, scheme: Scheme, seed: int, folds: int = 5
) -> Validated:
    if model == "linear" and scheme is Scheme.LOO and (closed := leave_one_person_out(data)):
        return Validated(closed[0], correlation(closed[1], data.y))
    parts = scheme_splits(data, scheme, seed, folds)
    started_s = time.perf_counter()
    outcomes = [_run_fold(model, data, *parts[0], seed)]
    slow = (time.perf_counter() - started_s) * (len(parts) - 1) > _WORTH_WORKERS_S
    outcomes += Parallel(-1 if slow else 1)(
        delayed(_run_fold)(model, data, *part, seed) for part in parts[1:]
    )
    predicted = np.full(len(data.y), np.nan)
    for (_, test), (values, _) in zip(parts, outcomes, strict=True):
        predicted[test] = values
    training = [r for _, r in outcomes if r is not None]
    return Validated(predicted, float(np.mean(training)) if training else None)


def scheme_splits(
    data: Dataset, scheme: Scheme, seed: int, folds: int = 5
) -> list[tuple[Indices, Indices]]:
    if scheme is Scheme.HOLDOUT:
        return splits(assign_folds(data, _HOLD_OUT_ONE_IN, seed))[:1]
    return splits(data.people if scheme is Scheme.LOO else assign_folds(data, folds, seed))


def _run_fold(
    model: str, data: Dataset, train: Indices, test: Indices, seed: int
) -> tuple[Floats, float | None]:
    predicted = model_named(model)(data.rows(train), seed)(data.x)
    return predicted[test], correlation(predicted[train], data.y[train])


def importance(model: str, data: Dataset, scheme: Scheme, seed: int) -> dict[str, float]:
    """How much shuffling each feature raises the held-out error, with the largest at 100."""
    rng, rises = np.random.default_rng(seed), np.zeros(len(data.names))
    for train, test in scheme_splits(
        data, scheme if scheme is Scheme.HOLDOUT else Scheme.KFOLD, seed
    ):
        predict = model_named(model)(data.rows(train), seed)
        rows = np.tile(test, max(300 // len(test), 1))
        baseline = np.mean((predict(data.x[rows]) - data.y[rows]) ** 2)
        for feature in range(len(data.names)):
            x = data.x[rows]
            x[:, feature] = rng.choice(data.x[:, feature], len(rows))
            rises[feature] += np.mean((predict(x) - data.y[rows]) ** 2) - baseline
    shares = 100 * np.maximum(rises, 0) / max(rises.max(), 1e-12)
    return dict(sorted(zip(data.names, shares.tolist(), strict=True), key=lambda item: -item[1]))
