"""From timed ECG to the beat-to-beat intervals that a heart rate may rest on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpsjt.arrays import Flags, Floats
from cpsjt.signals.beats import BeatDetector, resampler_for
from cpsjt.signals.qrs.state import RATE_HZ
from cpsjt.signals.qrs.weights import FITTED, Weights
from cpsjt.signals.series import NOTHING, Intervals, Track
from cpsjt.signals.timeline import Timeline
from cpsjt.signals.tracking.follow import BEATS_KNOWN_AFTER, follow
from cpsjt.signals.tracking.state import MEMORY, Finding, RecentSamples, new_state
from cpsjt.signals.tracking.template import FILTER_LENGTH, band_slope

_BLOCK_SAMPLES = 14_000
"""A long recording is taken in blocks, so that the working copies stay small."""
_SAME_BEAT_S = 0.01


class Heartbeats(NamedTuple):
    """Stretches of ECG, in the order that they were judged, and what each showed."""

    start_s: Floats = NOTHING
    end_s: Floats = NOTHING
    findings: NDArray[np.int64] = np.empty(0, np.int64)

    def intervals(self, worst: Finding = Finding.TRACED) -> Intervals:
        """The beat-to-beat intervals whose evidence is no worse than this."""
        kept = self.findings <= worst.value
        return Intervals(self.end_s[kept], (self.end_s - self.start_s)[kept])

    def where(self, kept: Flags) -> "Heartbeats":
        return Heartbeats(self.start_s[kept], self.end_s[kept], self.findings[kept])

    @property
    def beats_s(self) -> Floats:
        """The beats that were seen one by one."""
        seen = self.findings <= Finding.NOISY.value
        lone = self.findings == Finding.LONE_BEAT.value
        beats_s = np.sort(np.concatenate([self.start_s[seen], self.end_s[seen | lone]]))
        return beats_s[np.diff(beats_s, prepend=-np.inf) > _SAME_BEAT_S]


class HeartbeatTracker:
    """Follows one person's ECG through gaps and noise. Chunking changes nothing."""

    def __init__(self, rate_hz: float, weights: Weights = FITTED) -> None:
        self._timeline = Timeline(rate_hz)
        self._ecg_resampler = resampler_for(rate_hz)
        self._time_resampler = resampler_for(rate_hz)
        self._detector = BeatDetector(RATE_HZ, weights)
        self._state = new_state()
        before_start = np.full(MEMORY, np.nan)
        self._recent = RecentSamples(
            -MEMORY, before_start, before_start, before_start[FILTER_LENGTH // 2 :]
        )
        self._waiting = NOTHING
        self._waiting_trusted = np.empty(0, np.bool_)

    def push(self, ecg: Track, steps_s: Floats = NOTHING) -> Heartbeats:
        """Take the next samples, and the times of the last 10 s of steps if they are known."""
        if len(ecg.values) <= _BLOCK_SAMPLES:
            return self._push_block(ecg, steps_s)
        found = []
        for start in range(0, len(ecg.values), _BLOCK_SAMPLES):
            block = slice(start, start + _BLOCK_SAMPLES)
            part = Track(ecg.rate_hz, ecg.times_s[block], ecg.values[block])
            found.append(self._push_block(part, steps_s))
        return Heartbeats(*map(np.concatenate, zip(*found, strict=True)))

    def _push_block(self, ecg: Track, steps_s: Floats) -> Heartbeats:
        _, times_s, values = self._timeline.fill(ecg)
        if self._ecg_resampler and self._time_resampler:
            values = self._ecg_resampler.push(values)
            times_s = self._time_resampler.push(times_s)
        self._remember(times_s, values)
        new_beats_s, new_trusted = self._detector.push_judged(values)
        beats = np.concatenate([self._waiting, new_beats_s * RATE_HZ])
        trusted = np.concatenate([self._waiting_trusted, new_trusted])

        until = self._recent.origin + len(self._recent.raw) - BEATS_KNOWN_AFTER
        ready = beats.searchsorted(until)
        self._waiting = beats[ready:]
        self._waiting_trusted = trusted[ready:]
        found = follow(self._state, self._recent, beats[:ready], trusted[:ready], steps_s, until)
        return Heartbeats(found["start_s"], found["end_s"], found["finding"])

    def _remember(self, times_s: Floats, values: Floats) -> None:
        old = self._recent
        forgotten = len(old.raw) - MEMORY
        raw = np.concatenate([old.raw[forgotten:], values])
        self._recent = RecentSamples(
            old.origin + forgotten,
            np.concatenate([old.times_s[forgotten:], times_s]),
            raw,
            np.concatenate([old.slope[forgotten:], band_slope(raw[MEMORY - FILTER_LENGTH + 1 :])]),
        )
