"""A visit in the game's window, which owns the main thread."""

import math
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from cpsjt.station.heat import LiveTest
from cpsjt.station.playback import Playback
from cpsjt.trial.records import Phase
from cpsjt.ui.presenter import alarm_of, view_of
from cpsjt.ui.screen import Display, Keys, sounding, views_of
from game.forms import Form, Menu
from game.view import Summary, Transport
from game.window import Window

DRAG_S = 0.0 if sys.platform == "linux" else 13.0
"""Windows and macOS hold the event call for as long as the window is dragged or resized."""


class WindowDisplay(Display):
    def __init__(self, window: Window) -> None:
        self.window = window

    def ask(self, page: Form | Menu) -> bool:
        while not page.accepted:
            self.window.draw_page(page)
            for key in self.window.pressed():
                if key == "escape":
                    return False
                if not page.accepted:
                    page.press(key)
        return True

    def wait(self, words: str, work: Future[Any]) -> None:
        while not work.done():
            self.window.draw_page(words)
            self.window.pressed()

    def watch(self, test: LiveTest, debrief: Form | None) -> None:
        window, keys = self.window, Keys(test, time.monotonic)
        with sounding(test, window.audio):
            for view in views_of(test, guarded=True):
                # An alarm hides the form, which keeps what was typed until it returns.
                asking = view.phase == Phase.RECOVERY and not (view.shows_stop_sign or view.alarm)
                form = debrief if asking and debrief and not debrief.accepted else None
                window.draw_test(view, form=form)
                test.heartbeat(DRAG_S)
                for key in window.pressed():
                    if form and key != "escape":
                        form.press(key)
                    else:
                        keys.press(key)

    def play(self, playback: Playback, on_status: Callable[[], None]) -> None:
        window, last_s = self.window, time.monotonic()
        window.audio.target_spm = playback.beat_spm
        window.audio.ended_in_stop = playback.ended_in_stop
        window.audio.alarmed = lambda: not playback.paused and bool(alarm_of(playback.status))
        while not playback.finished:
            on_status()
            transport = Transport(playback.length_s, playback.speed, playback.paused)
            window.draw_test(view_of(playback.status, playback.setup, replay=True), transport)
            for key in window.pressed():
                playback.press(key)
            if window.seek_share is not None:
                playback.seek(window.seek_share * playback.length_s)
                window.seek_share = None
            now_s = time.monotonic()
            playback.advance(now_s - last_s)
            last_s = now_s
        window.audio.target_spm = lambda: None
        window.audio.alarmed = lambda: False

    def show(self, summary: Summary, for_s: float | None = None) -> bool:
        until_s = time.monotonic() + (for_s or math.inf)
        while time.monotonic() < until_s:
            self.window.draw_page(summary)
            for key in self.window.pressed():
                if key in ("return", "escape"):
                    return key == "return"
        return False

    def close(self) -> None:
        self.window.close()
