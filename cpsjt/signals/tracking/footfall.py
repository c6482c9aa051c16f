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
_FIRM_AFTER_BEATS = 6
_MOST_SLIPS = 3
_EVEN_SHARE = 0.025
_MOST_DOUBT = 48
_SAME_RATE_SHARE = 0.015
_NEAR_RATE_SHARE = 0.08
_IN_TURN_SHARE = 0.07
_CADENCE_STEPS = 14


@compiled_in_place
def is_footfall(
    state: Record, beat_s: float, steps_s: Floats, clean: bool, alike: bool, expected: bool
) -> bool:
    """Judge the next beat.

    `clean` is whether the ECG before it held nothing else of its size, `alike` whether it has the
    wearer's shape, and `expected` whether it has their rate too.
    """
    _follow_phase(state, _phase(beat_s, steps_s))
    rr_s = beat_s - state.last_beat_s
    last_rr_s = state.last_beat_s - state.beat_before_last_s
    state.beat_before_last_s = state.last_beat_s
    state.last_beat_s = beat_s
    # Footfalls are less even than a working heart.
    heartlike = clean and abs(rr_s - last_rr_s) < _EVEN_SHARE * rr_s
    state.doubt_in_step = min(max(state.doubt_in_step + (-1 if heartlike else 2), 0), _MOST_DOUBT)
    if alike and state.locked_run < _SUSPECT_AFTER_BEATS:
        state.seen_out_of_step += 1

    # Two beats to a step, at 230 a minute or more, are a heart and its footfalls in turn.
    if abs(steps_in(rr_s + last_rr_s, beat_s, steps_s) - 1) < _IN_TURN_SHARE:
        return True
    # A beat that has been seen out of step may come back in step after a disturbance.
    state.drifted_in |= heartlike and expected
    if state.drifted_in and _is_proven(state):
        return bool(state.doubt_in_step > _MOST_DOUBT / 2)
    return bool(state.locked_run >= _SUSPECT_AFTER_BEATS)


@compiled_in_place
def _follow_phase(state: Record, phase: float) -> None:
    slip = _cycles_apart(phase, state.locked_phase)
    if abs(slip) < _IN_STEP_CYCLES:
        state.locked_run += 1
        state.locked_phase += slip / state.locked_run
        state.slips = 0
    elif state.locked_run >= _FIRM_AFTER_BEATS and state.slips < _MOST_SLIPS:
        state.slips += 1  # One stumble does not end a lock.
    else:
        state.drifted_in = abs(_cycles_apart(phase, state.step_phase)) < _IN_STEP_CYCLES
        state.locked_run = 1
        state.locked_phase = phase
        state.slips = state.doubt_in_step = 0
    state.step_phase = phase


@compiled_in_place
def may_be_footfalls(state: Record, rr_s: float, now_s: float, steps_s: Floats) -> bool:
    """Whether a rhythm with this interval could be the steps, or the strides."""
    steps = steps_in(rr_s, now_s, steps_s)
    tolerance = _SAME_RATE_SHARE if _is_proven(state) else _NEAR_RATE_SHARE
    return bool(min(abs(steps - 1), abs(steps / 2 - 1)) < tolerance)


@compiled_in_place
def _is_proven(state: Record) -> bool:
    """Whether the remembered beat has been seen out of step, so that it is no footfall itself."""
    return bool(state.seen_out_of_step >= _PROVEN_AFTER_BEATS)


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
