"""Cadence and movement index from timed acceleration."""

import math
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import compiled
from cpsjt.signals.series import NOTHING, Track
from cpsjt.signals.steps import StepDetector
from cpsjt.signals.timeline import Timeline

_STANDING_AFTER_S = 1.25
"""One step at 80 a minute and the time to confirm it, with a little to spare."""
_CONFIRMING_S = 0.5
_SLOWEST_STEP_S = 1.5
_MEMORY_S = 8.0


class Gait(NamedTuple):
    time_s: float
    cadence_spm: float
    movement_mg: float
    """Mean amplitude deviation of the acceleration's magnitude."""


class GaitTracker:
    def __init__(self, rate_hz: float) -> None:
        self.steps_s = NOTHING
        """The steps of the last push and of the few seconds before it."""
        self._stretches = self._times_s = self._magnitudes_g = NOTHING
        self._timeline = Timeline(rate_hz)
        self._detector = StepDetector(rate_hz)

    def push(self, acc: Track) -> None:
        forget_s = self._timeline.end_s - _MEMORY_S
        found_s = self._detector.push(self._timeline.extend(acc))
        steps_s, stretches = self._timeline.locate(found_s, margin_s=0.15)
        old_steps = self.steps_s.searchsorted(forget_s)
        old = self._times_s.searchsorted(forget_s)
        self.steps_s = np.concatenate([self.steps_s[old_steps:], steps_s])
        self._stretches = np.concatenate([self._stretches[old_steps:], stretches])
        self._times_s = np.concatenate([self._times_s[old:], acc.times_s])
        magnitudes_g = np.sqrt(np.einsum("ij,ij->i", acc.values, acc.values))
        self._magnitudes_g = np.concatenate([self._magnitudes_g[old:], magnitudes_g])

    def at(self, time_s: float, window_s: float) -> Gait | None:
        """The gait over the window that ends then; None if too little of it was measured."""
        cadence_spm, movement_mg = _measure(
            self._times_s,
            self._magnitudes_g,
            self._timeline.rate_hz,
            self.steps_s,
            self._stretches,
            time_s,
            window_s,
        )
        return None if math.isnan(cadence_spm) else Gait(time_s, cadence_spm, movement_mg)


@compiled
def _measure(
    times_s: Floats,
    magnitudes_g: Floats,
    rate_hz: float,
    steps_s: Floats,
    stretches: Floats,
    end_s: float,
    window_s: float,
) -> tuple[float, float]:
    end = np.searchsorted(times_s, end_s + 1e-6)
    window_g = magnitudes_g[np.searchsorted(times_s, end_s - window_s) : end]
    if len(window_g) < 0.3 * window_s * rate_hz:
        return math.nan, math.nan
    movement_mg = 1000 * float(np.abs(window_g - window_g.mean()).mean())
    unbroken = len(window_g) > 0.9 * window_s * rate_hz

    last = int(np.searchsorted(steps_s, end_s)) - 1
    if last < 0 or end_s - steps_s[last] > _standing_after_s(steps_s, last):
        return (0.0 if unbroken else math.nan), movement_mg
    # Whole strides, so that a limp does not show as a change of pace.
    steps = 0
    total_s = 0.0
    for i in range(last, 1, -2):
        if steps and steps_s[i - 2] < end_s - window_s:
            break
        if stretches[i] == stretches[i - 2] and steps_s[i] > end_s - window_s:
            steps = steps + 2
            total_s = total_s + steps_s[i] - steps_s[i - 2]
    if not steps:
        return (0.0 if unbroken and last < 2 else math.nan), movement_mg
    return 60 * steps / total_s, movement_mg


@compiled
def _standing_after_s(steps_s: Floats, last: int) -> float:
    """Slow knee raises get longer, or they would read as standing between steps."""
    if last < 2:
        return _STANDING_AFTER_S
    # The shorter of two, so that one pause does not pass for a slow pace.
    step_s = min(steps_s[last] - steps_s[last - 1], steps_s[last - 1] - steps_s[last - 2])
    if step_s > _SLOWEST_STEP_S:
        return _STANDING_AFTER_S
    return max(_STANDING_AFTER_S, float(step_s) + _CONFIRMING_S)
