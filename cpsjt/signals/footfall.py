"""Tells footfall artefact that is sharp enough to pass for a heart from the heart itself.

A heart near the cadence drifts into step and out again. An artefact appears in step, and stays.
"""

import math

import numpy as np

from cpsjt.arrays import Flags, Floats
from cpsjt.signals.compiled import Record, compiled

_IN_STEP_CYCLES = 0.12
_SUSPECT_AFTER_BEATS = 3
_NO_HEART_AFTER_BEATS = 90
_STALE_AFTER_STEPS = 4.0

_STATE = np.dtype(
    [
        ("run", "i8"),
        ("anchor", "f8"),
        ("phase", "f8"),
        ("last_s", "f8"),
        ("before_last_s", "f8"),
        ("drifted_in", "?"),
    ],
    True,
)


class FootfallGuard:
    def __init__(self) -> None:
        self._state = np.zeros(1, _STATE)
        self._state["anchor"] = self._state["phase"] = np.nan

    def are_footfalls(self, beats_s: Floats, steps_s: Floats) -> Flags:
        return _are_footfalls(self._state, beats_s, steps_s)


@compiled
def _are_footfalls(states: Record, beats_s: Floats, steps_s: Floats) -> Flags:
    state = states[0]
    footfalls = np.zeros(len(beats_s), np.bool_)
    for i, beat_s in enumerate(beats_s):
        phase = _phase(beat_s, steps_s)
        slip = _cycles_apart(phase, state.anchor)
        if abs(slip) < _IN_STEP_CYCLES:
            state.run += 1
            state.anchor += slip / state.run
        else:
            state.drifted_in = abs(_cycles_apart(phase, state.phase)) < _IN_STEP_CYCLES
            state.run, state.anchor = 1, phase
        state.phase = phase
        # Two beats to a step, at 230 a minute or more, are a heart and its footfalls in turn.
        steps_since = _steps_until(beat_s, steps_s) - _steps_until(state.before_last_s, steps_s)
        state.before_last_s, state.last_s = state.last_s, beat_s
        in_step = _NO_HEART_AFTER_BEATS if state.drifted_in else _SUSPECT_AFTER_BEATS
        footfalls[i] = state.run >= in_step or abs(steps_since - 1) < _IN_STEP_CYCLES / 2
    return footfalls


@compiled
def _phase(beat_s: float, steps_s: Floats) -> float:
    """Steps since the last known one; NaN when standing."""
    last = np.searchsorted(steps_s, beat_s) - 1
    if last < 2:
        return math.nan
    phase = 2 * (beat_s - steps_s[last]) / (steps_s[last] - steps_s[last - 2])
    return float(phase) if phase < _STALE_AFTER_STEPS else math.nan


@compiled
def _steps_until(beat_s: float, steps_s: Floats) -> float:
    return float(np.searchsorted(steps_s, beat_s)) + _phase(beat_s, steps_s)


@compiled
def _cycles_apart(phase: float, other: float) -> float:
    return (phase - other + 0.5) % 1 - 0.5
