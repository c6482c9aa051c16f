"""Steps from chest acceleration, causally and in any strap orientation.

Acceleration is projected on gravity and smoothed until one bounce is left per step. A step is
a rise and then a fall, each a fair share of the recent bounces, so soft and limping steps
count while the ripples within a hard one do not.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from cpsjt.arrays import Floats
from cpsjt.errors import InputError
from cpsjt.signals.compiled import Record, compiled

RATE_RANGE_HZ = (20.0, 2000.0)
_SMOOTHING_HZ = 3.0
_SMOOTHING_STAGES = 3
_GRAVITY_S = 1.5
_LEAST_BOUNCE_G = 0.05
_BOUNCE_SHARE = 0.25
_BOUNCE_MEMORY_S = 2.0
_SHORTEST_STEP_S = 0.19
_LONGEST_RISE_S = 0.7

_STATE = np.dtype(
    [
        ("samples", "i8"),
        ("seen", "i8"),
        ("gravity", "f8", (3,)),
        ("smooth", "f8", (_SMOOTHING_STAGES,)),
        ("previous", "f8", (2,)),
        ("rising", "?"),
        ("low", "f8"),
        ("high", "f8"),
        ("high_at", "f8"),
        ("bounce", "f8"),
        ("step_at", "f8"),
    ],
    align=True,
)


class StepDetector:
    """Finds steps in a stream of n × 3 accelerations, in g. NaN marks a missing sample."""

    def __init__(self, sampling_rate_hz: float) -> None:
        low_hz, high_hz = RATE_RANGE_HZ
        if not low_hz <= sampling_rate_hz <= high_hz:
            raise InputError(
                f"Acceleration at {sampling_rate_hz:g} Hz cannot show steps reliably. "
                f"Record it at {low_hz:g} to {high_hz:g} Hz."
            )
        self._rate_hz = float(sampling_rate_hz)
        self._state = np.zeros(1, _STATE)
        self._state["step_at"] = -np.inf

    def push(self, acc_g: ArrayLike) -> Floats:
        """Take the next samples; return the times (s) of newly confirmed steps."""
        samples = np.require(acc_g, np.float64, ["C", "W"])
        if samples.ndim != 2 or samples.shape[1] != 3:
            raise InputError(
                f"acc_g has shape {samples.shape}. Pass one row of x, y and z per sample."
            )
        return _find_steps(self._state, samples, self._rate_hz)


def detect_steps(acc_g: ArrayLike, sampling_rate_hz: float) -> Floats:
    """Times (s from the first sample) of the steps in an n × 3 recording, in g."""
    return StepDetector(sampling_rate_hz).push(acc_g)


@compiled
def _find_steps(states: Record, acc_g: Floats, rate_hz: float) -> Floats:
    state = states[0]
    steps_s = np.empty(len(acc_g) // 2 + 1)
    count = 0
    smoothing = 1 - math.exp(-2 * math.pi * _SMOOTHING_HZ / rate_hz)
    delay = _SMOOTHING_STAGES * (1 - smoothing) / smoothing
    fading = math.exp(-1 / (_BOUNCE_MEMORY_S * rate_hz))
    for i in range(len(acc_g)):
        now = state.samples
        state.samples += 1
        if not math.isfinite(acc_g[i, 0] + acc_g[i, 1] + acc_g[i, 2]):
            state.rising, state.low = False, np.inf
            continue
        level = _vertical_g(state, acc_g, i, rate_hz)
        for stage in range(_SMOOTHING_STAGES):
            state.smooth[stage] += smoothing * (level - state.smooth[stage])
            level = state.smooth[stage]
        before, last = state.previous[0], state.previous[1]
        state.previous[0], state.previous[1] = last, level
        state.bounce *= fading
        needed = max(_LEAST_BOUNCE_G, _BOUNCE_SHARE * state.bounce)

        if not state.rising:
            state.low = min(state.low, level)
            state.rising, state.high = level - state.low > needed, -np.inf
        elif last > state.high and before <= last > level:
            state.high = last
            state.high_at = now - 1 + 0.5 * (before - level) / (before - 2 * last + level)
        if state.rising and state.high - level > needed:
            prompt = now - state.high_at < _LONGEST_RISE_S * rate_hz
            if prompt and state.high_at - state.step_at > _SHORTEST_STEP_S * rate_hz:
                state.step_at = state.high_at
                steps_s[count] = max(state.high_at - delay, 0) / rate_hz
                count += 1
            state.bounce = max(state.bounce, state.high - state.low)
            state.rising, state.low = False, level
    return steps_s[:count]


@compiled
def _vertical_g(state: Record, acc_g: Floats, i: int, rate_hz: float) -> float:
    """Acceleration along gravity, less gravity, which is the running mean of the samples."""
    state.seen += 1
    gain = max(1 / state.seen, 1 / (_GRAVITY_S * rate_hz))
    along, length = 0.0, 1e-12
    for axis in range(3):
        state.gravity[axis] += gain * (acc_g[i, axis] - state.gravity[axis])
        along += acc_g[i, axis] * state.gravity[axis]
        length += state.gravity[axis] ** 2
    return along / math.sqrt(length) - 1
