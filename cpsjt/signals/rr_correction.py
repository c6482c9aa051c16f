"""Undoes what false, missed and ectopic beats do to intervals, and fits a line to the rest."""

import math

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import compiled

PAIRS = 8
_STEADIER_PAIRS = 20
SHORTEST_RR_S, LONGEST_RR_S = 0.23, 2.3
"""The range of a believable heart: 260 to 26 bpm."""
_ADJACENT_WITHIN_S = 0.05
_SUM_TOLERANCE = 0.15
_EVEN_SHARE = 0.05
_OUTLIER = 0.2
_OUTLIER_PER_S = 0.28
"""A fast heart varies less, so a smaller departure is already suspect."""


@compiled
def is_adjacent(end_s: Floats, rr_s: Floats, i: int) -> bool:
    """Whether interval `i` begins where the one before it ended."""
    return bool(abs(end_s[i] - rr_s[i] - end_s[i - 1]) < _ADJACENT_WITHIN_S)


@compiled
def _first_pair(rr_s: Floats, around: int, pairs: int) -> int:
    """Where a window of pairs begins: centred, but kept within the intervals."""
    return max(min(around - pairs // 2, len(rr_s) - 1 - pairs), 0)


@compiled
def typical_rr(rr_s: Floats, around: int, scratch: Floats) -> float:
    """The median of means of neighbouring intervals around an index, as many as `scratch` holds.

    Pairing cancels an early beat against its pause; a plain median reads bigeminy far too fast.
    """
    count, first = min(len(scratch), len(rr_s) - 1), _first_pair(rr_s, around, len(scratch))
    for i in range(count):
        mean_s, at = (rr_s[first + i] + rr_s[first + i + 1]) / 2, i
        while at and scratch[at - 1] > mean_s:
            scratch[at] = scratch[at - 1]
            at -= 1
        scratch[at] = mean_s
    return (
        float(scratch[(count - 1) // 2] + scratch[count // 2]) / 2 if count else float(rr_s[first])
    )


@compiled
def _is_even(rr_s: Floats, i: int) -> bool:
    """Whether all that the medians would see is so near this interval that it must pass."""
    first = _first_pair(rr_s, i, _STEADIER_PAIRS)
    even = True
    for other_s in rr_s[first : first + _STEADIER_PAIRS + 1]:
        even &= abs(other_s - rr_s[i]) < _EVEN_SHARE * rr_s[i]
    return even


@compiled
def correct_rr(end_s: Floats, rr_s: Floats) -> tuple[Floats, Floats]:
    """Join split intervals, divide doubled ones, even out ectopic pairs and drop the rest.

    The reference is the median around each interval, so a real change of rate that lasts five
    beats is kept. Short of such a change a longer median is used, which one false beat among
    ectopic ones cannot move.
    """
    count = len(rr_s)
    new_end_s, new_rr_s = np.empty(3 * count), np.empty(3 * count)
    few, many = np.empty(PAIRS), np.empty(_STEADIER_PAIRS)
    kept = i = 0
    while i < count:
        usual_s = steadier_s = rr_s[i]
        if not _is_even(rr_s, i):
            usual_s, steadier_s = typical_rr(rr_s, i, few), typical_rr(rr_s, i, many)
        span_s, used, leeway = rr_s[i], 1, min(_OUTLIER, _OUTLIER_PER_S * steadier_s)
        usual_s = steadier_s if abs(usual_s / steadier_s - 1) < leeway else usual_s
        if i + 1 < count and is_adjacent(end_s, rr_s, i + 1):
            both = (rr_s[i] + rr_s[i + 1]) / usual_s
            ectopic = (rr_s[i + 1] - rr_s[i]) / usual_s > leeway
            if abs(both - 1) < _SUM_TOLERANCE or (ectopic and abs(both - 2) < leeway):
                span_s, used = rr_s[i] + rr_s[i + 1], 2
        i += used
        beats = round(span_s / usual_s)
        fits = 1 <= beats <= 3 and abs(span_s / usual_s - beats) < leeway
        if fits and span_s >= beats * SHORTEST_RR_S:
            for left in range(beats - 1, -1, -1):
                new_end_s[kept] = end_s[i - 1] - left * span_s / beats
                new_rr_s[kept] = span_s / beats
                kept += 1
    return new_end_s[:kept], new_rr_s[:kept]


@compiled
def line_bpm(end_s: Floats, rr_s: Floats, at_s: float) -> float:
    """The rate at this time by a least-squares line through the intervals."""
    if not len(rr_s):
        return math.nan
    mean_s = mean_rr_s = spread = covariance = 0.0
    for i in range(len(rr_s)):
        mean_s += (end_s[i] - at_s) / len(rr_s)
        mean_rr_s += rr_s[i] / len(rr_s)
    for i in range(len(rr_s)):
        offset_s = end_s[i] - at_s - mean_s
        spread += offset_s**2
        covariance += offset_s * (rr_s[i] - mean_rr_s)
    # The added spread keeps a few seconds of beats from setting a steep slope.
    return 60 / (mean_rr_s - covariance / (spread + 10) * (mean_s - mean_rr_s / 2))
