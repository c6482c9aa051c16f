"""The wearer's remembered beat, and how much any moment of the ECG looks like it."""

import math

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import Record, compiled, compiled_in_place, compiled_window
from cpsjt.signals.qrs.state import RATE_HZ
from cpsjt.signals.tracking.state import HALF_TEMPLATE, TEMPLATE, RecentSamples

MARGIN = 21
"""Samples that `log_odds` reads on each side of its range."""

_HALF_FILTER = 8
_BAND_HZ = (8.0, 35.0)
_ALIKE_CORRELATION = 0.7
_ALIKE_HEIGHTS = (0.5, 1.7)
_LEARNING_GAIN = 0.04

_FLANK = MARGIN - 2 * HALF_TEMPLATE
_HEIGHT_VARIANCE = 0.04
_NOISE_FLOOR = 0.01
_USUAL_MISFIT = 0.5
_MISFIT_AS_NOISE = 0.25
_HIDDEN_SHARE = 0.15
"""The chance that a real beat looks like nothing, which bounds the evidence against it."""


def _band_taps() -> Floats:
    lags = np.arange(-_HALF_FILTER, _HALF_FILTER + 1)
    low, high = (2 * hz / RATE_HZ for hz in _BAND_HZ)
    window = np.kaiser(len(lags), 3)
    taps = (high * np.sinc(high * lags) - low * np.sinc(low * lags)) * window
    taps -= window * taps.sum() / window.sum()  # A steep drift must not pass either.
    return np.convolve(taps, [1.0, -1.0])


_TAPS = _band_taps()
FILTER_LENGTH = len(_TAPS)


@compiled
def band_slope(raw: Floats) -> Floats:
    """The slope in the QRS band, shorter than `raw` by `FILTER_LENGTH` − 1."""
    slope = np.zeros(len(raw) - FILTER_LENGTH + 1)
    for tap in range(FILTER_LENGTH // 2):  # The taps are antisymmetric.
        newer = raw[FILTER_LENGTH - 1 - tap :]
        older = raw[tap:]
        for i in range(len(slope)):
            slope[i] += _TAPS[tap] * (newer[i] - older[i])
    return slope


@compiled_in_place
def take_snippet(state: Record, ecg: RecentSamples, position: float) -> float:
    """Copy the beat at this position into the state; return its peak, or NaN beside a gap."""
    first = int(position) - ecg.origin - HALF_TEMPLATE
    fraction = position - int(position)
    peak = total = 0.0
    for i in range(TEMPLATE):
        value = (1 - fraction) * ecg.slope[first + i] + fraction * ecg.slope[first + i + 1]
        state.snippet[i] = value
        peak = max(peak, abs(value))
        total += value
    return math.nan if math.isnan(total) else peak


@compiled_window
def is_alike(state: Record) -> bool:
    """Whether the snippet has the remembered shape and height."""
    product = energy = 0.0
    for i in range(TEMPLATE):
        product += state.snippet[i] * state.template[i]
        energy += state.snippet[i] ** 2
    lowest, highest = _ALIKE_HEIGHTS
    fits_height = lowest * state.energy < product < highest * state.energy
    return bool(fits_height and product**2 > _ALIKE_CORRELATION**2 * energy * state.energy)


@compiled_window
def remember(state: Record, height: float) -> None:
    """Move the template towards the snippet, whose beat has this height in the raw ECG."""
    state.learnt += 1
    gain = max(_LEARNING_GAIN, 1 / state.learnt)
    energy = peak = 0.0
    for i in range(TEMPLATE):
        state.template[i] += gain * (state.snippet[i] - state.template[i])
        energy += state.template[i] ** 2
        peak = max(peak, abs(state.template[i]))
    state.energy = energy
    state.peak = peak
    state.height += gain * (height - state.height)


@compiled
def log_odds(state: Record, slope: Floats) -> Floats:
    """For each sample but the margins, the log-odds that the remembered beat is there.

    Noise is measured beside each sample, so an artefact says nothing either way, while a quiet
    stretch says that there is no beat.
    """
    heights = np.zeros(len(slope))
    misfits = np.zeros(len(slope))
    for i in range(HALF_TEMPLATE, len(slope) - HALF_TEMPLATE):
        window = slope[i - HALF_TEMPLATE : i + HALF_TEMPLATE + 1]
        product = energy = 0.0
        for j in range(TEMPLATE):
            product += window[j] * state.template[j]
            energy += window[j] ** 2
        heights[i] = product / state.energy
        misfits[i] = energy / state.energy - heights[i] ** 2

    odds = np.zeros(len(slope) - 2 * MARGIN)
    for i in range(MARGIN, len(slope) - MARGIN):
        flanks = 0.0
        for away in range(HALF_TEMPLATE + 1, HALF_TEMPLATE + 1 + _FLANK):
            flanks += heights[i - away] ** 2 + heights[i + away] ** 2
        noise = _NOISE_FLOOR + flanks / (2 * _FLANK)
        noise += _MISFIT_AS_NOISE * max(misfits[i] - _USUAL_MISFIT, 0)
        ratio = _density(heights[i] - 1, noise + _HEIGHT_VARIANCE) / _density(heights[i], noise)
        if math.isfinite(ratio):
            odds[i - MARGIN] = math.log(_HIDDEN_SHARE + (1 - _HIDDEN_SHARE) * ratio)
    return odds


@compiled_in_place
def _density(error: float, variance: float) -> float:
    """Student's t with 4 degrees of freedom, unscaled: motion noise has heavy tails."""
    spread = 1 + error**2 / (4 * variance)
    return 1 / (spread**2 * math.sqrt(spread * variance))
