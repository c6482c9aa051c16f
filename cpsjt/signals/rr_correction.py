"""Undoes what false, missed and ectopic beats do to intervals, and fits a line to the rest."""

import math

import numpy as np

from cpsjt.arrays import Flags, Floats
from cpsjt.signals.compiled import compiled

PAIRS = 8
_STEADIER_PAIRS = 20
SHORTEST_RR_S = 0.23
LONGEST_RR_S = 2.3
"""The range of a believable heart: 260 to 26 bpm."""
_ADJACENT_WITHIN_S = 0.05
_SUM_TOLERANCE = 0.15
_EVEN_SHARE = 0.05
_MOST_DIVIDED = 2
_SLOPE_STEPS = 4
_SLOPE_STEP_PER_S = 0.2
_OUTLIER = 0.2
_OUTLIER_PER_S = 0.28
"""A fast heart varies less, so a smaller departure is already suspect."""


def is_possible_rr(rr_s: Floats) -> Flags:
    """A longer interval is a pause, or a hole in the detection, and gives no rate."""
    return (rr_s > 0) & (rr_s <= LONGEST_RR_S)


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
    count = min(len(scratch), len(rr_s) - 1)
    first = _first_pair(rr_s, around, len(scratch))
    if not count:
        return float(rr_s[first])
    for i in range(count):
        scratch[i] = (rr_s[first + i] + rr_s[first + i + 1]) / 2
    return median_of(scratch[:count])


@compiled
def median_of(few: Floats) -> float:
    """Sorts them in place. For so few values, numpy's median is slow to compile and to run."""
    for i in range(1, len(few)):
        value = few[i]
        at = i
        while at and few[at - 1] > value:
            few[at] = few[at - 1]
            at -= 1
        few[at] = value
    return float(few[(len(few) - 1) // 2] + few[len(few) // 2]) / 2


@compiled
def _is_even(rr_s: Floats, i: int) -> bool:
    """Whether all that the medians would see is so near this interval that it must pass."""
    first = _first_pair(rr_s, i, _STEADIER_PAIRS)
    even = True
    for other_s in rr_s[first : first + _STEADIER_PAIRS + 1]:
        even &= abs(other_s - rr_s[i]) < _EVEN_SHARE * rr_s[i]
    return even


@compiled
def _is_on_slope(rr_s: Floats, i: int) -> bool:
    """Whether the rate came here in small steps, as it does when someone starts to move."""
    smooth = i >= _SLOPE_STEPS
    for j in range(max(i - _SLOPE_STEPS, 0), i):
        smooth &= abs(rr_s[j + 1] - rr_s[j]) < _SLOPE_STEP_PER_S * rr_s[j] ** 2
    return smooth


@compiled
def correct_rr(end_s: Floats, rr_s: Floats) -> tuple[Floats, Floats]:
    """Join split intervals, divide doubled ones, even out ectopic pairs and drop the rest.

    The reference is the median around each interval, so a real change of rate that lasts five
    beats is kept. Short of such a change a longer median is used, which one false beat among
    ectopic ones cannot move.
    """
    count = len(rr_s)
    new_end_s = np.empty(3 * count)
    new_rr_s = np.empty(3 * count)
    few = np.empty(PAIRS)
    many = np.empty(_STEADIER_PAIRS)
    kept = divided = i = 0
    while i < count:
        usual_s = steadier_s = rr_s[i]
        if not (_is_even(rr_s, i) or _is_on_slope(rr_s, i)):
            usual_s = typical_rr(rr_s, i, few)
            steadier_s = typical_rr(rr_s, i, many)
        leeway = min(_OUTLIER, _OUTLIER_PER_S * steadier_s)
        if abs(usual_s / steadier_s - 1) < leeway:
            usual_s = steadier_s
        first = i
        span_s = rr_s[i]
        i += 1
        if i < count and is_adjacent(end_s, rr_s, i):
            both = (span_s + rr_s[i]) / usual_s
            ectopic = (rr_s[i] - span_s) / usual_s > leeway
            if abs(both - 1) < _SUM_TOLERANCE or (ectopic and abs(both - 2) < leeway):
                span_s += rr_s[i]
                i += 1
        beats = round(span_s / usual_s)
        fits = 1 <= beats <= 3 and abs(span_s / usual_s - beats) < leeway
        # Beat after beat "missed" is a heart that has slowed, not a fault to correct.
        divided = divided + 1 if beats > i - first else 0
        if divided and not (first and is_adjacent(end_s, rr_s, first)):
            continue
        if fits and divided <= _MOST_DIVIDED and span_s >= beats * SHORTEST_RR_S:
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
