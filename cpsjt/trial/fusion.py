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
_TOGETHER_S = 2.5
"""Long enough to outlast one lost packet."""
_JITTER_S = 0.1


class RateSource(StrEnum):
    ECG = "ecg"
    STRAP = "strap"


class HeartRate(NamedTuple):
    bpm: float
    time_s: float
    source: RateSource


class _Stay:
    """Whether a source has stayed at or past the limit for long enough."""

    def __init__(self, protocol: Protocol, limit_bpm: float) -> None:
        self.proven = False
        self._protocol, self._limit_bpm = protocol, limit_bpm
        self._since_s: float | None = None
        self._heard_s = -math.inf

    def add(self, bpm: float, time_s: float) -> None:
        if bpm < self._limit_bpm:
            self._since_s = None
        elif self._since_s is None or time_s - self._heard_s >= self._protocol.signal.stale_s:
            self._since_s = time_s
        self._heard_s = time_s
        needed_s = self._protocol.limit.strap_rate_holds_s - _JITTER_S
        self.proven = self._since_s is not None and time_s - self._since_s >= needed_s


class Pulse:
    def __init__(self, protocol: Protocol, stop_hr_bpm: float) -> None:
        self.rate: HeartRate | None = None
        """The last trustworthy rate, however old."""
        self.at_limit = False
        self._run_beats, self._stop_hr_bpm = protocol.limit.fast_run_beats, stop_hr_bpm
        self._meters = {source: RateMeter() for source in RateSource}
        self._stays = {source: _Stay(protocol, stop_hr_bpm) for source in RateSource}

    def take_ours(self, intervals: Intervals) -> None:
        meter = self._meters[RateSource.ECG]
        if meter.add(intervals):
            self._stays[RateSource.ECG].add(meter.bpm, meter.time_s)
        self._decide()

    def take_straps(self, rate: TimedRate) -> None:
        meter, stay = self._meters[RateSource.STRAP], self._stays[RateSource.STRAP]
        stay.add(rate.bpm, rate.time_s)
        if rate.intervals:
            meter.add(Intervals.from_pairs(rate.intervals))
        elif not rate.doubtful:
            meter.accept(rate.bpm, rate.time_s)
        self._decide()
        self.at_limit |= stay.proven

    def _decide(self) -> None:
        rates = [HeartRate(m.bpm, m.time_s, source) for source, m in self._meters.items()]
        newest_s = max(rate.time_s for rate in rates)
        current = [rate for rate in rates if rate.time_s + _CURRENT_S + 60 / rate.bpm > newest_s]
        if not current:
            self.at_limit = False
            return
        ours, straps = rates
        together = abs(ours.time_s - straps.time_s) < _TOGETHER_S
        if together and abs(ours.bpm / straps.bpm - 1) < _AGREE_SHARE:
            self.rate = current[0]._replace(bpm=(ours.bpm + straps.bpm) / 2)
        else:
            last_bpm = (self.rate or current[0]).bpm
            self.rate = min(current, key=lambda rate: abs(rate.bpm - last_bpm))
        self.at_limit = (
            self.rate.bpm >= self._stop_hr_bpm
            or any(self._stays[rate.source].proven for rate in current)
            or self._is_racing([self._meters[rate.source] for rate in current])
        )

    def _is_racing(self, meters: list[RateMeter]) -> bool:
        """Whether raw intervals show a run past the limit, which repair would hide."""
        racing = [m for m in meters if m.is_running_at(self._stop_hr_bpm, self._run_beats)]
        if len(racing) == len(meters):
            return True
        # Against the other source's word, a run must be steady, and the ECG's last beat as fast.
        steady = any(meter.is_steady(self._run_beats) for meter in racing)
        return steady and self._meters[RateSource.ECG].is_running_at(self._stop_hr_bpm, 1)
