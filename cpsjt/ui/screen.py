"""All that the window and the terminal do alike. Each supplies only drawing, keys and forms."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

from cpsjt.errors import InputError, StrapError
from cpsjt.sessions.fault import Fault
from cpsjt.station.desk import Task
from cpsjt.station.display import Beat, Intent, Snapshot
from cpsjt.station.playback import Playback
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.participant import Participant, Screening
from cpsjt.trial.protocol import Protocol
from cpsjt.trial.records import Debrief
from cpsjt.ui import questions
from cpsjt.ui.presenter import TASK_WORDS, view_of
from cpsjt.ui.summary import summary_of
from game.forms import Form, Menu
from game.view import Summary, Transport, View

if TYPE_CHECKING:  # A replay does without Bluetooth, and a demo in the terminal without sound.
    from cpsjt.straps.discovery import FoundStrap
    from cpsjt.study.folder import Study
    from game.audio import Audio

CLOSE_HINT = "Enter: close"
_NEXT_HINT = "Enter: next participant  ·  Esc: close"
_FAILURE_SHOWN_S = 10.0
_INTENTS = {" ": Intent.STOP, "escape": Intent.LEAVE, "return": Intent.GO, "l": Intent.CAUGHT}
_SEEKS_S = {"left": -10.0, "right": 10.0, "escape": math.inf}
_SPEED_FACTORS = {"up": 2.0, "down": 0.5}


class Screen(ABC):
    """The station's `Desk`, made of forms and keys."""

    input_may_block_s = 0.0

    def __init__(self, audio: "Audio | None") -> None:
        self._audio = audio
        self.debrief: Form | None = None

    @abstractmethod
    def ask(self, page: Form | Menu) -> bool:
        """Have it filled in; False if the operator went back."""

    @abstractmethod
    def show(self, summary: Summary, for_s: float | None = None) -> bool:
        """False if the operator wants to leave."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _draw(self, view: View, transport: Transport | None = None) -> None: ...

    @abstractmethod
    def _pressed(self) -> list[str]:
        """Wait for the next frame, and return the keys pressed meanwhile."""

    @abstractmethod
    def _wait(self, words: str, work: Future[Any]) -> None: ...

    # During a test

    @property
    def leads_a_person(self) -> bool:
        return self._audio is not None

    @contextmanager
    def showing(self, beat: Beat) -> Iterator[None]:
        if self._audio is None:
            yield
            return
        self._audio.target_spm = beat.beat_spm
        self._audio.ended_in_stop = beat.ended_in_stop
        self._audio.alarmed = beat.alarmed
        try:
            yield
        finally:
            self._audio.target_spm = lambda: None
            self._audio.alarmed = lambda: False

    def draw(self, players: Sequence[Snapshot]) -> None:
        (player,) = players  # These screens have one lane.
        self._draw(view_of(player.status, player.setup, fault=player.fault))

    def intents(self) -> list[Intent]:
        keys = map(str.lower, self._pressed())
        return [_INTENTS[key] for key in keys if key in _INTENTS]

    # During a replay

    def play(self, playback: Playback, on_frame: Callable[[], None]) -> None:
        drawn_s = time.monotonic()
        with self.showing(playback):
            while not playback.finished:
                on_frame()
                transport = Transport(playback.length_s, playback.speed, playback.paused)
                self._draw(view_of(playback.status, playback.setup, replay=True), transport)
                self._steer(playback)
                now_s = time.monotonic()
                self._advance(playback, now_s - drawn_s)
                drawn_s = now_s

    def _steer(self, playback: Playback) -> None:
        for key in self._pressed():
            if key == " ":
                playback.paused = not playback.paused
            elif key in _SEEKS_S:
                playback.seek(playback.position_s + _SEEKS_S[key])
            elif key in _SPEED_FACTORS:
                playback.change_speed(_SPEED_FACTORS[key])

    def _advance(self, playback: Playback, real_s: float) -> None:
        playback.advance(real_s)

    # Around a test

    def choose_participant(self, study: "Study", rules: Protocol) -> Participant | None:
        message = None
        while True:
            roster = study.roster()
            people = list(roster.people.values())
            menu = questions.participant_menu(people, rules, message)
            if not self.ask(menu) or menu.focus is None:
                return None
            if menu.focus < len(people):
                try:
                    return study.testable(people[menu.focus].id)
                except InputError as error:
                    message = str(error)
            elif self.ask(form := questions.participant_form(roster, menu.typed)):
                try:
                    return study.add([questions.participant_from(form.values)])[0]
                except (InputError, OSError) as error:
                    message = f"{error} Close the roster in other programs."

    def screen(self, person: Participant, rules: Protocol) -> Screening | None:
        form = questions.screening_form(person, rules)
        return questions.screening_from(form.values) if self.ask(form) else None

    def choose_strap(
        self, person: Participant, straps: "Sequence[FoundStrap]", error: StrapError | None
    ) -> "FoundStrap | Literal[Task.SCANNING] | None":
        menu = questions.strap_menu(person, straps, str(error) if error else None)
        if not self.ask(menu) or menu.focus is None:
            return None
        return straps[menu.focus] if menu.focus < len(straps) else Task.SCANNING

    def open_debrief(self) -> None:
        self.debrief = questions.debrief_form()

    def finish_debrief(self) -> None:
        if self.debrief and not self.debrief.accepted:
            self.ask(self.debrief)

    def close_debrief(self) -> Debrief:
        form = self.debrief
        self.debrief = None
        return questions.debrief_from(form) if form else Debrief()

    def wait(self, task: Task, work: Future[Any]) -> None:
        self._wait(TASK_WORDS[task], work)

    def show_result(self, analysis: Analysis, *, is_last: bool) -> bool:
        return self.show(summary_of(analysis, CLOSE_HINT if is_last else _NEXT_HINT))

    def show_failure(self, analysis: Analysis, fault: Fault) -> None:
        self.show(summary_of(analysis, CLOSE_HINT, fault=fault), _FAILURE_SHOWN_S)
