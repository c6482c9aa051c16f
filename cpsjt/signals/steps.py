"""Steps from chest acceleration, causally and in any strap orientation.

Acceleration is projected on gravity and smoothed. A bounce is a rise and then a fall, each a
fair share of the recent bounces, so soft and limping steps count while the ripples within a
hard one do not.

In jogging every bounce is a step. Walking uphill or raising the knees can bounce twice a step,
which vertically looks just like a faster or limping gait. The horizontal sway tells them apart:
it repeats once a stride, so a bounce too early in that stride is left out. With no sway to go
by, every bounce counts.

The constants are assumptions, chosen on torso recordings of walking, running and knee raises.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.signals.compiled import Record, compiled, compiled_in_place
from cpsjt.signals.sway import (
    Sway,
    add_to_frame,
    end_frame,
    forget_sway,
    just_repeated,
    measure_sway,
    new_sway,
    swings_back,
)

RATE_RANGE_HZ = (20.0, 2000.0)
_SMOOTHING_HZ = 3.0
_SMOOTHING_STAGES = 3
_GRAVITY_S = 1.5
_LEAST_BOUNCE_G = 0.05
_BOUNCE_SHARE = 0.25
_BOUNCE_MEMORY_S = 2.0
_UNLOADING_SHARE = 0.1
"""After a step the body weighs less than at rest, or bounces again. After the landing that ends
a jog it does neither."""
_SHORTEST_STEP_S = 0.19
_LONGEST_FALL_S = 0.7

_JOGGING_BOUNCE_G = 0.6
"""Smoothed, trough to peak. Walking and knee raises typically reach 0.3 to 0.5, jogs 0.8 up."""
_LEAST_SWAY_G = 0.03
_EARLY_STRIDE_SHARE = 0.35
"""Even steps are half a stride apart, and the short step of a bad limp about 0.4."""
_LONGEST_REBOUND_S = 0.85
_MINOR_HEIGHT_SHARE = 0.3
_LOWER_HEIGHT_SHARE = 0.75
_CLEAR_MISMATCH = 0.15
"""When the sway repeats this closely, a rebound need only be lower than a step, not minor."""
_FAST_STEP_S = 0.42
"""Bounces of equal height at over 143 a minute are always steps."""
_WIDE_SWAY_SHARE = 0.5
"""Of the bounce. Knee raises sway from about this much to several times as much."""
_PAUSE_S = 2.0
"""The sway is followed for this long after a soft bounce, so not while standing or jogging."""
_STRIDE_KEPT_S = 4.0
_STRIDE_GROWTH = 1.1
"""At most, from one bounce to the next: irregular sway can briefly repeat best at two strides."""
_STEPS_TO_REPEAT = 2.7
"""Two steps make a stride, and most of a third shows whether the sway repeats."""

_STATE = np.dtype(
    [
        ("samples", "i8"),
        ("seen", "i8"),
        ("gravity_g", "f8", (3,)),
        ("resting_g", "f8"),
        ("smooth_g", "f8", (_SMOOTHING_STAGES,)),
        ("last_g", "f8"),
        ("before_last_g", "f8"),
        ("rising", "?"),
        ("low_g", "f8"),
        ("high_g", "f8"),
        ("high_s", "f8"),
        ("pending", "?"),
        ("peak_g", "f8"),
        ("peak_s", "f8"),
        ("bounce_g", "f8"),
        ("last_bounce_s", "f8"),
        ("before_last_bounce_s", "f8"),
        ("step_s", "f8"),
        ("step_height_g", "f8"),
        ("sway_until", "i8"),
        ("stride_s", "f8"),
        ("stride_known_s", "f8"),
    ],
    align=True,
)


class StepDetector:
    """Finds steps in a stream of accelerations. Where the chunks end never changes the result.

    Args:
        sampling_rate_hz: Samples a second, from 20 to 2000.

    Example:
        >>> StepDetector(50).push([[0, 0, 1]] * 100)  # Standing still for 2 s.
        array([], dtype=float64)
    """

    def __init__(self, sampling_rate_hz: float) -> None:
        low_hz, high_hz = RATE_RANGE_HZ
        if not low_hz <= sampling_rate_hz <= high_hz:
            raise InputError(
                f"Acceleration at {sampling_rate_hz:g} Hz cannot show steps reliably. "
                f"Record it at {low_hz:g} to {high_hz:g} Hz."
            )
        self._rate_hz = float(sampling_rate_hz)
        self._state = np.zeros(1, _STATE)
        self._state["step_s"] = -np.inf
        self._sway = new_sway(self._rate_hz)

    def push(self, acc_g: ArrayLike) -> Floats:
        """Take the next samples; return the times (s from the first) of newly confirmed steps.

        Args:
            acc_g: One row of x, y and z per sample, in g, with gravity. NaN marks a missing sample.
        """
        samples = np.require(acc_g, np.float64, ["C", "W"])
        if samples.ndim != 2 or samples.shape[1] != 3:
            raise InputError(
                f"acc_g has shape {samples.shape}. Pass one row of x, y and z per sample."
            )
        return _find_steps(self._state, self._sway, samples, self._rate_hz)


def detect_steps(acc_g: ArrayLike, sampling_rate_hz: float) -> Floats:
    """Times (s from the first sample) of the steps in a recording.

    Args:
        acc_g: One row of x, y and z per sample, in g, with gravity. NaN marks a missing sample.
        sampling_rate_hz: Samples a second, from 20 to 2000.

    Example:
        >>> time_s = np.arange(500) / 50
        >>> up_g = 1 + np.sin(2 * np.pi * 2.5 * time_s)  # 150 steps a minute for 10 s.
        >>> len(detect_steps(np.outer(up_g, [0, 0, 1]), 50))
        25
    """
    return StepDetector(sampling_rate_hz).push(acc_g)


@compiled
def _find_steps(states: Record, sways: Record, acc_g: Floats, rate_hz: float) -> Floats:
    state = states[0]
    sway = sways[0]
    steps_s = np.empty(len(acc_g) // 2 + 1)
    count = 0
    smoothing = 1 - math.exp(-2 * math.pi * _SMOOTHING_HZ / rate_hz)
    delay_s = _SMOOTHING_STAGES * (1 - smoothing) / smoothing / rate_hz
    fading = math.exp(-1 / (_BOUNCE_MEMORY_S * rate_hz))
    for i in range(len(acc_g)):
        state.samples += 1
        x_g = acc_g[i, 0]
        y_g = acc_g[i, 1]
        z_g = acc_g[i, 2]
        if not math.isfinite(x_g + y_g + z_g):
            state.rising = False
            state.low_g = np.inf
            state.sway_until = 0  # The lags would be wrong across a gap.
            continue
        level_g = _vertical_g(state, x_g, y_g, z_g, rate_hz)
        if state.samples < state.sway_until and add_to_frame(sway, x_g, y_g, z_g):
            end_frame(sway, state.gravity_g)
        for stage in range(_SMOOTHING_STAGES):
            state.smooth_g[stage] += smoothing * (level_g - state.smooth_g[stage])
            level_g = state.smooth_g[stage]
        state.bounce_g *= fading
        _follow_bounce(state, level_g, rate_hz)
        if not (state.pending and _confirm_bounce(state, level_g, rate_hz)):
            continue
        if _is_step(state, sway, rate_hz):
            state.step_s = state.peak_s
            state.step_height_g = state.peak_g
            steps_s[count] = max(state.peak_s - delay_s, 0)
            count += 1
    return steps_s[:count]


@compiled_in_place
def _vertical_g(state: Record, x_g: float, y_g: float, z_g: float, rate_hz: float) -> float:
    """Acceleration along gravity, less 1 g. Gravity is the running mean of the samples."""
    state.seen += 1
    gain = 1 / min(state.seen, _GRAVITY_S * rate_hz)
    along_g2 = 0.0
    gravity_g2 = 1e-12
    for axis, sample_g in enumerate((x_g, y_g, z_g)):
        state.gravity_g[axis] += gain * (sample_g - state.gravity_g[axis])
        along_g2 += sample_g * state.gravity_g[axis]
        gravity_g2 += state.gravity_g[axis] ** 2
    length_g = math.sqrt(gravity_g2)
    state.resting_g = length_g - 1  # Not zero if the sensor's gain is off.
    return along_g2 / length_g - 1


@compiled_in_place
def _follow_bounce(state: Record, level_g: float, rate_hz: float) -> None:
    """After a rise and a fall, leave a bounce `pending`, with its peak `peak_g` at `peak_s`."""
    now = state.samples - 1
    before_g = state.before_last_g
    last_g = state.last_g
    state.before_last_g = last_g
    state.last_g = level_g
    needed_g = max(_LEAST_BOUNCE_G, _BOUNCE_SHARE * state.bounce_g)
    if not state.rising:
        state.low_g = min(state.low_g, level_g)
        state.rising = level_g - state.low_g > needed_g
        state.high_g = -np.inf
    elif last_g > state.high_g and before_g <= last_g > level_g:
        between = 0.5 * (before_g - level_g) / (before_g - 2 * last_g + level_g)
        state.high_g = last_g
        state.high_s = (now - 1 + between) / rate_hz
    if state.rising and state.high_g - level_g > needed_g:
        state.pending = True
        state.peak_g = state.high_g - state.resting_g
        state.peak_s = state.high_s
        state.bounce_g = max(state.bounce_g, state.high_g - state.low_g)
        state.rising = False
        state.low_g = level_g


@compiled_in_place
def _confirm_bounce(state: Record, level_g: float, rate_hz: float) -> bool:
    """Whether this level confirms the pending bounce."""
    if state.samples > (state.peak_s + _LONGEST_FALL_S) * rate_hz:
        state.pending = False
    elif state.rising or level_g < state.resting_g - _UNLOADING_SHARE * state.bounce_g:
        state.pending = False
        return True
    return False


@compiled_in_place
def _is_step(state: Record, sway: Record, rate_hz: float) -> bool:
    """Whether the confirmed bounce is a new step, and not the last one's rebound."""
    gap_s = state.peak_s - state.step_s
    if gap_s <= _SHORTEST_STEP_S:
        return False
    two_bounces_s = state.peak_s - state.before_last_bounce_s
    state.before_last_bounce_s = state.last_bounce_s
    state.last_bounce_s = state.peak_s
    if state.bounce_g > _JOGGING_BOUNCE_G:
        return True
    recent = _follow_stride(state, sway, rate_hz)
    if not _seems_rebound(state, sway, recent, gap_s):
        return True
    # The stride is slow to forget, so first ask whether these two bounces were one just now.
    return just_repeated(sway, two_bounces_s)


