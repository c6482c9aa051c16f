"""Opens the window or the terminal view, and the station's telemetry, for a command."""

import os
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from cpsjt.cli.output import say
from cpsjt.files import safe_name
from cpsjt.telemetry.broker import Broker
from cpsjt.telemetry.publisher import Station
from cpsjt.ui.screen import Display
from cpsjt.ui.terminal import TerminalDisplay


@contextmanager
def open_display(
    headless: bool, fullscreen: bool, mute: bool, reduced_motion: bool, *, needs_beat: bool = False
) -> Iterator[Display]:
    """Closing the window leaves the block quietly."""
    if not headless:
        from cpsjt.ui.window import WindowDisplay
        from game.window import NoDisplayError, Window, WindowClosedError

        try:
            window = Window(fullscreen=fullscreen)
        except NoDisplayError:
            say("No display was found, so this runs in the terminal.")
        else:
            window.audio.muted, window.reduced_motion = mute, reduced_motion
            with closing(WindowDisplay(window)) as display, suppress(WindowClosedError):
                yield display
            return
    audio = None
    if needs_beat:
        from game.audio import Audio

        audio = Audio()
        audio.muted = mute
        if not audio.available:
            say("No sound device was found, so there is no beat. The window shows one.")
    with closing(TerminalDisplay(audio)) as terminal:
        yield terminal


@contextmanager
def open_station(
    url: str | None, name: str | None, *, replay: bool = False
) -> Iterator[Station | None]:
    if url is None:
        yield None
        return
    name = name or safe_name(f"{socket.gethostname().partition('.')[0][:30]}-{os.getpid()}")
    with closing(Station(Broker.from_url(url), name, say, replay=replay)) as station:
        yield station
