"""The engine and the display watch each other. If either falls silent, jogging ends."""

import math
import time

_ENGINE_SILENT_S = 1.5


class Watchdog:
    """It reads the real clock, even in a simulation. Any thread may call it."""

    def __init__(self, display_silent_s: float) -> None:
        self.ticked_at_s = time.monotonic()
        self._display_silent_s = display_silent_s
        self._frame_due_s = math.inf
        self.has_stalled = False
        """Whether the engine was ever seen silent while someone jogged. That ends the test."""

    def engine_ticked(self) -> None:
        self.ticked_at_s = time.monotonic()

    def expect_frame(self, extra_s: float = 0.0) -> None:
        """Once called, it must be called again in time."""
        self._frame_due_s = time.monotonic() + self._display_silent_s + extra_s

    def engine_is_silent(self) -> bool:
        return time.monotonic() - self.ticked_at_s > _ENGINE_SILENT_S

    def engine_stalled(self) -> bool:
        """Ask only while someone jogs."""
        if self.engine_is_silent():
            self.has_stalled = True
        return self.has_stalled

    def display_is_silent(self) -> bool:
        return time.monotonic() > self._frame_due_s
