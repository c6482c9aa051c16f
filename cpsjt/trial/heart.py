"""All that the two sources say about the heart during a test, believed or not."""

import math
from collections import deque
from typing import NamedTuple

from cpsjt.signals.heart_rate import RateMeter
from cpsjt.signals.heartbeats import Heartbeats
from cpsjt.signals.rr_correction import LONGEST_RR_S
from cpsjt.signals.series import Intervals
from cpsjt.signals.tracking.state import Finding
from cpsjt.straps.decoder import TimedRate
from cpsjt.trial.course import RateCourse, Reading
from cpsjt.trial.fusion import HeartRateFusion, RateSource

_RECENT_INTERVALS = 80
_NEW_HIGH_BPM = 1.0
_SECONDED_WITHIN_SHARE = 0.015


class Span(NamedTuple):
    start_s: float
    end_s: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s


class SourceRecord:
    """What one source has said lately."""

    def __init__(self) -> None:
        self.meter = RateMeter()
        self.rates = RateCourse()
        self.last_pause: Span | None = None
        self._intervals: deque[Span] = deque(maxlen=_RECENT_INTERVALS)

    @property
    def last_beat_s(self) -> float:
        return self._intervals[-1].end_s if self._intervals else -math.inf

    def add_intervals(self, intervals: Intervals) -> Reading | None:
        """Returns the new rate, if these gave one."""
        for end_s, rr_s in zip(intervals.end_s.tolist(), intervals.rr_s.tolist(), strict=True):
            if rr_s > LONGEST_RR_S:
                self.last_pause = Span(end_s - rr_s, end_s)
            else:
                self._intervals.append(Span(end_s - rr_s, end_s))
        bpm = self.meter.add(intervals)
        return None if math.isnan(bpm) else Reading(self.last_beat_s, bpm)

    def beating_s(self, span: Span) -> float:
        """For how much of this span the source saw the heart beat."""
        return sum(
            max(min(interval.end_s, span.end_s) - max(interval.start_s, span.start_s), 0)
            for interval in self._intervals
        )


class Heart:
    """Both sources' records, and their fusion. The stop rules read it."""

    def __init__(self) -> None:
        self.fusion = HeartRateFusion()
        self.ecg = SourceRecord()
        self.strap = SourceRecord()
        self.last_seen: Span | None = None
        """The ECG's last interval between two beats that were seen one by one."""
        self.last_traced_s = -math.inf
        self.fast_waves: Span | None = None
        """The last stretch of ECG that showed them without a break."""
        self.last_confirmed: Reading | None = None
        """The last rate that the ECG confirmed, or the strap's last new high since."""

    def add_ecg_intervals(self, heartbeats: Heartbeats) -> None:
        clean = False
        for start_s, end_s, finding in zip(*(c.tolist() for c in heartbeats), strict=True):
            span = Span(start_s, end_s)
            match finding:
                case Finding.CLEAN | Finding.NOISY:
                    clean = finding == Finding.CLEAN
                    self.last_seen = span
                case Finding.TRACED:
                    clean = False
                    self.last_traced_s = end_s
                case Finding.PAUSE:
                    self.ecg.last_pause = span
                case Finding.NO_HEART:
                    self.fusion.add_no_heart(end_s)
                case Finding.FAST_WAVES:
                    self._extend_fast_waves(span)
                case Finding.HINT:
                    self._confirm_strap_rate(span.length_s)
        if reading := self.ecg.add_intervals(heartbeats.intervals()):
            self.ecg.rates.add(reading)
            self.fusion.add_ecg(reading, clean=clean)
            self._confirm_strap_rate(60 / reading.bpm)
            self._note_confirmed_rate()

    def add_strap_rate(self, rate: TimedRate, cadence_spm: float | None) -> None:
        reading: Reading | None = Reading(rate.time_s, rate.bpm)
        self.strap.rates.add(Reading(rate.time_s, rate.bpm))
        if rate.intervals:
            reading = self.strap.add_intervals(Intervals.from_pairs(rate.intervals))
        if reading and not rate.doubtful:
            self.fusion.add_strap(reading, cadence_spm)
            self._note_confirmed_rate()

    def begin_jogging(self, now_s: float) -> None:
        """What the heart did while seated says nothing about this bout."""
        self.fusion.course.forget_peak(now_s)
        self.ecg.last_pause = self.strap.last_pause = None
        if self.fusion.rate:
            self.last_confirmed = Reading(now_s, self.fusion.rate.bpm)

    def _extend_fast_waves(self, span: Span) -> None:
        if self.fast_waves and span.start_s < self.fast_waves.end_s:
            span = Span(self.fast_waves.start_s, span.end_s)
        self.fast_waves = span

    def _confirm_strap_rate(self, rr_s: float) -> None:
        """An invented rate would not keep time with the ECG, even with every other beat of it."""
        rate = self.fusion.rate
        if rate is None:
            return
        beats = rate.bpm * rr_s / 60
        if min(abs(beats - 1), abs(beats / 2 - 1)) < _SECONDED_WITHIN_SHARE:
            self.last_confirmed = Reading(rate.time_s, rate.bpm)

    def _note_confirmed_rate(self) -> None:
        rate = self.fusion.rate
        if rate is None:
            return
        risen = self.last_confirmed is None or rate.bpm >= self.last_confirmed.bpm + _NEW_HIGH_BPM
        if risen or RateSource.ECG in self.fusion.believed:
            self.last_confirmed = Reading(rate.time_s, rate.bpm)
