"""One heart rate from two sources: the beats that we find in the ECG, and the strap's own.

Each is weighed by its signal's quality and by what a heart can do.

- While they agree, both are believed.
- An ECG that continues the heart's course is believed, whatever the strap says. So is a clean ECG
  that leaves that course.
- But a strap that goes on steadily outweighs an ECG that falls or is noisy: for 5 s, or for as
  long as the ECG shows half its rate, since the ECG is then missing every other beat.
- The strap alone is believed if it continues the course, is not counting steps, and the ECG has
  not shown that there is no heart under it.
- Otherwise the rate is unknown. The stop rules still hear a source that is not believed.

The live test and the features both use this class. Its numbers are assumptions.
"""

import math
import statistics
from enum import StrEnum
from typing import NamedTuple

from cpsjt.trial.course import RateCourse, Reading

CURRENT_S = 2.5
"""A source is current while its last beat is no further than this behind the other's."""

_CLOSE_SHARE = 0.02
_SETTLED_S = 3.0
"""The live rate takes this long to follow a jump, so the course is read from before then."""
_FORGET_COURSE_S = 20.0
# A resting heart swings with each breath; a working one hardly does.
_RESTING_BPM = 90.0
_RESTING_SWING_BPM = 30.0
_WORKING_BPM = 140.0
_WORKING_SWING_BPM = 10.0
_DRIFT_PER_S = 0.1
"""Of the swing: 1 bpm a second at work, and 3 from rest, when someone sets off."""
_BRIEF_CONFLICT_S = 5.0
_NO_HEART_LASTS_S = 5.0

_STEP_GAP_GAIN = 0.15
_IN_STEP_BPM = 1.2
_IN_STEP_S = 45.0
_NEAR_CADENCE_SHARE = 0.03


class RateSource(StrEnum):
    ECG = "ecg"
    STRAP = "strap"


class HeartRate(NamedTuple):
    bpm: float
    time_s: float
    source: RateSource


_NEVER = Reading(-math.inf, math.nan)


def swing_bpm(bpm: float) -> float:
    """How far a healthy heart at this rate may move within a few seconds."""
    working = min(max((bpm - _RESTING_BPM) / (_WORKING_BPM - _RESTING_BPM), 0), 1)
    return _RESTING_SWING_BPM + working * (_WORKING_SWING_BPM - _RESTING_SWING_BPM)


def agree(one_bpm: float, other_bpm: float) -> bool:
    return abs(one_bpm - other_bpm) <= swing_bpm(max(one_bpm, other_bpm)) / 2


class StepLock:
    """Whether a rate is the cadence. A heart crosses the cadence; a step counter follows it."""

    def __init__(self) -> None:
        self.locked = False
        self._gap_bpm: float | None = None
        self._since_s: float | None = None

    def add(self, reading: Reading, cadence_spm: float | None, *, jumped: bool) -> None:
        """`jumped` is whether the reading left the heart's course."""
        if cadence_spm is None:  # Nobody is jogging, so there are no steps to count.
            self.locked = False
            self._gap_bpm = self._since_s = None
            return
        gap_bpm = reading.bpm - cadence_spm
        if self._gap_bpm is None or jumped:
            self._gap_bpm = gap_bpm
        self._gap_bpm += _STEP_GAP_GAIN * (gap_bpm - self._gap_bpm)
        if self._since_s is None or abs(self._gap_bpm) > _IN_STEP_BPM:
            self._since_s = reading.time_s
        if abs(self._gap_bpm) >= _NEAR_CADENCE_SHARE * cadence_spm:
            self.locked = False
        elif jumped or reading.time_s - self._since_s >= _IN_STEP_S:
            self.locked = True


