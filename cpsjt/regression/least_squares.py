"""Leave-one-out for ordinary least squares, in closed form."""

from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.regression.dataset import Dataset

RANK_TOLERANCE = 1e-9
"""A singular value smaller than this share of the largest counts as zero."""
_SINGULAR_EIGENVALUE = 1e-7


class LeaveOneOut(NamedTuple):
    held_out: Floats
    """Each row's prediction with its person left out."""
    fitted: Floats
    """Each row's prediction with nobody left out."""


def leave_one_person_out(data: Dataset) -> LeaveOneOut | None:
    """What refitting without each person would predict, from one decomposition.

    A person's deleted residuals are (I − H)⁻¹ e on their own rows, where H is the hat matrix and
    e the residuals. Returns None if one person alone fixes a coefficient: I − H is then singular.
    """
    vectors, singular_values, _ = np.linalg.svd(data.x - data.x.mean(axis=0), full_matrices=False)
    independent = singular_values > RANK_TOLERANCE * singular_values.max(initial=0)
    intercept = np.full(len(data.y), len(data.y) ** -0.5)
    basis = np.column_stack([intercept, vectors[:, independent]])
    fitted = basis @ (basis.T @ data.y)
    residuals = data.y - fitted

    held_out = np.empty(len(data.y))
    by_person = np.argsort(data.people, kind="stable")
    _, starts, counts = np.unique(data.people[by_person], return_index=True, return_counts=True)
    for count in np.unique(counts):  # All who have equally many rows are solved at once.
        rows = by_person[starts[counts == count, None] + np.arange(count)]
        hat = basis[rows] @ basis[rows].swapaxes(1, 2)
        complement = np.eye(count) - hat
        if np.linalg.eigvalsh(complement).min() < _SINGULAR_EIGENVALUE:
            return None
        deleted_residuals = np.linalg.solve(complement, residuals[rows, None])
        held_out[rows] = data.y[rows] - deleted_residuals[..., 0]
    return LeaveOneOut(held_out, fitted)
