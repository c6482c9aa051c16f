"""The rows that a model is fitted to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cpsjt.arrays import Flags, Floats, Indices

Predict = Callable[[Floats], Floats]
DEMOGRAPHICS = ("male", "age_years", "height_cm", "weight_kg", "bmi")


@dataclass(frozen=True)
class Dataset:
    x: Floats
    y: Floats
    names: tuple[str, ...]
    people: Indices
    """A number for each row's person; one person's rows are never split."""
    male: Floats | None = None
    """Used to balance the folds, whether or not it is a feature."""

    def rows(self, which: Indices | Flags) -> "Dataset":
        male = None if self.male is None else self.male[which]
        return Dataset(self.x[which], self.y[which], self.names, self.people[which], male)

    def columns(self, which: Sequence[int]) -> "Dataset":
        return replace(self, x=self.x[:, list(which)], names=tuple(self.names[i] for i in which))
