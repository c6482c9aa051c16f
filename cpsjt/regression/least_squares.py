"""Ordinary least squares: predictions, leave-one-out in closed form, and inference."""

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.regression.dataset import Dataset, Predict

_SINGULAR = 1e-9


def fit_least_squares(x: Floats, y: Floats) -> Predict:
    centre, level = x.mean(axis=0), y.mean()
    slopes = np.linalg.lstsq(x - centre, y - level, rcond=_SINGULAR)[0]
    return lambda new: level + (new - centre) @ slopes


def leave_one_person_out(data: Dataset) -> tuple[Floats, Floats] | None:
    """Predictions with each person left out, and with nobody left out, from one decomposition.

    A person's deleted residuals are (I − H)⁻¹ e on their own rows. None if some person alone
    fixes a coefficient, which makes that singular.
    """
    u, strengths, _ = np.linalg.svd(data.x - data.x.mean(axis=0), full_matrices=False)
    level = np.full(len(data.y), len(data.y) ** -0.5)
    basis = np.column_stack([level, u[:, strengths > _SINGULAR * strengths.max(initial=0)]])
    fitted = basis @ (basis.T @ data.y)
    predicted, order = np.empty(len(data.y)), np.argsort(data.people, kind="stable")
    _, starts, counts = np.unique(data.people[order], return_index=True, return_counts=True)
    for count in np.unique(counts):  # All who have equally many rows are solved at once.
        rows = order[starts[counts == count, None] + np.arange(count)]
        freedom = np.eye(count) - basis[rows] @ basis[rows].swapaxes(1, 2)
        if np.linalg.eigvalsh(freedom).min() < 1e-7:
            return None
        deleted = np.linalg.solve(freedom, (data.y - fitted)[rows][..., None])
        predicted[rows] = data.y[rows] - deleted[..., 0]
    return predicted, fitted
