"""What the window and the terminal both do, and the keys that they share."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from cpsjt.station.playback import Playback
from cpsjt.trial.records import Command
from cpsjt.ui.presenter import alarm_of, stopped, unwatched, view_of
from game.forms import Form, Menu
from game.view import Summary, View

if TYPE_CHECKING:  # A replay does without Bluetooth.
    from cpsjt.station.heat import LiveTest
    from game.audio import Audio

_KEY_COMMANDS = {
    " ": Command.STOP,
    "escape": Command.STOP,
    "return": Command.GO,
    "l": Command.CAUGHT,
}
_ESCAPE_TWICE_S = 2.0
LAST_VIEW_S = 3.0
"""How long a stop or an alarm stays in view when the test ends under it."""


class Display(ABC):
    @abstractmethod
    def ask(self, page: Form | Menu) -> bool:
        """Have it filled in; False if the operator went back."""

    @abstractmethod
    def wait(self, words: str, work: Future[Any]) -> None: ...

    @abstractmethod
    def watch(self, test: "LiveTest", debrief: Form | None) -> None:
        """Show a test until it is over, and if possible have `debrief` filled in meanwhile."""

    @abstractmethod
    def play(self, playback: Playback, on_status: Callable[[], None]) -> None: ...

    @abstractmethod
    def show(self, summary: Summary, for_s: float | None = None) -> bool:
        """False if the operator wants to leave."""

    @abstractmethod
    def close(self) -> None: ...


@contextmanager
def sounding(test: "LiveTest", audio: "Audio | None") -> Iterator[None]:
    """Have the beat and the alarms follow the test itself, so they work while drawing is stuck."""
    if audio is None:
        yield
        return
    audio.target_spm = test.beat_spm
    audio.ended_in_stop = test.ended_in_stop
    audio.alarmed = lambda: test.cut_short or alarm_of(test.watched_status()) is not None
    try:
        yield
    finally:
        audio.alarmed = lambda: False


def views_of(test: "LiveTest", *, guarded: bool) -> Iterator[View]:
    """What to draw, frame after frame, until the test is over and its end has been seen.

    A guarded test is one that someone may really be jogging to. It is interrupted if frames
    cease or the engine falls silent. An unguarded one gives the same result at any load.
    """
    status = test.status
    stop_was_shown = False
    while not test.is_over:
        if guarded:
            test.heartbeat()
        status = test.watched_status() if guarded else test.status
        stop_was_shown |= status.stop_reason is not None
        yield view_of(status, test.setup, fault=test.fault)

    must_stop = test.fault or (guarded and status.target_spm)
    if test.cut_short or (must_stop and not stop_was_shown):
        last = stopped(test.status)
    elif alarm_of(status):
        last = unwatched(status)
    else:
        yield view_of(test.status, test.setup)
        return
    until_s = time.monotonic() + LAST_VIEW_S
    while time.monotonic() < until_s or not test.outcome.done():
        yield view_of(last, test.setup, fault=test.fault)


class Keys:
    """Turns key presses into commands. Ending a recovery early takes Esc twice."""

    def __init__(self, test: "LiveTest", clock: Callable[[], float]) -> None:
        self._test, self._clock = test, clock
        self._escaped_s: float | None = None

    def press(self, key: str) -> None:
        status = self._test.status
        if key == "escape" and status.stop_reason and status.phase_s > _ESCAPE_TWICE_S:
            if self._escaped_s is not None and self._clock() - self._escaped_s < _ESCAPE_TWICE_S:
                self._test.command(Command.CLOSE)
            self._escaped_s = self._clock()
        elif command := _KEY_COMMANDS.get(key.lower()):
            self._test.command(command)
