"""A visit in the terminal. Everything goes to standard error."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from cpsjt.live.display import Display, Keys, watched_status
from cpsjt.live.keyboard import key_presses
from cpsjt.live.playback import Playback
from cpsjt.live.viewing import view_of
from game.forms import Field, Form, Menu
from game.view import CUE_WORDS, Summary, View, clock, whole

if TYPE_CHECKING:
    from cpsjt.live.runner import LiveTest
    from game.audio import Audio

_REFRESH_S = 0.1
_TRACK_CELLS = 30


class TerminalDisplay(Display):
    def __init__(self, audio: "Audio | None" = None) -> None:
        self._audio = audio
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)

    def ask(self, page: Form | Menu) -> bool:
        self._console.print(f"\n{page.title}", style="bold")
        self._console.print(page.subtitle)
        try:
            while not page.accepted:
                if page.message:
                    self._console.print(page.message, style="yellow")
                if isinstance(page, Menu):
                    self._choose(page)
                    continue
                for field in page.fields:
                    self._fill(field)
                page.submit()
        except EOFError:
            return False
        return True

    def _choose(self, menu: Menu) -> None:
        rows = [*menu.items, (menu.action, "")]
        for number, (name, detail) in enumerate(rows, 1):
            self._console.print(f"{number:3}  {name}  {detail}")
        answer = self._console.input("Number (Ctrl-D goes back): ").strip()
        if answer.isdecimal() and 1 <= int(answer) <= len(rows):
            menu.focus, menu.accepted = int(answer) - 1, True

    def _fill(self, field: Field) -> None:
        options = f" ({'/'.join(field.options)})" if field.options else ""
        known = f" [{field.value}]" if field.value else ""
        if answer := self._console.input(f"{field.label}{options}{known} ", markup=False).strip():
            field.value = ""
            field.type(answer)

    def wait(self, words: str, work: Future[Any]) -> None:
        self._console.print(words)
        wait([work])

    def watch(self, test: "LiveTest", debrief: Form | None) -> None:
        keys = Keys(test, time.monotonic)
        if self._audio:
            self._audio.target_spm, self._audio.ended_in_stop = test.beat_spm, test.ended_in_stop
        with self._live() as (draw, pressed):
            while not wait([test.outcome], _REFRESH_S).done:
                if self._audio:  # Someone is really jogging, and needs this view to be alive.
                    test.heartbeat()
                view = view_of(watched_status(test) if self._audio else test.status, test.setup)
                draw(view)
                if self._audio and not self._audio.available and view.shows_stop_sign:
                    self._console.bell()
                for key in pressed():
                    keys.press(key)

    def play(self, playback: Playback, on_status: Callable[[], None]) -> None:
        unpaced = playback.speed == math.inf
        with self._live() as (draw, pressed):
            while not playback.finished:
                on_status()
                draw(view_of(playback.status, playback.setup, replay=True))
                for key in pressed():
                    playback.press(key)
                if unpaced:
                    playback.seek(playback.position_s + 5)
                else:
                    time.sleep(_REFRESH_S)
                    playback.advance(_REFRESH_S)

    def show(self, summary: Summary, for_s: float | None = None) -> bool:
        table = Table.grid(padding=(0, 3))
        for name, value in summary.figures:
            table.add_row(name, Text(value, "bold"))
        title = "  ·  ".join(filter(None, [summary.participant, summary.label, summary.headline]))
        self._console.print(Panel(table, title=Text(title), expand=False))
        for note in summary.notes:
            self._console.print(note)
        return True

    def close(self) -> None:
        if self._audio:
            self._audio.close()

    @contextmanager
    def _live(self) -> Iterator[tuple[Callable[[View], None], Callable[[], list[str]]]]:
        """On a terminal, a panel that updates; in a log, a line for each change."""
        said: list[object] = [None]
        with ExitStack() as stack:
            live = Live(console=self._console, auto_refresh=False, transient=True)
            if self._console.is_terminal:
                stack.enter_context(live)

            def draw(view: View) -> None:
                if self._audio:
                    self._audio.announce(view)
                if self._console.is_terminal:
                    live.update(_panel(view), refresh=True)
                elif said[0] != (news := (view.phase, view.level, view.notice)):
                    said[0] = news
                    self._console.print(
                        f"{clock(view.time_s):>6}  {_state(view)}  {view.notice or ''}",
                        soft_wrap=True,
                    )

            yield draw, stack.enter_context(key_presses())


def _state(view: View) -> str:
    parts = [view.phase, f"level {view.level}" if view.level else ""]
    parts.append(f"heart rate {whole(view.heart_rate_bpm)} (limit {view.limit_bpm:.0f})")
    if view.target_spm:
        parts.append(f"cadence {whole(view.cadence_spm)} (target {view.target_spm:.0f})")
    return "  ".join(filter(None, [*parts, view.stop_words]))


def _panel(view: View) -> Panel:
    time_s = view.exercise_s if view.phase == "exercise" else view.remaining_s or 0
    text = Text(f"{clock(time_s)}  {_state(view)}\n{view.signal}\n", "bold")
    if view.phase == "exercise":
        gap = round(_TRACK_CELLS * (1 - view.danger))
        text.append(
            f"{' ' * (_TRACK_CELLS - gap)}LION{'.' * gap}YOU  {CUE_WORDS.get(view.cue, '')}",
            "yellow",
        )
    if view.phase == "recovery":
        text.append("  STOP. Sit down and keep the strap on.  ", "white on red")
    text.append(
        "Stand up, then press Enter." if view.ready else view.notice or view.strap_notice or "",
        "cyan",
    )
    keys = "Esc twice ends the recovery" if view.stop_words else "Space stops"
    keys += "" if view.judges_pace or not view.target_spm else "  ·  L: the lion caught them"
    return Panel(text, title=Text(f"{view.participant}  {view.label or ''}".strip()), subtitle=keys)
