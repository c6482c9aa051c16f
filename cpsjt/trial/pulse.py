"""One live heart rate from two sources: our beats in the ECG, and the strap's own.

While they agree, their mean is used. Where they do not, one has usually jumped, by counting
footfalls or by missing every other beat, so the one that continues the last rate is used. The
other is still heard: a source that stays at the limit stops the test by itself.
"""

import math
from enum import StrEnum
from typing import NamedTuple

from cpsjt.signals.heart_rate import RateMeter
from cpsjt.signals.series import Intervals
from cpsjt.straps.decoder import TimedRate
from cpsjt.trial.protocol import Protocol

_AGREE_SHARE = 0.02
_CURRENT_S = 1.2
"""A source is current while its last beat is no more than this and one beat behind the other's."""


class RateSource(StrEnum):
    ECG = "ecg"
    STRAP = "strap"


class HeartRate(NamedTuple):
    bpm: float
    time_s: float
    source: RateSource


class _Stay:
    """How long a source has stayed at or past the limit."""

    def __init__(self, limit_bpm: float, stale_s: float) -> None:
        self.length_s = -math.inf
        self._limit_bpm, self._stale_s, self._time_s = limit_bpm, stale_s, -math.inf

    def add(self, bpm: float, time_s: float) -> None:
        since_s, self._time_s = time_s - self._time_s, time_s
        if bpm >= self._limit_bpm:
            self.length_s = max(self.length_s + since_s, 0) if since_s < self._stale_s else 0.0
        else:
            self.length_s = -math.inf


class Pulse:
    def __init__(self, protocol: Protocol, stop_hr_bpm: float) -> None:
        self.rate: HeartRate | None = None
        """The last trustworthy rate, however old."""
        self.at_limit = False
        self._rules, self._stop_hr_bpm = protocol.limit, stop_hr_bpm
        self._meters = {source: RateMeter() for source in RateSource}
        self._stays = {source: _Stay(stop_hr_bpm, protocol.signal.stale_s) for source in RateSource}

    def take_ours(self, intervals: Intervals) -> None:
        meter = self._meters[RateSource.ECG]
        if meter.add(intervals):
            self._stays[RateSource.ECG].add(meter.bpm, meter.time_s)
        self._decide()

    def take_straps(self, rate: TimedRate) -> None:
        meter = self._meters[RateSource.STRAP]
        if rate.intervals:
            meter.add(Intervals.from_pairs(rate.intervals))
        else:
            meter.bpm, meter.time_s = rate.bpm, rate.time_s
        self._stays[RateSource.STRAP].add(rate.bpm, rate.time_s)
        self._decide()

    def _decide(self) -> None:
        newest_s = max(meter.time_s for meter in self._meters.values())
        current = [
            HeartRate(meter.bpm, meter.time_s, source)
            for source, meter in self._meters.items()
            if meter.time_s + _CURRENT_S + 60 / meter.bpm > newest_s
        ]
        if not current:
            return
        first, last = current[0], current[-1]
        if abs(first.bpm / last.bpm - 1) < _AGREE_SHARE:
            rate = first._replace(bpm=(first.bpm + last.bpm) / 2)
        else:
            rate = min(current, key=lambda each: abs(each.bpm - (self.rate or first).bpm))
        self.rate = rate
        self.at_limit = rate.bpm >= self._stop_hr_bpm or any(
            self._proves_limit(each.source, in_use=each.source is rate.source) for each in current
        )

    def _proves_limit(self, source: RateSource, *, in_use: bool) -> bool:
        meter, count = self._meters[source], self._rules.fast_run_beats
        if self._stays[source].length_s >= self._rules.strap_rate_holds_s - 0.1:
            return True
        if not meter.is_running_at(self._stop_hr_bpm, count):
            return False
        # Against the rate in use, a run must be steady, and the ECG's last beat as fast.
        in_the_ecg = self._meters[RateSource.ECG].is_running_at(self._stop_hr_bpm, 1)
        return in_use or (in_the_ecg and meter.is_steady(count))