@compiled_in_place
def _seems_rebound(state: Record, sway: Record, recent: Sway, gap_s: float) -> bool:
    """Whether a soft bounce, `gap_s` after the last step, is too early to be the next."""
    stride_age_s = state.peak_s - state.stride_known_s
    if recent.size_g < _LEAST_SWAY_G or stride_age_s > _STRIDE_KEPT_S:
        return False

    # A bounce as high as a step is doubted only in the slow, wide sway of knee raises.
    slow = _FAST_STEP_S < gap_s < _LONGEST_REBOUND_S
    like_knee_raises = slow and recent.size_g > _WIDE_SWAY_SHARE * state.bounce_g
    if math.isnan(state.stride_s):
        # Just after setting off: had these bounces been steps, the sway would have repeated.
        overdue = stride_age_s > _STEPS_TO_REPEAT * gap_s
        return bool(like_knee_raises and overdue and swings_back(sway))
    early = gap_s < min(_EARLY_STRIDE_SHARE * state.stride_s, _LONGEST_REBOUND_S)
    share = _LOWER_HEIGHT_SHARE if recent.mismatch < _CLEAR_MISMATCH else _MINOR_HEIGHT_SHARE
    low = state.peak_g < share * state.step_height_g
    return bool(early and (low or like_knee_raises))


@compiled_in_place
def _follow_stride(state: Record, sway: Record, rate_hz: float) -> Sway:
    """Measure the sway at a soft bounce, and bring `stride_s` up to date."""
    if state.samples >= state.sway_until:
        forget_sway(sway)
        state.stride_s = np.nan
        state.stride_known_s = state.peak_s
    state.sway_until = state.samples + int(_PAUSE_S * rate_hz)
    recent = measure_sway(sway)
    if not math.isnan(recent.period_s):
        longest_s = math.inf if math.isnan(state.stride_s) else _STRIDE_GROWTH * state.stride_s
        state.stride_s = min(recent.period_s, longest_s)
        state.stride_known_s = state.peak_s
    return recent
