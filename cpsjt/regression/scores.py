"""How well predictions agree with measurements."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from cpsjt.arrays import Floats, Indices
from cpsjt.regression.dataset import Dataset

_BOOTSTRAPS = 2000


@dataclass(frozen=True)
class Scores:
    """Errors are in the target's unit. R² and r are None where they are undefined."""

    rmse: float
    rmse_low: float
    rmse_high: float
    """With `rmse_low`, a 95% interval from resampling people."""
    mae: float
    r2: float | None
    r_test: float | None


def score(predicted: Floats, data: Dataset, seed: int) -> Scores:
    """Score a prediction for each row of `data`, skipping NaN. `seed` fixes the resampling."""
    tested = np.isfinite(predicted)
    measured = data.y[tested]
    predicted = predicted[tested]
    low, high = _rmse_interval(predicted - measured, data.people[tested], seed)
    return Scores(
        rmse=root_mean_squared_error(measured, predicted),
        rmse_low=low,
        rmse_high=high,
        mae=mean_absolute_error(measured, predicted),
        r2=r2_score(measured, predicted) if np.ptp(measured) > 0 else None,
        r_test=correlation(predicted, measured),
    )


def correlation(predicted: Floats, measured: Floats) -> float | None:
    """Pearson's r, or None if either is constant."""
    if len(measured) * predicted.std() * measured.std() < 1e-9:
        return None
    return float(np.corrcoef(predicted, measured)[0, 1])


def _rmse_interval(errors: Floats, people: Indices, seed: int) -> tuple[float, float]:
    _, person_of_row = np.unique(people, return_inverse=True)
    squared_errors = np.bincount(person_of_row, errors**2)
    row_counts = np.bincount(person_of_row)
    rng = np.random.default_rng(seed)
    mean_squares = []
    for _ in range(_BOOTSTRAPS):
        drawn = rng.integers(len(row_counts), size=len(row_counts))
        mean_squares.append(squared_errors[drawn].sum() / row_counts[drawn].sum())
    low, high = np.sqrt(np.percentile(mean_squares, [2.5, 97.5]))
    return float(low), float(high)
