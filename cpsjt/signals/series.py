"""Timed signals, as straps and files both deliver them. Times are seconds on one clock."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cpsjt.arrays import Flags, Floats
from cpsjt.signals.compiled import compiled


class Track(NamedTuple):
    """ECG samples in any unit, or n × 3 accelerations in g."""

    rate_hz: float
    times_s: Floats
    values: Floats

    @classmethod
    def from_frames(
        cls, rate_hz: float, frames: Sequence[tuple[object, float, float, NDArray[Any]]]
    ) -> Self:
        """Join frames of (anything, last sample's time, sample period, values)."""
        _, ends_s, periods_s, values = zip(*frames, strict=True)
        counts = np.array([len(part) for part in values])
        times_s = _sample_times(np.array(ends_s), np.array(periods_s), counts)
        return cls(rate_hz, times_s, np.concatenate(values, dtype=np.float64))


class Intervals(NamedTuple):
    """Beat-to-beat intervals, each with the time that it ended. There may be holes between."""

    end_s: Floats
    rr_s: Floats

    @classmethod
    def from_pairs(cls, pairs: Sequence[tuple[float, float]]) -> Self:
        return cls(*_two_columns(pairs))

    def where(self, kept: Flags) -> "Intervals":
        return Intervals(self.end_s[kept], self.rr_s[kept])


class Rates(NamedTuple):
    """A device's own heart rate, about once a second."""

    time_s: Floats
    bpm: Floats

    @classmethod
    def from_pairs(cls, pairs: Sequence[tuple[float, float]]) -> Self:
        return cls(*_two_columns(pairs))

    def where(self, kept: Flags) -> "Rates":
        return Rates(self.time_s[kept], self.bpm[kept])


NOTHING: Floats = np.empty(0)


class Signals(NamedTuple):
    """All that was recorded of one person. Any part may be missing."""

    ecg: Track | None = None
    acc: Track | None = None
    intervals: Intervals = Intervals(NOTHING, NOTHING)
    """The device's own beat detection."""
    rates: Rates = Rates(NOTHING, NOTHING)

    @property
    def start_s(self) -> float:
        """When the first sign of the heart begins."""
        first_beat_s = self.intervals.end_s[:1] - self.intervals.rr_s[:1]
        times_s = [first_beat_s, self.rates.time_s, self.ecg.times_s if self.ecg else NOTHING]
        return min((float(each[0]) for each in times_s if len(each)), default=0.0)

    @property
    def end_s(self) -> float:
        times_s = [
            self.intervals.end_s,
            self.rates.time_s,
            self.ecg.times_s if self.ecg else NOTHING,
        ]
        return max((float(each[-1]) for each in times_s if len(each)), default=0.0)

    def shifted(self, by_s: float) -> "Signals":
        if not by_s:
            return self
        ecg, acc, intervals, rates = self
        return Signals(
            ecg and ecg._replace(times_s=ecg.times_s + by_s),
            acc and acc._replace(times_s=acc.times_s + by_s),
            intervals._replace(end_s=intervals.end_s + by_s),
            rates._replace(time_s=rates.time_s + by_s),
        )


def _two_columns(pairs: Sequence[tuple[float, float]]) -> Floats:
    return np.array(pairs, dtype=np.float64).reshape(-1, 2).T.copy()


@compiled
def _sample_times(ends_s: Floats, periods_s: Floats, counts: NDArray[np.int64]) -> Floats:
    times_s = np.empty(counts.sum())
    at = 0
    for frame in range(len(counts)):
        for before_end in range(counts[frame] - 1, -1, -1):
            times_s[at] = ends_s[frame] - before_end * periods_s[frame]
            at += 1
    return times_s
