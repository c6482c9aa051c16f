"""Choosing features: stepwise by significance or AIC, and ranking by ReliefF."""

import math

import numpy as np
from scipy import special
from sklearn.neighbors import NearestNeighbors

from cpsjt.arrays import Floats
from cpsjt.regression.dataset import Dataset

_ENTER_P = 0.05
_LEAVE_P = 0.10
_COLLINEAR = 1e-8
_RELIEF_SAMPLES = 1000
_RELIEF_NEIGHBOURS = 10


class _Sweep:
    """Least squares by the sweep operator, which prices every next step at once."""

    def __init__(self, data: Dataset, *, full: bool) -> None:
        columns = np.column_stack([data.x, data.y])
        columns -= columns.mean(axis=0)
        columns /= np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
        self._table, self.rows = columns.T @ columns, len(data.y)
        self.inside = np.zeros(len(data.names), bool)
        for feature in range(len(data.names)) if full else ():
            if self._table[feature, feature] > _COLLINEAR and self.freedom > 1:
                self.toggle(feature)

    @property
    def freedom(self) -> int:
        return self.rows - 1 - int(self.inside.sum())

    @property
    def residual(self) -> float:
        return max(float(self._table[-1, -1]), 1e-15)

    @property
    def chosen(self) -> list[int]:
        return [int(feature) for feature in np.flatnonzero(self.inside)]

    def toggle(self, feature: int) -> None:
        table, pivot = self._table, self._table[feature, feature]
        row, column = table[feature] / pivot, table[:, feature].copy()
        table -= np.outer(column, row)
        table[feature], table[:, feature] = row, -column / pivot
        table[feature, feature] = 1 / pivot
        self.inside[feature] ^= True

    def best_step(self, *, adding: bool) -> tuple[int, float] | None:
        """The most useful feature to add or the least useful to drop, and what it explains."""
        pivots = self._table.diagonal()[:-1]
        options = np.flatnonzero((self.inside != adding) & (pivots > _COLLINEAR))
        if not len(options) or (adding and self.freedom < 2):
            return None
        explained = self._table[options, -1] ** 2 / pivots[options]
        best = explained.argmax() if adding else explained.argmin()
        return int(options[best]), float(explained[best])

    def step_if_significant(self, *, adding: bool) -> bool:
        if (step := self.best_step(adding=adding)) is None:
            return False
        feature, explained = step
        freedom, residual = self.freedom, self.residual
        if adding:
            freedom, residual = freedom - 1, max(residual - explained, 1e-15)
        p = special.fdtrc(1, freedom, explained * freedom / residual)
        if moves := bool(p < _ENTER_P if adding else p > _LEAVE_P):
            self.toggle(feature)
        return moves


def independent(data: Dataset) -> list[int]:
    """The features that earlier ones do not already determine."""
    return _Sweep(data, full=True).chosen


def stepwise(data: Dataset, *, forward: bool, backward: bool) -> list[int]:
    """By F tests. Going both ways starts from no features."""
    sweep = _Sweep(data, full=not forward)
    for _ in range(4 * len(data.names)):  # A bound, as going both ways could cycle.
        dropped = backward and sweep.step_if_significant(adding=False)
        if not dropped and not (forward and sweep.step_if_significant(adding=True)):
            break
    return sweep.chosen


def backward_by_aic(data: Dataset) -> list[int]:
    sweep = _Sweep(data, full=True)
    while (step := sweep.best_step(adding=False)) and sweep.rows * math.log1p(
        step[1] / sweep.residual
    ) < 2:
        sweep.toggle(step[0])
    return sweep.chosen


def relieff_weights(data: Dataset, seed: int) -> Floats:
    """RReliefF (Robnik-Šikonja and Kononenko 2003): do near neighbours' targets differ with it?"""
    x = data.x / np.maximum(np.ptp(data.x, axis=0), 1e-300)
    rows = np.random.default_rng(seed).permutation(len(x))[:_RELIEF_SAMPLES]
    finder = NearestNeighbors(n_neighbors=min(_RELIEF_NEIGHBOURS + 1, len(x)), p=1).fit(x)
    near = finder.kneighbors(x[rows], return_distance=False)[:, 1:]
    x_apart = np.abs(x[near] - x[rows, None]).reshape(-1, x.shape[1])
    y_apart = np.abs(data.y[near] - data.y[rows, None]).ravel() / np.ptp(data.y)
    weights: Floats = y_apart @ x_apart / max(y_apart.sum(), 1e-300)
    weights -= (1 - y_apart) @ x_apart / (1 - y_apart).sum()
    return weights
