"""From timed ECG to the beat-to-beat intervals that can be trusted."""

import numpy as np

from cpsjt.arrays import Floats
from cpsjt.signals.beats import BeatDetector
from cpsjt.signals.footfall import FootfallGuard
from cpsjt.signals.rr_correction import LONGEST_RR_S
from cpsjt.signals.series import Intervals, Track
from cpsjt.signals.timeline import Timeline

_HALF_QRS_S = 0.06


class HeartbeatTracker:
    def __init__(self, rate_hz: float) -> None:
        self._timeline = Timeline(rate_hz)
        self._detector = BeatDetector(rate_hz)
        self._guard = FootfallGuard()
        self._last_beat_s = self._last_stretch = np.nan

    def push(self, ecg: Track, steps_s: Floats) -> tuple[Floats, Intervals]:
        """The new trusted beats, and their intervals. None spans a gap or a doubtful beat."""
        found_s, trusted = self._detector.push_judged(self._timeline.extend(ecg))
        beats_s, stretches = self._timeline.locate(found_s, _HALF_QRS_S)
        trusted &= ~self._guard.are_footfalls(beats_s, steps_s)
        stretches[~trusted] = np.nan
        all_beats_s = np.concatenate([[self._last_beat_s], beats_s])
        all_stretches = np.concatenate([[self._last_stretch], stretches])
        self._last_beat_s, self._last_stretch = all_beats_s[-1], all_stretches[-1]
        rr_s = beats_s - all_beats_s[:-1]
        joined = (stretches == all_stretches[:-1]) & (rr_s <= LONGEST_RR_S)
        return beats_s[trusted], Intervals(beats_s[joined], rr_s[joined])
