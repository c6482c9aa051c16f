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

from cpsjt.station.playback import Playback
from cpsjt.ui.keyboard import key_presses
from cpsjt.ui.presenter import view_of
from cpsjt.ui.screen import Display, Keys, sounding, views_of
from game.forms import Field, Form, Menu
from game.view import ALARM_TITLE, CUE_WORDS, EMERGENCY_WORDS, Alert, Summary, View, clock, whole

if TYPE_CHECKING:
    from cpsjt.station.heat import LiveTest
    from game.audio import Audio

_REFRESH_S = 0.1
_BELL_EVERY_S = 0.5
_TRACK_CELLS = 30
_URGENT = "bold white on red"
_STOP = "STOP. Sit down and keep the strap on."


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
        rang_s = -math.inf
        with sounding(test, self._audio), self._live() as (draw, pressed):
            # With a beat, someone is really jogging, and needs this view to be alive.
            for view in views_of(test, guarded=self._audio is not None):
                draw(view)
                if self._needs_bell(view) and time.monotonic() - rang_s >= _BELL_EVERY_S:
                    rang_s = time.monotonic()
                    self._console.bell()
                for key in pressed():
                    keys.press(key)
                time.sleep(_REFRESH_S)

    def _needs_bell(self, view: View) -> bool:
        if self._audio and self._audio.available:
            return False
        # A demo has no sound of its own, and its ordinary stop needs none.
        urgent_stop = view.shows_stop_sign and bool(self._audio or view.warning)
        return urgent_stop or view.alarm is not None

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
        if summary.warning:
            self._console.print(summary.warning.headline, style=_URGENT)
            self._console.print(summary.warning.advice)
        for note in summary.notes:
            self._console.print(note)
        return True

    def close(self) -> None:
        if self._audio:
            self._audio.close()

    @contextmanager
    def _live(self) -> Iterator[tuple[Callable[[View], None], Callable[[], list[str]]]]:
        """On a terminal, a panel that updates; in a log, a line for each change."""
        said: View | None = None
        with ExitStack() as stack:
            live = Live(console=self._console, auto_refresh=False, transient=True)
            if self._console.is_terminal:
                stack.enter_context(live)

            def draw(view: View) -> None:
                nonlocal said
                if self._audio:
                    self._audio.announce(view)
                if self._console.is_terminal:
                    live.update(_panel(view), refresh=True)
                elif said is None or _gist(said) != _gist(view):
                    self._console.print(_log_line(view, said), soft_wrap=True)
                    said = view

            yield draw, stack.enter_context(key_presses())


def _state(view: View) -> str:
    parts = [view.phase, f"level {view.level}" if view.level else ""]
    parts.append(f"heart rate {whole(view.heart_rate_bpm)} (limit {view.limit_bpm:.0f})")
    if view.target_spm:
        parts.append(f"cadence {whole(view.cadence_spm)} (target {view.target_spm:.0f})")
    return "  ".join(filter(None, [*parts, view.stop_words]))


def _gist(view: View) -> tuple[object, ...]:
    """What is worth a new line in a log when it changes."""
    return view.phase, view.level, view.notice, view.warning, view.alarm


def _alarm_lines(alarm: Alert) -> list[str]:
    return [f"ALARM. {ALARM_TITLE}: {alarm.headline}.", alarm.advice, EMERGENCY_WORDS]


def _log_line(view: View, before: View | None) -> str:
    parts = [f"{clock(view.time_s):>6}", _state(view)]
    if view.phase == "recovery" and (view.shows_stop_sign or not (before and before.stop_words)):
        parts.append(_STOP)
    if view.alarm:
        parts += _alarm_lines(view.alarm)
    elif before and before.alarm and view.phase == "recovery" and not view.shows_stop_sign:
        parts.append("The alarm has passed.")
    return "  ".join(filter(None, [*parts, view.warning, view.notice]))


def _panel(view: View) -> Panel:
    time_s = view.exercise_s if view.phase == "exercise" else view.remaining_s or 0
    text = Text(f"{clock(time_s)}  {_state(view)}\n", "bold")
    if not view.alarm:  # "ECG good" would read as reassurance.
        text.append(f"{view.signal}\n")
    if view.phase == "exercise":
        gap = round(_TRACK_CELLS * (1 - view.danger))
        text.append(
            f"{' ' * (_TRACK_CELLS - gap)}LION{'.' * gap}YOU  {CUE_WORDS.get(view.cue, '')}",
            "yellow",
        )
    if view.phase == "recovery":
        text.append(f"  {_STOP}  \n", _URGENT)
    if view.warning:
        text.append(f"{view.warning}\n", "bold yellow")
    if view.alarm:
        headline, *advice = _alarm_lines(view.alarm)
        text.append(f"\n  {headline}  \n", "bold black on bright_yellow")
        text.append("\n".join(advice) + "\n")
    text.append(
        "Stand up, then press Enter." if view.ready else view.notice or view.strap_notice or "",
        "cyan",
    )
    keys = "Esc twice ends the recovery" if view.stop_words else "Space stops"
    keys += "" if view.judges_pace or not view.target_spm else "  ·  L: the lion caught them"
    title = Text(f"{view.participant}  {view.label or ''}".strip())
    return Panel(text, title=title, subtitle=keys, style=_URGENT if view.alarm else "none")
