"""The times in a test's log, which include any time that the computer slept."""

import math
import time
from collections.abc import Callable

from cpsjt.log import TICK_S

_LEAST_SLEEP_S = 0.5
"""Less is the wall clock being corrected."""


class SleepMeter:
    """Measures sleep as the wall clock's jumps ahead of the monotonic one.

    On Linux and macOS the monotonic clock stands still in sleep. On Windows it runs on, so this
    measures nothing and nothing is counted twice. A wall clock that is set forward looks like
    sleep, which errs towards stopping. One that is set back is ignored.
    """

    def __init__(self) -> None:
        self._slept_s = 0.0
        self._most_lead_s = math.inf
        self.slept_s()

    def slept_s(self) -> float:
        # Reading on both sides keeps a thread switch between two readings from looking like sleep.
        before_s = time.monotonic()
        wall_s = time.time()
        after_s = time.monotonic()
        jump_s = wall_s - after_s - self._most_lead_s
        self._most_lead_s = wall_s - before_s
        if jump_s >= _LEAST_SLEEP_S:
            self._slept_s += jump_s
        return self._slept_s


class SessionClock:
    """Counts from its creation. A simulation has no sleep meter, as its time is virtual."""

    def __init__(self, loop_time: Callable[[], float], sleep_meter: SleepMeter | None) -> None:
        self._loop_time = loop_time
        self._sleep_meter = sleep_meter
        self._origin_s = loop_time()
        self._tick = 0

    def now_s(self) -> float:
        slept_s = self._sleep_meter.slept_s() if self._sleep_meter else 0.0
        return round(self._loop_time() - self._origin_s + slept_s, 6)

    def schedule_tick(self) -> float:
        """The seconds until the next tick. Ticks that were missed are skipped, not made up."""
        loop_s = self._loop_time()
        last_due = math.floor((loop_s - self._origin_s) / TICK_S)
        self._tick = max(self._tick, last_due) + 1
        return self._origin_s + self._tick * TICK_S - loop_s
