"""The live heart rate: deaf to ectopic and false beats, but not to a real fast run."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cpsjt.arrays import Floats
from cpsjt.signals.beats import one_lead
from cpsjt.signals.compiled import compiled
from cpsjt.signals.heartbeats import HeartbeatTracker
from cpsjt.signals.rr_correction import (
    PAIRS,
    correct_rr,
    is_possible_rr,
    line_bpm,
    median_of,
    typical_rr,
)
from cpsjt.signals.series import NOTHING, Intervals, Track

_WINDOW_S = 10.0
_FEWEST_INTERVALS = 3
_LEAST_BEATS_S = 2.5
_MOST_DROPPED_S = 1.5
"""If correction drops more than this of the newest intervals, the rest are old news."""
_LEAD_S = 0.5
"""About half the age of the newest beat, so a rise is read neither late nor early."""
_MOST_CORRECTION_BPM = 1.5
_SPOILT_SHARE = 0.02
_LOST_FRAME_S = 1.0
"""A run of intervals may have a hole this long in it."""
_STALE_S = 3.0


class Run(NamedTuple):
    """The last few raw intervals of one source. Correction could hide what they show."""

    start_s: float
    slowest_bpm: float
    fastest_bpm: float


class RateMeter:
    """Follows one source of intervals."""

    def __init__(self) -> None:
        self._end_s = self._rr_s = NOTHING

    def add(self, intervals: Intervals) -> float:
        """Take new intervals; return the rate (bpm) at the last, or NaN if too few are known."""
        possible = is_possible_rr(intervals.rr_s)
        if not possible.any():
            return math.nan
        old = self._end_s.searchsorted(intervals.end_s[-1] - _WINDOW_S)
        self._end_s = np.concatenate([self._end_s[old:], intervals.end_s[possible]])
        self._rr_s = np.concatenate([self._rr_s[old:], intervals.rr_s[possible]])
        return float(live_bpm(self._end_s, self._rr_s, self._end_s[-1:])[0])

    def last_run(self, count: int) -> Run | None:
        """The last `count` intervals, unless there is a long hole among them."""
        rr_s = self._rr_s[-count:].tolist()
        if len(rr_s) < count:
            return None
        start_s = float(self._end_s[-count]) - rr_s[0]
        if self._end_s[-1] - start_s > sum(rr_s) + _LOST_FRAME_S:
            return None
        return Run(start_s, 60 / max(rr_s), 60 / min(rr_s))


class HeartRateMonitor:
    """The live heart rate from one ECG lead, as a test would show it.

    Args:
        sampling_rate_hz: From 100 to 4096.

    Example:
        monitor = HeartRateMonitor(130)
        for frame_uv in frames:
            print(monitor.push(frame_uv))  # None, None, …, 71.8, 72.1
    """

    def __init__(self, sampling_rate_hz: float) -> None:
        self._rate_hz = sampling_rate_hz
        self._tracker = HeartbeatTracker(sampling_rate_hz)
        self._meter = RateMeter()
        self._samples = 0
        self._bpm = math.nan
        self._measured_s = -math.inf

    def push(self, ecg_uv: ArrayLike) -> float | None:
        """Take the next samples, at any gain and with NaN for missing ones.

        Returns:
            The rate in beats a minute, or None if none was measured in the last 3 s.
        """
        ecg = one_lead(ecg_uv)
        times_s = (self._samples + np.arange(len(ecg))) / self._rate_hz
        self._samples += len(ecg)
        intervals = self._tracker.push(Track(self._rate_hz, times_s, ecg)).intervals()
        if math.isfinite(bpm := self._meter.add(intervals)):
            self._bpm = bpm
            self._measured_s = float(intervals.end_s[-1])
        fresh = self._samples / self._rate_hz - self._measured_s <= _STALE_S
        return self._bpm if fresh else None


@compiled
def live_bpm(end_s: Floats, rr_s: Floats, at_s: Floats) -> Floats:
    """The rate as it was known at each of these times, from the intervals that had ended."""
    bpm = np.empty(len(at_s))
    for i, now_s in enumerate(at_s):
        first = np.searchsorted(end_s, now_s - _WINDOW_S)
        stop = np.searchsorted(end_s, now_s, side="right")
        bpm[i] = _latest_bpm(end_s[first:stop], rr_s[first:stop])
    return bpm


@compiled
def _latest_bpm(raw_end_s: Floats, raw_rr_s: Floats) -> float:
    """The robust median, moved a little towards the trend line to cancel its lag."""
    end_s, rr_s = correct_rr(raw_end_s, raw_rr_s)
    if len(rr_s) < _FEWEST_INTERVALS or rr_s.sum() < _LEAST_BEATS_S:
        return math.nan
    if raw_end_s[-1] - end_s[-1] > _MOST_DROPPED_S:
        return math.nan
    median_bpm = 60 / typical_rr(rr_s, len(rr_s), np.empty(PAIRS))
    # False beats that slip through correction spoil twice as many pairs as intervals.
    plain_bpm = 60 / median_of(rr_s[-PAIRS - 1 :].copy())
    if plain_bpm < (1 - _SPOILT_SHARE) * median_bpm:
        median_bpm = plain_bpm
    correction_bpm = line_bpm(end_s, rr_s, end_s[-1] + _LEAD_S) - median_bpm
    return median_bpm + min(max(correction_bpm, -_MOST_CORRECTION_BPM), _MOST_CORRECTION_BPM)
