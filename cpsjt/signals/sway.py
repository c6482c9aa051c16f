"""The length of a stride, from the chest's horizontal sway.

The body leans one way on the left foot and the other way on the right, so its sway repeats once
a stride however often it bounces, and however it limps. The period is found with the normalised
difference function of YIN (de Cheveigné and Kawahara 2002, J Acoust Soc Am 111:1917), here on
vectors, so that it needs no axes, and with a fading memory in place of a window.

The constants are assumptions, chosen on torso recordings of walking, running and knee raises.
"""

import math
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import Record, compiled_in_place

_FRAME_RATE_HZ = 12.5
_SMOOTHING_HZ = 3.0
_SMOOTHING_STAGES = 2
_LAGS = 64
"""Covers the longest stride at any sampling rate, in whole SIMD blocks."""
_COMPARE_EVERY = 2
"""Frames. Neighbouring ones say much the same, and comparing is most of the work."""
_MEMORY_S = 3.0
_LEAST_FRAMES = 4
_SHORTEST_STRIDE_S = 0.4
_LONGEST_STRIDE_S = 3.5
_REPEAT_MISMATCH = 0.55
"""The sway repeats at a lag where it differs by less than this share of the shorter lags' mean."""
_MISMATCH_SLACK = 0.25
"""A shorter lag this close to the best leaves the period in doubt."""
_JUST_REPEATED_MISMATCH = 0.4
_SWUNG_BACK_SHARE = 0.6

SWAY_STATE = np.dtype(
    [
        ("frame_samples", "i8"),
        ("frame_s", "f8"),
        ("smoothing", "f8"),
        ("samples", "i8"),
        ("frames", "i8"),
        ("sum_g", "f8", (3,)),
        ("smooth_g", "f8", (3, _SMOOTHING_STAGES)),
        # Newest first from `newest`, and stored twice so that no reader has to wrap round.
        ("history_g", "f4", (3, 2 * _LAGS)),
        ("newest", "i8"),
        ("difference_g2", "f4", (_LAGS,)),
        ("weight", "f4", (_LAGS,)),
        ("mean_g2", "f4", (_LAGS,)),
    ],
    align=True,
)


class Sway(NamedTuple):
    size_g: float
    """Root mean square of the difference between two moments."""
    period_s: float
    """NaN if the sway does not repeat, or its period is in doubt."""
    mismatch: float
    """At that period: 0 for an exact repeat, and about 1 for none."""


def new_sway(sampling_rate_hz: float) -> Record:
    """An array of one `SWAY_STATE`, for samples at that rate."""
    frame_samples = round(sampling_rate_hz / _FRAME_RATE_HZ)
    frame_s = frame_samples / sampling_rate_hz
    sways = np.zeros(1, SWAY_STATE)
    sways["frame_samples"] = frame_samples
    sways["frame_s"] = frame_s
    sways["smoothing"] = 1 - math.exp(-2 * math.pi * _SMOOTHING_HZ * frame_s)
    return sways


@compiled_in_place
def forget_sway(sway: Record) -> None:
    """Start afresh, so that standing about is not compared with the steps that follow."""
    sway.frames = 0
    sway.samples = 0
    for axis in range(3):
        sway.sum_g[axis] = 0
    for lag in range(_LAGS):
        sway.difference_g2[lag] = 0
        sway.weight[lag] = 0


@compiled_in_place
def add_to_frame(sway: Record, x_g: float, y_g: float, z_g: float) -> bool:
    """Take the next acceleration; return whether it is time for `end_frame`."""
    sway.sum_g[0] += x_g
    sway.sum_g[1] += y_g
    sway.sum_g[2] += z_g
    sway.samples += 1
    return bool(sway.samples == sway.frame_samples)


@compiled_in_place
def end_frame(sway: Record, gravity_g: Floats) -> None:
    """Store the frame's sway, and compare it with the frames before it."""
    _store_frame(sway, gravity_g)
    if sway.frames % _COMPARE_EVERY == 0:
        _compare_frame(sway)


