"""The lion and the truck: how well the player has kept the pace."""

from enum import StrEnum

from cpsjt.signals.gait import Gait
from cpsjt.trial.protocol import Protocol


class Cue(StrEnum):
    NONE = "none"
    FASTER = "faster"
    EASE_OFF = "ease_off"
    LIFT_KNEES = "lift_knees"


class Chase:
    def __init__(self, protocol: Protocol) -> None:
        self.cue = Cue.NONE
        self.deficit_s = self.off_pace_s = self.too_fast_s = self.judged_s = self.weak_s = 0.0
        self._pace, self._lion = protocol.pace, protocol.lion

    @property
    def caught(self) -> bool:
        return self.deficit_s >= self._lion.catches_at_s - 1e-6

    def advance(
        self, step_s: float, elapsed_s: float, gait: Gait | None, target_spm: float
    ) -> None:
        """The lion is frozen at the start and while acceleration is missing."""
        if gait is None or elapsed_s <= self._lion.grace_s:
            self.cue = Cue.NONE
            return
        pace = gait.cadence_spm / target_spm
        slow = pace < self._pace.slowest_share
        weak = gait.movement_mg < self._pace.movement_floor_mg
        self.judged_s += step_s
        self.weak_s += step_s * weak
        if slow or weak:
            self.cue = Cue.FASTER if slow else Cue.LIFT_KNEES
            self.off_pace_s += step_s
            self.deficit_s += step_s
            return
        self.cue = Cue.EASE_OFF if pace > self._pace.fastest_share else Cue.NONE
        self.too_fast_s += step_s * (self.cue is Cue.EASE_OFF)
        self.deficit_s = max(self.deficit_s - step_s * self._lion.falls_back_per_s, 0.0)
