"""Notices large, fast, even waves in place of the wearer's beat.

A wide, fast rhythm has no sharp peak for the detector to find, and would otherwise pass for noise.
"""

import math

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import Record, compiled, compiled_window
from cpsjt.signals.qrs.state import RATE_HZ
from cpsjt.signals.tracking.footfall import steps_in
from cpsjt.signals.tracking.state import Finding, RecentSamples, report, time_at

_WINDOW = 300
_SHORTEST_PERIOD = round(60 * RATE_HZ / 300)
_LONGEST_PERIOD = round(60 * RATE_HZ / 150)
_FASTER_SHARE = 0.85
_SPAN = 5
_LEAST_CORRELATION = 0.8
_LEAST_HEIGHT_SHARE = 0.25
_CADENCE_TOLERANCE = 0.04


@compiled
def look_for_fast_waves(
    state: Record, ecg: RecentSamples, found: Record, steps_s: Floats, end: int
) -> None:
    """Report the window that ends at this position, if it holds them."""
    start = end - _WINDOW
    waves = _slow_slope(ecg.raw[start - ecg.origin - 2 * _SPAN : end - ecg.origin])
    if not math.sqrt(_product(waves, waves) / _WINDOW) > _LEAST_HEIGHT_SHARE * state.height:
        return
    period = 0
    best = _LEAST_CORRELATION
    for lag in range(_SHORTEST_PERIOD, _LONGEST_PERIOD + 1):
        earlier = waves[:-lag]
        later = waves[lag:]
        power = math.sqrt(_product(earlier, earlier) * _product(later, later))
        correlation = _product(earlier, later) / power
        if correlation > best:
            period = lag
            best = correlation
    if not 0 < period < _FASTER_SHARE * state.expected_rr:
        return
    steps = steps_in(period / RATE_HZ, time_at(ecg, end), steps_s)
    if not min(abs(steps - 1), abs(2 * steps - 1)) < _CADENCE_TOLERANCE:
        report(state, ecg, found, start, end, Finding.FAST_WAVES)


@compiled
def _slow_slope(raw: Floats) -> Floats:
    """The change between neighbouring means, which drops both drift and mains hum."""
    slope = np.zeros(len(raw) - 2 * _SPAN)
    for i in range(len(slope)):
        for j in range(_SPAN):
            slope[i] += (raw[i + _SPAN + j] - raw[i + j]) / _SPAN
    return slope


@compiled_window
def _product(one: Floats, other: Floats) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total