@compiled_in_place
def _store_frame(sway: Record, gravity_g: Floats) -> None:
    along_g2 = 0.0
    gravity_g2 = 1e-12
    for axis in range(3):
        along_g2 += sway.sum_g[axis] * gravity_g[axis]
        gravity_g2 += gravity_g[axis] ** 2
    per_sample = 1 / sway.samples
    # Only the bounce is taken out. Gravity stays in, since leaning is part of the sway.
    bounce = along_g2 * per_sample / gravity_g2 - 1 / math.sqrt(gravity_g2)
    sway.newest = (sway.newest if sway.newest else _LAGS) - 1
    smoothing = sway.smoothing if sway.frames else 1.0
    for axis in range(3):
        level_g = sway.sum_g[axis] * per_sample - bounce * gravity_g[axis]
        for stage in range(_SMOOTHING_STAGES):
            sway.smooth_g[axis, stage] += smoothing * (level_g - sway.smooth_g[axis, stage])
            level_g = sway.smooth_g[axis, stage]
        sway.history_g[axis, sway.newest] = level_g
        sway.history_g[axis, sway.newest + _LAGS] = level_g
        sway.sum_g[axis] = 0
    sway.samples = 0
    sway.frames += 1


@compiled_in_place
def _compare_frame(sway: Record) -> None:
    kept = np.float32(1 - _COMPARE_EVERY * sway.frame_s / _MEMORY_S)
    # Unsigned indices let the loop compile to SIMD.
    newest = np.uint64(sway.newest)
    now_x_g = sway.history_g[0, newest]
    now_y_g = sway.history_g[1, newest]
    now_z_g = sway.history_g[2, newest]
    for lag in range(min(sway.frames, _LAGS)):
        then = newest + np.uint64(lag)
        x_g = sway.history_g[0, then] - now_x_g
        y_g = sway.history_g[1, then] - now_y_g
        z_g = sway.history_g[2, then] - now_z_g
        square_g2 = x_g * x_g + y_g * y_g + z_g * z_g
        sway.difference_g2[lag] = kept * sway.difference_g2[lag] + square_g2
        sway.weight[lag] = kept * sway.weight[lag] + np.float32(1)


@compiled_in_place
def measure_sway(sway: Record) -> Sway:
    """The recent sway. Its shortest period wins, since too long a stride would lose steps."""
    lags = min(sway.frames - _LEAST_FRAMES, int(_LONGEST_STRIDE_S / sway.frame_s))
    for lag in range(lags):
        sway.mean_g2[lag] = sway.difference_g2[lag] / sway.weight[lag]
    total_g2 = 1e-12
    rival = math.inf
    for lag in range(1, lags - 1):
        before_g2 = sway.mean_g2[lag - 1]
        here_g2 = sway.mean_g2[lag]
        after_g2 = sway.mean_g2[lag + 1]
        total_g2 += here_g2
        if before_g2 >= here_g2 < after_g2 and lag * sway.frame_s >= _SHORTEST_STRIDE_S:
            # A parabola finds the minimum between frames.
            dip_g2 = (before_g2 - after_g2) ** 2 / (8 * (before_g2 - 2 * here_g2 + after_g2))
            mismatch = (here_g2 - dip_g2) * lag / total_g2
            if mismatch < _REPEAT_MISMATCH:
                in_doubt = rival < mismatch + _MISMATCH_SLACK
                period_s = math.nan if in_doubt else lag * sway.frame_s
                return Sway(math.sqrt(total_g2 / lag), period_s, mismatch)
            rival = min(rival, mismatch)
    return Sway(math.sqrt(total_g2 / max(lags - 2, 1)), math.nan, math.inf)


@compiled_in_place
def just_repeated(sway: Record, period_s: float) -> bool:
    """Whether the last period's sway was like the one before, whatever happened earlier."""
    lag = round(period_s / sway.frame_s)
    if 2 * lag > min(sway.frames, _LAGS):
        return False
    difference_g2 = 0.0
    spread_g2 = 0.0
    for axis in range(3):
        recent_g = sway.history_g[axis, sway.newest : sway.newest + 2 * lag]
        mean_g = recent_g.sum() / len(recent_g)
        for i in range(lag):
            difference_g2 += (recent_g[i] - recent_g[i + lag]) ** 2
            spread_g2 += (recent_g[i] - mean_g) ** 2 + (recent_g[i + lag] - mean_g) ** 2
    return difference_g2 < _JUST_REPEATED_MISMATCH * spread_g2


@compiled_in_place
def swings_back(sway: Record) -> bool:
    """Whether the sway goes to and fro. After a change of posture, longer lags only differ more."""
    widest_g2 = 0.0
    mean_g2 = 0.0
    for lag in range(1, min(sway.frames - _COMPARE_EVERY, _LAGS)):
        mean_g2 = sway.difference_g2[lag] / sway.weight[lag]
        widest_g2 = max(widest_g2, mean_g2)
    return mean_g2 < _SWUNG_BACK_SHARE * widest_g2
