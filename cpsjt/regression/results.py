"""What a comparison of models finds."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.regression.dataset import Dataset
from cpsjt.regression.inference import Coefficient
from cpsjt.regression.models import BASELINES
from cpsjt.regression.presets import Scheme
from cpsjt.regression.scores import Scores


@dataclass(frozen=True)
class ModelResult:
    name: str
    scores: Scores
    r_train: float | None
    loo_rmse: float | None
    selected: list[str] | None
    """The features that it keeps when given all rows."""
    predicted: Floats = field(repr=False)

    @property
    def is_baseline(self) -> bool:
        return self.name in BASELINES


@dataclass(frozen=True)
class Comparison:
    """One population's results. Inference on all rows describes; only the scores validate."""

    population: str
    data: Dataset = field(repr=False)
    scheme: Scheme
    models: list[ModelResult]
    best: ModelResult
    importance: dict[str, float]
    correlations: dict[str, tuple[float, float]]
    """Pearson's r with the target, and its p-value."""
    coefficients: list[Coefficient]
    quantiles: dict[float, dict[str, float]]
    relieff: dict[str, float]

    @property
    def people(self) -> int:
        return len(np.unique(self.data.people))

    @property
    def verdict(self) -> str:
        beaten = [
            m.name
            for m in self.models
            if m.is_baseline and self.best.scores.rmse < m.scores.rmse_low
        ]
        ties = [
            m.name
            for m in self.models
            if m is not self.best and m.scores.rmse <= self.best.scores.rmse_high
        ]
        if "mean" not in beaten:
            return "No model is clearly better than guessing the mean."
        if better := [m.name for m in self.models if m.scores.rmse < self.best.scores.rmse]:
            return f"No model is better than the {better[0]} baseline."
        within = f" Within its interval: {', '.join(ties)}." if ties else ""
        return (
            f"{self.best.name} has the lowest error and beats the {' and '.join(beaten)} "
            f"baseline.{within}"
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "population": self.population,
            "rows": len(self.data.y),
            "people": self.people,
            "cv": self.scheme,
            "features": self.data.names,
            "models": [
                {"name": m.name, **asdict(m.scores), "r_train": m.r_train, "loo_rmse": m.loo_rmse}
                | {"selected": m.selected, "baseline": m.is_baseline}
                for m in self.models
            ],
            "verdict": self.verdict,
            "importance": self.importance,
            "correlations": {name: {"r": r, "p": p} for name, (r, p) in self.correlations.items()},
            "coefficients": [asdict(each) for each in self.coefficients],
            "quantiles": self.quantiles,
            "relieff": self.relieff,
        }
