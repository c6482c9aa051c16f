"""The rows that a model is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cpsjt.arrays import Flags, Floats, Indices

DEMOGRAPHICS = ("male", "age_years", "height_cm", "weight_kg", "bmi")


@dataclass(frozen=True)
class Dataset:
    x: Floats
    """The features: a row for each test, and a column for each of `names`."""
    y: Floats
    """The target."""
    names: tuple[str, ...]
    people: Indices
    """A number for each row's person; one person's rows are never split."""
    male: Floats | None = None
    """Used to balance the folds, whether or not it is a feature."""

    @property
    def people_count(self) -> int:
        return len(np.unique(self.people))

    def rows(self, which: Indices | Flags) -> "Dataset":
        male = None if self.male is None else self.male[which]
        return Dataset(self.x[which], self.y[which], self.names, self.people[which], male)

    def columns(self, which: Sequence[int]) -> "Dataset":
        return replace(self, x=self.x[:, list(which)], names=tuple(self.names[i] for i in which))

    def ranking(self, weights: Floats) -> dict[str, float]:
        """Each feature's weight under its name, the largest first."""
        return {self.names[i]: float(weights[i]) for i in np.argsort(-weights, kind="stable")}