class HeartRateFusion:
    """Takes each source's readings as they come, and keeps the rate that it believes."""

    def __init__(self) -> None:
        self.rate: HeartRate | None = None
        """The last believed rate, however old."""
        self.course = RateCourse()
        self.believed: set[RateSource] = set()
        """The sources that the latest judgement believed."""
        self._strap_is_refuted = False
        """Whether the ECG has overruled the strap since they last agreed."""
        self._ecg = self._strap = _NEVER
        self._ecg_is_clean = False
        self._no_heart_s = -math.inf
        self._conflict_from_s = math.inf
        self._close_s = -math.inf
        self._step_lock = StepLock()

    def add_ecg(self, reading: Reading, *, clean: bool) -> None:
        self._ecg = reading
        self._ecg_is_clean = clean
        self._judge()

    def add_no_heart(self, time_s: float) -> None:
        """The ECG up to this time was quiet enough to show the wearer's beat, and did not."""
        self._no_heart_s = time_s

    def add_strap(self, reading: Reading, cadence_spm: float | None) -> None:
        """`cadence_spm` is the measured cadence, or else the beat's; None if neither is known."""
        self._strap = reading
        self._step_lock.add(reading, cadence_spm, jumped=not self._continues(reading))
        self._judge()

    def _judge(self) -> None:
        ecg = self._ecg
        strap = self._strap
        if ecg.time_s < strap.time_s - CURRENT_S:
            self._believe(RateSource.STRAP if self._strap_can_stand_alone() else None)
        elif strap.time_s < ecg.time_s - CURRENT_S:
            believable = self._ecg_is_clean or self._continues(ecg)
            self._believe(RateSource.ECG if believable else None)
        elif agree(ecg.bpm, strap.bpm):
            self._believe_both()
        else:
            self._conflict_from_s = min(self._conflict_from_s, strap.time_s)
            winner = self._settle_conflict()
            self._strap_is_refuted = winner is RateSource.ECG
            self._believe(winner)

    def _settle_conflict(self) -> RateSource | None:
        ecg = self._ecg
        strap = self._strap
        strap_goes_on = self._continues(strap) and not self._step_lock.locked
        brief = strap.time_s - self._conflict_from_s < _BRIEF_CONFLICT_S
        if self._continues(ecg):
            return RateSource.ECG
        if self._ecg_is_clean and ecg.bpm > strap.bpm:
            return RateSource.ECG
        if strap_goes_on and (brief or agree(2 * ecg.bpm, strap.bpm)):
            return RateSource.STRAP
        return RateSource.ECG if self._ecg_is_clean else None

    def _strap_can_stand_alone(self) -> bool:
        strap = self._strap
        if self._step_lock.locked or strap.time_s - self._no_heart_s < _NO_HEART_LASTS_S:
            return False
        if self.rate is None or self._ecg is _NEVER:
            return True  # With no ECG to ask, a jump is left to the stop rules.
        if self._strap_is_refuted and strap.time_s - self.rate.time_s < _FORGET_COURSE_S:
            return agree(strap.bpm, self.rate.bpm)
        return self._continues(strap)

    def _continues(self, reading: Reading) -> bool:
        """Whether a heart could have come to this rate from where it was."""
        earlier = self.course.before(reading.time_s - _SETTLED_S)
        if earlier is None or reading.time_s - earlier.time_s > _FORGET_COURSE_S:
            return True
        unseen_s = reading.time_s - earlier.time_s - _SETTLED_S
        reach_bpm = swing_bpm(earlier.bpm) * (1 + _DRIFT_PER_S * unseen_s)
        return abs(reading.bpm - earlier.bpm) <= reach_bpm

    def _believe_both(self) -> None:
        ecg = self._ecg
        strap = self._strap
        bpm = ecg.bpm
        if abs(strap.bpm / ecg.bpm - 1) < _CLOSE_SHARE:
            bpm = (ecg.bpm + strap.bpm) / 2
            self._close_s = ecg.time_s
            self._step_lock = StepLock()  # The ECG has its own guard against footfalls.
        elif self.rate and ecg.time_s - self._close_s < _BRIEF_CONFLICT_S:
            # One of them has just wobbled, and it is more likely the one that moved.
            bpm = statistics.median([ecg.bpm, strap.bpm, self.rate.bpm])
        self._conflict_from_s = math.inf
        self._strap_is_refuted = False
        self.believed = {RateSource.ECG, RateSource.STRAP}
        self._set_rate(Reading(max(ecg.time_s, strap.time_s), bpm), RateSource.ECG)

    def _believe(self, source: RateSource | None) -> None:
        self.believed = {source} if source else set()
        if source is RateSource.ECG:
            self._set_rate(self._ecg, source)
        elif source is RateSource.STRAP:
            self._strap_is_refuted = False
            self._set_rate(self._strap, source)

    def _set_rate(self, reading: Reading, source: RateSource) -> None:
        self.rate = HeartRate(reading.bpm, reading.time_s, source)
        self.course.add(reading)
