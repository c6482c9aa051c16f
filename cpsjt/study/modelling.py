"""Models compared on a user's table, from which no row is dropped silently."""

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
_DESCRIBED = ("aerobic_s", "anaerobic_s", "endured_s", "hrr_30_bpm", "hrr_60_bpm", "hrr_120_bpm")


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
    """Cross-validate models of `target`. The arguments are those of `cpsjt compare`."""
    plan = _plan(preset, _listed(models), cv)
    rows = ModelTable(Path(table), target, group)
    chosen = rows.features(_listed(features), _PRESET_INDICES.get(preset or "", ()))
    rows.keep_complete(chosen, skip_incomplete)
    chosen = rows.varying(chosen)
    simulated, described = rows.simulated(), rows.optional(_DESCRIBED)
    populations, notices = compare_models(
        rows.dataset(chosen), described, list(chosen), plan, seed, progress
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
    return replace(
        plan, models=tuple(MODELS) if names == ("all",) else names, scheme=Scheme(cv or plan.scheme)
    )
