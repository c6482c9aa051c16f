"""Models compared on a user's table: what `cpsjt compare` does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cpsjt.errors import InputError
from cpsjt.progress import Progress, no_progress
from cpsjt.regression.comparison import compare_models
from cpsjt.regression.models import MODELS
from cpsjt.regression.presets import PAPER_MODELS, PRESETS, Preset, Scheme
from cpsjt.regression.results import Comparison
from cpsjt.study.model_table import ModelTable
from cpsjt.vo2max.measures import IOTF_CLASSES, SOMATIC_INDICES

_PRESET_INDICES = {"001": tuple(SOMATIC_INDICES), "000": tuple(IOTF_CLASSES)}
"""Added to a preset's default features wherever the table has what they are derived from."""
_DESCRIBED = ("aerobic_s", "anaerobic_s", "endured_s", "hrr_30_bpm", "hrr_60_bpm", "hrr_120_bpm")
"""Correlated with the target wherever the table has them, whether or not they are features."""


@dataclass(frozen=True)
class Compared:
    populations: list[Comparison]
    """Everyone first, then each sex if the preset asks."""
    notices: list[str]
    simulated: bool

    def as_json(self) -> dict[str, Any]:
        everyone, *sexes = (each.as_json() for each in self.populations)
        return everyone | {"by_sex": sexes, "simulated": self.simulated, "notices": self.notices}


def compare(
    table: str | Path,
    target: str,
    *,
    features: str | Sequence[str] | None = None,
    group: str | None = None,
    models: str | Sequence[str] | None = None,
    cv: str | None = None,
    preset: str | None = None,
    skip_incomplete: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Compared:
    """Cross-validate regression models on a table, as `cpsjt compare` does.

    Args:
        table: A CSV, xlsx or Parquet file with a row for each test.
        target: The column to predict. Errors are reported in its unit.
        features: The columns to predict from, as a list or separated by commas. By default they are
            all the
            usable others, or in cpsjt's own tables the spot-jog paper's four.
        group: The column that names each row's person, whose rows then stay in one fold.
        models: Names of models, or "all". By default they are the preset's, or the spot-jog paper's
            six.
        cv: "kfold", "loo" or "holdout". By default it is the preset's, or "kfold".
        preset: "000", "001" or "002", for the models and analyses of that paper.
        skip_incomplete: Leave out rows that have an empty cell, instead of raising an error.
        seed: One seed gives one result.
        progress: Told as each model begins.

    Example:
        >>> compared = compare("runners.csv", "vo2max", group="participant")  # doctest: +SKIP
        >>> compared.as_json()["verdict"]  # doctest: +SKIP
    """
    plan = _plan(preset, _listed(models), cv)
    rows = ModelTable(Path(table), target, group)
    chosen = rows.features(_listed(features), _PRESET_INDICES.get(preset or "", ()))
    rows.keep_complete(chosen, skip_incomplete)
    chosen = rows.varying(chosen)
    simulated = rows.simulated()
    populations, notices = compare_models(
        rows.dataset(chosen), rows.optional(_DESCRIBED), list(chosen), plan, seed, progress
    )
    return Compared(populations, rows.notices + notices, simulated)


def _listed(names: str | Sequence[str] | None) -> list[str]:
    listed = names.split(",") if isinstance(names, str) else names or []
    return [name.strip() for name in listed if name.strip()]


def _plan(preset: str | None, models: Sequence[str] | None, cv: str | None) -> Preset:
    if (preset and preset not in PRESETS) or (cv and cv not in list(Scheme)):
        raise InputError(
            f"The presets are {', '.join(PRESETS)}, and cv is one of {', '.join(Scheme)}."
        )
    plan = PRESETS[preset] if preset else Preset(PAPER_MODELS)
    names = tuple(name.lower().replace("_", "-") for name in models or plan.models)
    if names == ("all",):
        names = tuple(MODELS)
    return replace(plan, models=names, scheme=Scheme(cv or plan.scheme))
