"""Engines that follow a recorded test's phases instead of deciding them."""

from collections import deque

from cpsjt.trial.engine import Engine
from cpsjt.trial.records import Command, Phase, RecordedTest


class ReplayEngine(Engine):
    """Shows a recorded test. Its phases and its stop are facts, whatever today's code decides."""

    def __init__(self, test: RecordedTest, phase_changes: list[tuple[float, Phase]]) -> None:
        super().__init__(test.setup)
        self._changes_to_come = deque(phase_changes[1:])  # The first is the strap check, at 0.
        self._recorded_stop = test.stop

    def _follows_record(self) -> bool:
        return True

    def _wake(self) -> None:
        if not self._follows_record():
            super()._wake()

    def _decide(self, command: Command | None) -> None:
        if not self._follows_record():
            super()._decide(command)
            return
        changes = self._changes_to_come
        while changes and changes[0][0] <= self.now_s and self._follows_record():
            _, phase = changes.popleft()
            self._enter(phase)
        if self._follows_record() and self.now_s >= self._recorded_stop.time_s:
            self.stop = self._recorded_stop


class RejudgingEngine(ReplayEngine):
    """Keeps the recorded phases until the exercise begins, and from there decides afresh."""

    def _follows_record(self) -> bool:
        return self._exercise_start_s is None
