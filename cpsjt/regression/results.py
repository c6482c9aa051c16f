"""What a comparison of models finds."""

from dataclasses import asdict, dataclass, field
from typing import Any

from cpsjt.arrays import Floats
from cpsjt.regression.dataset import Dataset
from cpsjt.regression.inference import Coefficient, Correlation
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

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **asdict(self.scores),
            "r_train": self.r_train,
            "loo_rmse": self.loo_rmse,
            "selected": self.selected,
            "baseline": self.is_baseline,
        }


@dataclass(frozen=True)
class Comparison:
    """One population's results. Inference on all rows describes; only the scores validate."""

    population: str
    data: Dataset = field(repr=False)
    scheme: Scheme
    models: list[ModelResult]
    best: ModelResult
    importance: dict[str, float]
    correlations: dict[str, Correlation]
    coefficients: list[Coefficient]
    quantiles: dict[float, dict[str, float]]
    relieff: dict[str, float]

    @property
    def people(self) -> int:
        return self.data.people_count

    @property
    def verdict(self) -> str:
        """Whether the best model is clearly better than the baselines, in a sentence or two."""
        best = self.best.scores
        beaten = []
        better = []
        tied = []
        for model in self.models:
            if model.is_baseline and best.rmse < model.scores.rmse_low:
                beaten.append(model.name)
            if model.scores.rmse < best.rmse:
                better.append(model.name)
            if model is not self.best and model.scores.rmse <= best.rmse_high:
                tied.append(model.name)
        if "mean" not in beaten:
            return "No model is clearly better than guessing the mean."
        if better:
            return f"No model is better than the {better[0]} baseline."
        baselines = " and ".join(beaten)
        verdict = f"{self.best.name} has the lowest error and beats the {baselines} baseline."
        if tied:
            verdict += f" Within its interval: {', '.join(tied)}."
        return verdict

    def as_json(self) -> dict[str, Any]:
        return {
            "population": self.population,
            "rows": len(self.data.y),
            "people": self.people,
            "cv": self.scheme,
            "features": self.data.names,
            "models": [model.as_json() for model in self.models],
            "verdict": self.verdict,
            "importance": self.importance,
            "correlations": {name: each._asdict() for name, each in self.correlations.items()},
            "coefficients": [asdict(each) for each in self.coefficients],
            "quantiles": self.quantiles,
            "relieff": self.relieff,
        }
