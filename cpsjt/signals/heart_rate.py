"""The live heart rate: deaf to ectopic and false beats, but not to a real fast run."""

import math

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import compiled
from cpsjt.signals.rr_correction import LONGEST_RR_S, PAIRS, correct_rr, line_bpm, typical_rr
from cpsjt.signals.series import NOTHING, Intervals

_WINDOW_S = 10.0
_FEWEST_INTERVALS = 3
_LEAST_BEATS_S = 2.5
_LEAD_S = 0.5
"""About half the age of the newest beat, so a rise is read neither late nor early."""
_MOST_CORRECTION_BPM = 1.5
_STEADY_SHARE = 0.15
_LOST_FRAME_S = 1.0
"""A fast run may have a hole this long in it."""


class RateMeter:
    """Follows one source of intervals."""

    def __init__(self) -> None:
        self.bpm = math.nan
        self.time_s = -math.inf
        """When the last beat behind `bpm` happened."""
        self._end_s = self._rr_s = NOTHING

    def add(self, intervals: Intervals) -> bool:
        """Whether these gave a new rate."""
        possible = intervals.rr_s <= LONGEST_RR_S
        if not possible.any():
            return False
        old = self._end_s.searchsorted(intervals.end_s[-1] - _WINDOW_S)
        self._end_s = np.concatenate([self._end_s[old:], intervals.end_s[possible]])
        self._rr_s = np.concatenate([self._rr_s[old:], intervals.rr_s[possible]])
        bpm = _live_bpm(self._end_s, self._rr_s)
        if math.isfinite(bpm):
            self.bpm, self.time_s = bpm, float(self._end_s[-1])
        return math.isfinite(bpm)

    def accept(self, bpm: float, time_s: float) -> None:
        """Take the word of a source that gives no intervals."""
        self.bpm, self.time_s = bpm, time_s

    def is_running_at(self, bpm: float, count: int) -> bool:
        """Whether the last `count` raw intervals are all this fast. Repair could hide them."""
        if len(self._rr_s) < count or self._rr_s[-count:].max() > 60 / bpm:
            return False
        return bool(self._end_s[-1] - self._end_s[-count] < count * 60 / bpm + _LOST_FRAME_S)

    def is_steady(self, count: int) -> bool:
        """Whether the last `count` raw intervals are as even as a real fast rhythm's."""
        return bool(np.ptp(self._rr_s[-count:]) < _STEADY_SHARE * self._rr_s[-1])


@compiled
def _live_bpm(end_s: Floats, rr_s: Floats) -> float:
    """The robust median, moved a little towards the trend line to cancel its lag."""
    end_s, rr_s = correct_rr(end_s, rr_s)
    if len(rr_s) < _FEWEST_INTERVALS or rr_s.sum() < _LEAST_BEATS_S:
        return math.nan
    median_bpm = 60 / typical_rr(rr_s, len(rr_s), np.empty(PAIRS))
    correction_bpm = line_bpm(end_s, rr_s, end_s[-1] + _LEAD_S) - median_bpm
    return median_bpm + min(max(correction_bpm, -_MOST_CORRECTION_BPM), _MOST_CORRECTION_BPM)
