"""Bridges timed samples, which may have gaps, and detectors, which count samples."""

import math

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.compiled import compiled
from cpsjt.signals.series import NOTHING, Track

_GAP_PERIODS = 2.5
_LONGEST_FILL_S = 3.0
"""By then a detector has forgotten the rhythm, so a longer gap needs no more filling."""
_MEMORY_S = 5.0


class Timeline:
    def __init__(self, rate_hz: float) -> None:
        self.rate_hz = rate_hz
        self.end_s = -math.inf
        """Time of the last sample."""
        self._times_s = self._gaps_so_far = NOTHING
        self._first_index = 0

    def extend(self, track: Track) -> Floats:
        """The track's values with NaN in each gap, less any sample that goes back in time."""
        keep = round(_MEMORY_S * self.rate_hz)
        self._first_index += max(len(self._times_s) - keep, 0)
        columns = track.values.reshape(len(track.values), math.prod(track.values.shape[1:]))
        self._times_s, self._gaps_so_far, filled = _fill(
            self._times_s[-keep:], self._gaps_so_far[-keep:], track.times_s, columns, self.rate_hz
        )
        if len(filled):
            self.end_s = float(self._times_s[-1])
        return filled.reshape(len(filled), *track.values.shape[1:])

    def fill(self, track: Track) -> Track:
        """As `extend`, with the time of every sample."""
        values = self.extend(track)
        return Track(self.rate_hz, self._times_s[len(self._times_s) - len(values) :], values)

    def locate(self, detector_times_s: Floats, margin_s: float) -> tuple[Floats, Floats]:
        """Real times of a detector's events, and which unbroken stretch each lies in.

        The stretch is NaN, and so equals no other, within `margin_s` of a gap.
        """
        indices = detector_times_s * self.rate_hz - self._first_index
        return _locate(self._times_s, self._gaps_so_far, indices, round(margin_s * self.rate_hz))


@compiled
def _fill(
    old_times_s: Floats, old_gaps: Floats, times_s: Floats, values: Floats, rate_hz: float
) -> tuple[Floats, Floats, Floats]:
    old = len(old_times_s)
    missing = np.full(len(times_s), -1)  # Stays -1 for a sample that is left out.
    last_s = old_times_s[-1] if old else -np.inf
    for i in range(len(times_s)):
        if times_s[i] > last_s and math.isfinite(values[i, 0] + values[i, -1]):
            periods = min(times_s[i] - last_s, _LONGEST_FILL_S) * rate_hz
            missing[i] = round(periods) - 1 if periods > _GAP_PERIODS and last_s > -np.inf else 0
            last_s = times_s[i]
    size = old + missing.sum() + len(missing)
    new_times_s = np.empty(size)
    gaps = np.empty(size)
    filled = np.empty((size - old, values.shape[1]))
    new_times_s[:old] = old_times_s
    gaps[:old] = old_gaps
    at = old
    gap_count = old_gaps[-1] if old else 0.0
    for i in range(len(times_s)):
        for left in range(missing[i], 0, -1):
            gap_count += 1
            new_times_s[at] = new_times_s[at - 1] + (times_s[i] - new_times_s[at - 1]) / (left + 1)
            gaps[at] = gap_count
            filled[at - old] = np.nan
            at += 1
        if missing[i] >= 0:
            new_times_s[at] = times_s[i]
            gaps[at] = gap_count
            for column in range(values.shape[1]):
                filled[at - old, column] = values[i, column]
            at += 1
    return new_times_s, gaps, filled


@compiled
def _locate(times_s: Floats, gaps: Floats, indices: Floats, margin: int) -> tuple[Floats, Floats]:
    located_s = np.empty(len(indices))
    stretches = np.empty(len(indices))
    for i, index in enumerate(indices):
        at = min(max(int(index), 0), len(times_s) - 2)
        located_s[i] = times_s[at] + (index - at) * (times_s[at + 1] - times_s[at])
        clear = gaps[max(at - margin, 0)] == gaps[min(at + 1 + margin, len(gaps) - 1)]
        stretches[i] = gaps[at] if clear else np.nan
    return located_s, stretches
