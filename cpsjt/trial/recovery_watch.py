"""What calls the operator to someone who has stopped. The minutes after a stop carry risk too."""

import math

from cpsjt.trial.records import RecoveryAlarm
from cpsjt.trial.stop_rules import Situation, ecg_shows_fast_waves, heart_pauses, rate_jumps

_SHOWN_FOR_S = 10.0
"""An alarm outlasts its cause, so that a brief one is not missed."""


class RecoveryWatch:
    """Follows one recovery, which began at `stop_s` on the session's clock."""

    def __init__(self, stop_s: float) -> None:
        self.alarm: RecoveryAlarm | None = None
        self._stop_s = stop_s
        self._stop_bpm: float | None = None
        self._began_s = -math.inf
        self._last_cause_s = -math.inf
        self._heart_raised_it = False

    def update(self, situation: Situation) -> None:
        rate = situation.heart.fusion.rate
        if self._stop_bpm is None and rate and rate.time_s >= self._stop_s:
            self._stop_bpm = min(rate.bpm, situation.limit.stop_hr_bpm)
        if cause := self._cause(situation):
            if self.alarm is None:
                self._began_s = situation.now_s
            if cause is not RecoveryAlarm.LOST:
                self._heart_raised_it = True
            self.alarm = cause
            self._last_cause_s = situation.now_s
        elif situation.now_s - self._last_cause_s >= _SHOWN_FOR_S:
            self.alarm = None
            self._heart_raised_it = False

    def needs_more_time(self, situation: Situation) -> bool:
        """Whether the recovery must not end yet, because that would hide an alarm."""
        if self.alarm:
            return self._heart_raised_it or situation.now_s - self._began_s < _SHOWN_FOR_S
        rate = situation.heart.fusion.rate
        return rate is None or situation.now_s - rate.time_s > situation.protocol.signal.stale_s

    def _cause(self, situation: Situation) -> RecoveryAlarm | None:
        rate = situation.heart.fusion.rate
        if ecg_shows_fast_waves(situation):
            return RecoveryAlarm.RISING
        if rate is None or situation.now_s - rate.time_s >= situation.protocol.signal.lost_s:
            return RecoveryAlarm.LOST
        if _collapses(situation) or heart_pauses(situation):
            return RecoveryAlarm.COLLAPSING
        if self._still_rises(situation) or rate_jumps(situation):
            return RecoveryAlarm.RISING
        return None

    def _still_rises(self, situation: Situation) -> bool:
        rules = situation.protocol.recovery
        since_s = situation.now_s - self._stop_s
        bpm = min(situation.heart.fusion.course.last(situation.protocol.rhythm.lasts_s))
        if since_s >= rules.under_limit_within_s and bpm >= situation.limit.stop_hr_bpm:
            return True
        if self._stop_bpm is None:
            return False
        risen = bpm >= max(self._stop_bpm + rules.rise_bpm, situation.working_bpm)
        return risen and since_s >= rules.settles_s


def _collapses(situation: Situation) -> bool:
    rules = situation.protocol.recovery
    course = situation.heart.fusion.course
    bpm = max(course.last(situation.protocol.rhythm.lasts_s))
    earlier_bpm = max(course.last(rules.collapse_within_s))
    fallen = (
        earlier_bpm >= situation.working_bpm and bpm <= (1 - rules.collapse_share) * earlier_bpm
    )
    return fallen or bpm < rules.lowest_bpm
