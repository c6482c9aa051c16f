"""Tells footfall artefact that is sharp enough to pass for a heart from the heart itself.

A heart near the cadence drifts into step, and may stay there for minutes. An artefact appears in
step, or takes over as the two cross and leaves the real beats unexplained beside it.
"""

import math

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import Record, compiled_in_place

_STEPS_KNOWN_AFTER_S = 0.6
"""Newer steps may not have arrived yet. Leaving them out makes live and batch beats equal."""
_STALE_AFTER_STEPS = 6.0
_IN_STEP_CYCLES = 0.12
_SUSPECT_AFTER_BEATS = 3
_PROVEN_AFTER_BEATS = 8
_MOST_NOISY_IN_STEP = 20
_IN_TURN_SHARE = 0.07
_CADENCE_STEPS = 14


@compiled_in_place
def is_footfall(state: Record, beat_s: float, steps_s: Floats, clean: bool, expected: bool) -> bool:
    """Judge the next beat.

    `clean` is whether the ECG before it held nothing else of its size, and `expected` whether it
    has the wearer's shape and rate.
    """
    phase = _phase(beat_s, steps_s)
    slip = _cycles_apart(phase, state.locked_phase)
    if abs(slip) < _IN_STEP_CYCLES:
        state.locked_run += 1
        state.locked_phase += slip / state.locked_run
    else:
        state.drifted_in = abs(_cycles_apart(phase, state.step_phase)) < _IN_STEP_CYCLES
        state.locked_run = 1
        state.locked_phase = phase
        state.noisy_in_step = 0
    state.step_phase = phase
    state.seen_out_of_step += expected and state.locked_run < _SUSPECT_AFTER_BEATS
    pair_s = beat_s - state.beat_before_last_s
    state.beat_before_last_s = state.last_beat_s
    state.last_beat_s = beat_s
    state.noisy_in_step = max(state.noisy_in_step + (-1 if clean else 1), 0)

    # Two beats to a step, at 230 a minute or more, are a heart and its footfalls in turn.
    if abs(steps_in(pair_s, beat_s, steps_s) - 1) < _IN_TURN_SHARE:
        return True
    # A beat that has been seen out of step may come back in step after a disturbance.
    returns = clean and expected and state.seen_out_of_step >= _PROVEN_AFTER_BEATS
    state.drifted_in |= returns
    if state.drifted_in:
        return bool(state.noisy_in_step > _MOST_NOISY_IN_STEP)
    return bool(state.locked_run >= _SUSPECT_AFTER_BEATS)


@compiled_in_place
def steps_in(span_s: float, now_s: float, steps_s: Floats) -> float:
    """How many steps fit this span at the recent cadence; 0 when standing."""
    if math.isnan(_phase(now_s, steps_s)):
        return 0.0
    last = _last_known(now_s, steps_s)
    count = min(last - last % 2, _CADENCE_STEPS)
    return float(span_s * count / (steps_s[last] - steps_s[last - count]))


@compiled_in_place
def _last_known(now_s: float, steps_s: Floats) -> int:
    return int(np.searchsorted(steps_s, now_s - _STEPS_KNOWN_AFTER_S)) - 1


@compiled_in_place
def _phase(beat_s: float, steps_s: Floats) -> float:
    """Steps since the last known one; NaN when standing."""
    last = _last_known(beat_s, steps_s)
    if last < 2:
        return math.nan
    count = min(last - last % 2, 4)
    phase = count * (beat_s - steps_s[last]) / (steps_s[last] - steps_s[last - count])
    return float(phase) if phase < _STALE_AFTER_STEPS else math.nan


@compiled_in_place
def _cycles_apart(phase: float, other: float) -> float:
    return (phase - other + 0.5) % 1 - 0.5
