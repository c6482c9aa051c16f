"""The recent course of a heart rate."""

import math
from collections import deque
from typing import NamedTuple

_MEMORY_S = 40.0
_HELD_S = 10.0


class Reading(NamedTuple):
    time_s: float
    """When the last beat behind it happened."""
    bpm: float


class RateCourse:
    def __init__(self) -> None:
        self._readings: deque[Reading] = deque()
        self.held_peak_bpm = 0.0
        """The highest rate that was held for 10 s, since `forget_peak`."""
        self._peak_from_s = -math.inf

    @property
    def latest(self) -> Reading | None:
        return self._readings[-1] if self._readings else None

    def add(self, reading: Reading) -> None:
        if self._readings and reading.time_s <= self._readings[-1].time_s:
            reading = Reading(self._readings.pop().time_s, reading.bpm)
        self._readings.append(reading)
        while self._readings[0].time_s < reading.time_s - _MEMORY_S:
            self._readings.popleft()
        if reading.bpm > self.held_peak_bpm and reading.time_s >= self._peak_from_s + _HELD_S:
            self.held_peak_bpm = max(self.held_peak_bpm, min(self.last(_HELD_S)))

    def forget_peak(self, now_s: float) -> None:
        self.held_peak_bpm = 0.0
        self._peak_from_s = now_s

    def before(self, time_s: float) -> Reading | None:
        """The last reading at or before this time."""
        for reading in reversed(self._readings):
            if reading.time_s <= time_s:
                return reading
        return None

    def last(self, span_s: float) -> list[float]:
        """The rates (bpm) that cover the last `span_s`, newest first, or as many as there are."""
        rates_bpm = []
        for reading in reversed(self._readings):
            rates_bpm.append(reading.bpm)
            if reading.time_s <= self._readings[-1].time_s - span_s:
                break
        return rates_bpm
