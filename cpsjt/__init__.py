"""The gamified spot-jog fitness test. docs/python.md describes the names exported here."""

import importlib
from typing import TYPE_CHECKING, Any

from cpsjt.errors import CpsjtError

if TYPE_CHECKING:
    from cpsjt.signals.beats import BeatDetector, detect_beats
    from cpsjt.signals.steps import detect_steps

__version__ = "0.1.0"
__all__ = ["BeatDetector", "CpsjtError", "detect_beats", "detect_steps"]

# Loaded on first use, so that the command line starts without numba, polars or scikit-learn.
_HOMES = {
    "BeatDetector": "signals.beats",
    "detect_beats": "signals.beats",
    "detect_steps": "signals.steps",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cpsjt' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cpsjt.{_HOMES[name]}"), name)
