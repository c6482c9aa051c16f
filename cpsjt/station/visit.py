"""A station's day: participant, screening, strap, test, result, and the next participant."""

import sqlite3
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NoReturn, TypeVar

from cpsjt.errors import CpsjtError, InputError, StrapError
from cpsjt.sessions.fault import Fault
from cpsjt.sessions.session import add_debrief
from cpsjt.station.rig import Rig
from cpsjt.station.runner import LiveTest
from cpsjt.station.subprocesses import run_apart
from cpsjt.straps.advice import WAKE_THE_STRAP
from cpsjt.straps.discovery import FoundStrap, choose
from cpsjt.study.folder import Study
from cpsjt.telemetry.station import Station
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.participant import Participant
from cpsjt.trial.precompile import precompile
from cpsjt.trial.protocol import Protocol
from cpsjt.trial.records import Setup
from cpsjt.trial.result import Result
from cpsjt.ui import questions
from cpsjt.ui.display import Display
from cpsjt.ui.presenter import fault_message, summary_of
from cpsjt.vo2max.cases import Case
from game.forms import Form

Value = TypeVar("Value")

FAULT_RESULT_S = 10.0
"""How long the window shows the result of a failed test, before the program ends."""
_REPORT_TIMEOUT_S = 180.0


@dataclass
class Visits:
    display: Display
    rig: Rig
    study: Study
    protocol: Protocol
    say: Callable[[str], None]
    station: Station | None = None
    reporters: list["subprocess.Popen[bytes]"] = field(default_factory=list)

    def run(self, person: Participant | None = None, strap_name: str | None = None) -> None:
        """Test this person, or one after another until the operator leaves."""
        hint = "Enter: close" if person else "Enter: next participant  ·  Esc: close"
        while chosen := person or self._choose_participant():
            analysis = self._visit(chosen, strap_name)
            if (analysis and not self.display.show(summary_of(analysis, hint))) or person:
                return

    def conduct(self, setup: Setup, strap: FoundStrap, debrief: Form | None = None) -> Analysis:
        """One test. Its file, report and telemetry are finished however it ends.

        A fault is explained on the display, and then raised as a `CpsjtError`.
        """
        self.meanwhile("Getting ready", precompile)
        test = LiveTest(
            setup,
            self.rig,
            strap,
            self.study.sessions_folder,
            estimate=lambda result: self._estimate(Case(setup.participant, result)),
            on_tick=partial(self.station.update, setup) if self.station else lambda _: None,
            on_fault=partial(self.station.fail, setup) if self.station else lambda *_: None,
        )
        try:
            with test:
                self.display.watch(test, debrief)
                self.display.wait("Saving", test.outcome)
            if debrief and not debrief.accepted and test.reached_recovery and not test.fault:
                self.display.ask(debrief)
        except BaseException:
            if test.fault:  # The operator is leaving, perhaps because of it.
                self.say(fault_message(test.fault, test.path))
            raise
        finally:
            analysis = self._finish(test, debrief)
        if test.fault:
            self._explain(test.fault, test.path, analysis)
        assert analysis is not None
        return analysis

    def meanwhile(self, words: str, work: Callable[[], Value]) -> Value:
        """Work on another thread, so that the window stays alive and Bluetooth off its thread."""
        with ThreadPoolExecutor(1) as pool:
            self.display.wait(words, outcome := pool.submit(work))
        return outcome.result()

    def _estimate(self, case: Case) -> Result:
        fits = self.study.model_path.exists()
        return run_apart(self.study.estimate, case) if fits else self.study.estimate(case)

    def _finish(self, test: LiveTest, debrief: Form | None) -> Analysis | None:
        analysis = test.analysis
        if analysis is None:
            return None
        if debrief:
            answers = questions.debrief_from(debrief)
            analysis = replace(analysis, result=replace(analysis.result, debrief=answers))
            try:
                add_debrief(test.path, answers)
            except sqlite3.Error as error:
                if any(debrief.values):
                    typed = "; ".join(filter(None, debrief.values))
                    self.say(
                        f"These answers could not be saved ({error}). Write them down: {typed}"
                    )
        if self.station:
            self.station.finish(test.setup, analysis.result)
        self.say(f"Saved {test.path}. Its report follows in {self.study.reports_folder}.")
        self._start_report(test.path)
        return analysis

    def _explain(self, fault: Fault, session: Path, analysis: Analysis | None) -> NoReturn:
        """Show what was saved and wait for its report. Nobody else is tested after a fault."""
        message = fault_message(fault, session)
        try:
            if analysis:
                summary = summary_of(analysis, "Enter: close", fault=fault)
                self.display.show(summary, FAULT_RESULT_S)
            if not (analysis and self.meanwhile("Writing the report", self._report_is_written)):
                message += f" There is no report yet; `cpsjt report {session}` writes it."
        finally:  # Closing the window now must not make the fault look like a clean exit.
            raise CpsjtError(message)

    def _report_is_written(self) -> bool:
        reporter = self.reporters[-1]
        try:
            return reporter.wait(_REPORT_TIMEOUT_S) == 0
        except subprocess.TimeoutExpired:  # What hung the engine may hang the report too.
            reporter.kill()
            return False

    def _start_report(self, session: Path) -> None:
        command = [
            sys.executable,
            "-m",
            "cpsjt",
            "report",
            str(session),
            "--study",
            str(self.study.folder),
        ]
        self.reporters.append(
            subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        )

    def _visit(self, person: Participant, strap_name: str | None) -> Analysis | None:
        form = questions.screening_form(person, self.protocol)
        if not self.display.ask(form) or not (strap := self._choose_strap(person, strap_name)):
            return None
        setup = Setup(
            participant=person,
            screening=questions.screening_from(form.values),
            protocol=self.protocol,
            source=self.rig.source,
            started_at=datetime.now().astimezone(),
        )
        return self.conduct(setup, strap, questions.debrief_form())

    def _choose_participant(self) -> Participant | None:
        message = None
        while True:
            roster = self.study.roster()
            people = list(roster.people.values())
            menu = questions.participant_menu(people, self.protocol, message)
            if not self.display.ask(menu) or menu.focus is None:
                return None
            if menu.focus < len(people):
                try:
                    return self.study.testable(people[menu.focus].id)
                except InputError as error:
                    message = str(error)
            elif self.display.ask(form := questions.participant_form(roster, menu.typed)):
                try:
                    return self.study.add([questions.participant_from(form.values)])[0]
                except (InputError, OSError) as error:
                    message = f"{error} Close the roster in other programs."

    def _choose_strap(self, person: Participant, wanted: str | None) -> FoundStrap | None:
        while True:
            straps: list[FoundStrap] = []
            try:
                straps = self.meanwhile("Looking for straps", self.rig.scan)
                if wanted:
                    return choose(straps, wanted)
                message = None if straps else f"No strap found. {WAKE_THE_STRAP}"
            except StrapError as error:
                message = str(error)
            menu = questions.strap_menu(person, straps, message)
            if not self.display.ask(menu) or menu.focus is None:
                return None
            if menu.focus < len(straps):
                return straps[menu.focus]
