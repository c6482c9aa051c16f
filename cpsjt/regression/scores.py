"""How well predictions agree with measurements."""

from dataclasses import dataclass

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.regression.dataset import Dataset

_BOOTSTRAPS = 2000


@dataclass(frozen=True)
class Scores:
    rmse: float
    rmse_low: float
    rmse_high: float
    """With `rmse_low`, a 95% interval from resampling people."""
    mae: float
    r2: float | None
    r_test: float | None


def correlation(a: Floats, b: Floats) -> float | None:
    a, b = a - a.mean(), b - b.mean()
    length = float(np.sqrt((a @ a) * (b @ b)))
    return float(a @ b) / length if length > 1e-9 else None


def score(predicted: Floats, data: Dataset, seed: int) -> Scores:
    tested = np.isfinite(predicted)
    y, errors = data.y[tested], (predicted - data.y)[tested]
    _, person = np.unique(data.people[tested], return_inverse=True)
    squares, rows = np.bincount(person, errors**2), np.bincount(person)
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(rows), size=len(rows)) for _ in range(_BOOTSTRAPS))
    low, high = np.sqrt(
        np.percentile([squares[d].sum() / rows[d].sum() for d in draws], [2.5, 97.5])
    )
    return Scores(
        rmse=float(np.sqrt(np.mean(errors**2))),
        rmse_low=float(low),
        rmse_high=float(high),
        mae=float(np.abs(errors).mean()),
        r2=float(1 - np.mean(errors**2) / y.var()) if y.var() else None,
        r_test=correlation(predicted[tested], y),
    )
