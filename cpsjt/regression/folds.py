"""Splits by person, balanced by sex."""

import numpy as np

from cpsjt.arrays import Indices
from cpsjt.regression.dataset import Dataset


def assign_folds(data: Dataset, count: int, seed: int) -> Indices:
    """Each row's fold. People are shuffled, sorted by sex and dealt out in turn."""
    _, first_row, person = np.unique(data.people, return_index=True, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(first_row))
    if data.male is not None:
        order = order[np.argsort(data.male[first_row][order], kind="stable")]
    fold_of_person = np.empty(len(order), np.intp)
    fold_of_person[order] = np.arange(len(order)) % count
    return fold_of_person[person]


def splits(folds: Indices) -> list[tuple[Indices, Indices]]:
    """The training and the test rows of each fold."""
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)]
