"""What the strap says about the person right now."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.log import Entry
from cpsjt.signals.gait import Gait, GaitTracker
from cpsjt.signals.heart_rate import RateMeter
from cpsjt.signals.heartbeats import HeartbeatTracker
from cpsjt.signals.series import NOTHING, Intervals, Track
from cpsjt.straps.codec import Stream
from cpsjt.straps.decoder import Decoder, TimedRate
from cpsjt.straps.timing import TimedFrame
from cpsjt.trial.protocol import Protocol

_PREFER_ECG_S = 1.2
"""Our beats are confirmed later than the strap's, so they may be this much older."""
_RECENT_S = 6.0


class RateSource(StrEnum):
    ECG = "ecg"
    STRAP = "strap"


class HeartRate(NamedTuple):
    bpm: float
    time_s: float
    source: RateSource
    fast_run: bool
    """The last few raw intervals were all at or past the limit."""


class RecentEcg(NamedTuple):
    times_s: Floats = NOTHING
    values_uv: Floats = NOTHING
    beats_s: Floats = NOTHING


class Vitals:
    def __init__(self, protocol: Protocol, stop_hr_bpm: float) -> None:
        self.decoder = Decoder()
        self.heart_rate: HeartRate | None = None
        """The last trustworthy rate, however old."""
        self.strap_at_limit_s = 0.0
        """How long the strap's own rate has stayed at or past the limit."""
        self.gait: Gait | None = None
        self.recent_ecg = RecentEcg()
        self._protocol, self._stop_hr_bpm = protocol, stop_hr_bpm
        self._heartbeats: HeartbeatTracker | None = None
        self._steps: GaitTracker | None = None
        self._meters = {source: RateMeter() for source in RateSource}
        self._strap_rate = TimedRate(-math.inf, 0.0, [])

    @property
    def expects_acceleration(self) -> bool:
        strap = self.decoder.strap
        return self._steps is not None or bool(strap and Stream.ACC in strap.streams.rates_hz)

    def take(self, entry: Entry) -> None:
        reading = self.decoder.decode(entry)
        if isinstance(reading, TimedRate):
            self._take_rate(reading)
        elif reading is not None:
            self._take_frame(reading)

    def _take_frame(self, frame: TimedFrame) -> None:
        track = Track.from_frames(self.decoder.rate_hz(frame.stream), [frame])
        if frame.stream is Stream.ACC:
            self._steps = self._steps or GaitTracker(track.rate_hz)
            self._steps.push(track)
            self.gait = self._steps.at(frame.end_s, self._protocol.pace.window_s) or self.gait
            return
        self._heartbeats = self._heartbeats or HeartbeatTracker(track.rate_hz)
        steps_s = self._steps.steps_s if self._steps else NOTHING
        beats_s, intervals = self._heartbeats.push(track, steps_s)
        self._meters[RateSource.ECG].add(intervals)
        self._choose_rate()
        times_s, values_uv, old_beats_s = self.recent_ecg
        first = times_s.searchsorted(frame.end_s - _RECENT_S)
        self.recent_ecg = RecentEcg(
            np.concatenate([times_s[first:], track.times_s]),
            np.concatenate([values_uv[first:], track.values]),
            np.concatenate([old_beats_s[-30:], beats_s]),
        )

    def _take_rate(self, rate: TimedRate) -> None:
        last, self._strap_rate = self._strap_rate, rate
        since_s = rate.time_s - last.time_s
        held = (
            min(last.bpm, rate.bpm) >= self._stop_hr_bpm and since_s < self._protocol.signal.stale_s
        )
        self.strap_at_limit_s = self.strap_at_limit_s + since_s if held else 0.0
        meter = self._meters[RateSource.STRAP]
        if rate.intervals:
            meter.add(Intervals.from_pairs(rate.intervals))
        else:
            meter.bpm, meter.time_s = rate.bpm, rate.time_s
        self._choose_rate()

    def _choose_rate(self) -> None:
        ecg, strap = self._meters[RateSource.ECG], self._meters[RateSource.STRAP]
        source = (
            RateSource.ECG
            if ecg.time_s + _PREFER_ECG_S + 60 / ecg.bpm > strap.time_s
            else RateSource.STRAP
        )
        meter = self._meters[source]
        if math.isfinite(meter.bpm):
            fast_run = meter.is_running_at(self._stop_hr_bpm, self._protocol.limit.fast_run_beats)
            self.heart_rate = HeartRate(meter.bpm, meter.time_s, source, fast_run)
