"""What calls the operator to someone who has stopped. The minutes after a stop carry risk too."""

import math

from cpsjt.trial.records import RecoveryAlarm
from cpsjt.trial.stop_rules import Situation, ecg_shows_fast_waves, heart_pauses, rate_jumps

_SHOWN_FOR_S = 10.0
"""An alarm outlasts its cause, so that a brief one is not missed."""


class RecoveryWatch:
    def __init__(self, stop_s: float, stop_bpm: float) -> None:
        self.alarm: RecoveryAlarm | None = None
        self._stop_s = stop_s
        self._stop_bpm = stop_bpm
        self._raised_s = -math.inf

    def update(self, now: Situation) -> None:
        if alarm := self._cause(now):
            self.alarm = alarm
            self._raised_s = now.now_s
        elif now.now_s - self._raised_s >= _SHOWN_FOR_S:
            self.alarm = None

    def _cause(self, now: Situation) -> RecoveryAlarm | None:
        rate = now.heart.fusion.rate
        if ecg_shows_fast_waves(now):
            return RecoveryAlarm.RISING
        if rate is None or now.now_s - rate.time_s >= now.protocol.signal.lost_s:
            return RecoveryAlarm.LOST
        if _collapses(now) or heart_pauses(now):
            return RecoveryAlarm.COLLAPSING
        if self._still_rises(now) or rate_jumps(now):
            return RecoveryAlarm.RISING
        return None

    def _still_rises(self, now: Situation) -> bool:
        rules = now.protocol.recovery
        since_s = now.now_s - self._stop_s
        bpm = min(now.heart.fusion.course.last(now.protocol.rhythm.lasts_s))
        if since_s >= rules.under_limit_within_s and bpm >= now.limit.stop_hr_bpm:
            return True
        risen = bpm >= max(self._stop_bpm + rules.rise_bpm, now.working_bpm)
        return risen and since_s >= rules.settles_s


def _collapses(now: Situation) -> bool:
    rules = now.protocol.recovery
    course = now.heart.fusion.course
    bpm = max(course.last(now.protocol.rhythm.lasts_s))
    earlier_bpm = max(course.last(rules.collapse_within_s))
    fallen = earlier_bpm >= now.working_bpm and bpm <= (1 - rules.collapse_share) * earlier_bpm
    return fallen or bpm < rules.lowest_bpm
