"""What the window and the terminal both do, and the keys that they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from cpsjt.live.playback import Playback
from cpsjt.live.viewing import stopped
from cpsjt.trial.facts import Command
from cpsjt.trial.status import Status
from game.forms import Form, Menu
from game.view import Summary

if TYPE_CHECKING:  # A replay does without Bluetooth.
    from cpsjt.live.runner import LiveTest

_KEY_COMMANDS = {
    " ": Command.STOP,
    "escape": Command.STOP,
    "return": Command.GO,
    "l": Command.CAUGHT,
}
_ESCAPE_TWICE_S = 2.0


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


def watched_status(test: "LiveTest") -> Status:
    """What to show someone who is jogging. A stalled engine's last status is no longer true."""
    status = test.status
    return stopped(status) if status.target_spm and test.has_stalled() else status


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
