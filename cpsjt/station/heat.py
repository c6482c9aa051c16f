"""One test, from connecting to the saved result.

The test thread runs Bluetooth and the engine. The supervisor thread waits for it and then saves
the result, so a test thread that crashes or never returns still leaves a finished file.
"""

import asyncio
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cpsjt.errors import CpsjtError
from cpsjt.log import Entry, Kind
from cpsjt.sessions.fault import Fault, FaultKind
from cpsjt.sessions.recorder import Recorder
from cpsjt.station import hangs, saving
from cpsjt.station.rig import Rig
from cpsjt.station.session_clock import SessionClock, SleepMeter
from cpsjt.straps import link
from cpsjt.straps.discovery import Bluetooth, FoundStrap
from cpsjt.trial.analysis import Analysis
from cpsjt.trial.engine import Engine
from cpsjt.trial.precompile import precompile
from cpsjt.trial.records import Command, Phase, RecordedTest, Setup, Source
from cpsjt.trial.status import Status
from cpsjt.ui.presenter import fault_message, stopped, unwatched

HUNG_AFTER_S = 8.0
"""The test thread is given up after this much silence. Releasing a strap may take 6 s."""
_HUNG_IN_CHECK_AFTER_S = 60.0
"""Nobody has jogged yet, and a slow computer may still be loading Bluetooth."""
_ENGINE_SILENT_S = 1.5
_POLL_S = 0.05
_UNWINDING_S = 1.0


class LiveTest:
    """Its public names are for any thread; the rest happens on its own."""

    def __init__(
        self,
        setup: Setup,
        rig: Rig,
        strap: FoundStrap,
        sessions_folder: Path,
        *,
        estimate: saving.Estimate = lambda result: result,
        on_tick: Callable[[Status], None] = lambda status: None,
        on_fault: Callable[[Status, Fault], None] = lambda status, fault: None,
    ) -> None:
        self.setup = setup
        self.outcome: Future[Analysis] = Future()
        """Done once the file is finished. After a fault it raises what went wrong."""
        self.analysis: Analysis | None = None
        """Set before `outcome`. After a fault it is of what was saved, if that can be read."""
        self._rig = rig
        self._strap = strap
        self._estimate = estimate
        self._on_tick = on_tick
        self._on_fault = on_fault
        self._engine = Engine(setup)
        self._status = self._engine.status()
        self._commands: deque[Command] = deque()
        self._entries: list[Entry] = []
        self._changes_recorded = 0
        self._row_in_hand: int | None = None
        self._heartbeat_due_s = math.inf
        self._ticked_at_s = time.monotonic()
        self._stalled = False
        self._leaving = False
        self._error: BaseException | None = None
        self._engine_fault: Fault | None = None
        self._announced_fault: Fault | None = None
        precompile()
        rig.prepare(setup)
        self._recorder = Recorder(sessions_folder, setup)
        self.path = self._recorder.path
        self._thread = threading.Thread(target=self._work, name="test", daemon=True)
        self._supervisor = threading.Thread(target=self._supervise, name="supervisor")
        self._thread.start()
        self._supervisor.start()

    def __enter__(self) -> "LiveTest":
        return self

    def __exit__(self, *_: object) -> None:
        """However the caller leaves, the test stops, the file is finished and the strap freed."""
        self._leaving = True
        self.command(Command.CLOSE)
        while not self.outcome.done():
            with suppress(KeyboardInterrupt):
                self.outcome.exception()

    @property
    def status(self) -> Status:
        """The engine's latest, or a stop if a fault has left no recovery to show one in."""
        return stopped(self._status) if self.cut_short else self._status

    @property
    def fault(self) -> Fault | None:
        return self._engine_fault or self._recorder.fault

    @property
    def cut_short(self) -> bool:
        """Whether a fault ended the test with no recovery, or in the middle of one."""
        if self._engine_fault:
            return True
        done = self._status.phase is Phase.DONE
        return done and self._recorder.fault is not None and not self.reached_recovery

    @property
    def is_over(self) -> bool:
        """Whether the engine has finished or failed. The result may still be on its way."""
        return self._engine_fault is not None or self._status.phase is Phase.DONE

    @property
    def reached_recovery(self) -> bool:
        return any(phase is Phase.RECOVERY for _, phase in self._engine.phase_changes)

    def command(self, command: Command) -> None:
        self._commands.append(command)

    def heartbeat(self, extra_s: float = 0.0) -> None:
        """Once called, it must be called again in time, or the test is interrupted."""
        self._heartbeat_due_s = (
            time.monotonic() + self.setup.protocol.signal.window_silent_s + extra_s
        )

    def watched_status(self) -> Status:
        """What to show a real person. A silent engine's last status is no longer true."""
        status = self.status
        if status.target_spm and self.has_stalled():
            return stopped(status)
        return unwatched(status) if self._is_silent() and not self.is_over else status

    def beat_spm(self) -> float | None:
        """The beat to play. Nobody is urged on unless the engine is watching their heart."""
        return None if self.has_stalled() else self.status.target_spm

    def has_stalled(self) -> bool:
        """Whether the engine fell silent while they jogged. Once seen, that ends the test."""
        if self.status.target_spm and self._is_silent():
            self._stalled = True
        return self._stalled

    def ended_in_stop(self) -> bool:
        """Why the beat fell silent: only a passed practice needs no alarm."""
        return self.status.phase is not Phase.REST

    def _is_silent(self) -> bool:
        return time.monotonic() - self._ticked_at_s > _ENGINE_SILENT_S

    # The test thread

    def _work(self) -> None:
        try:
            self._rig.run(self._conduct)
        except BaseException as error:
            self._crashed(error)

    async def _conduct(self, bluetooth: Bluetooth) -> None:
        sleep_meter = None if self._rig.source is Source.SIMULATED else SleepMeter()
        self._clock = SessionClock(asyncio.get_running_loop().time, sleep_meter)
        streaming = asyncio.create_task(link.stream(bluetooth, self._strap, self._from_strap))
        try:
            while not self.is_over:
                await asyncio.sleep(self._clock.schedule_tick())
                self._tick()
        except Exception as error:  # STOP must not wait for the strap to be released.
            self._crashed(error)
        finally:
            streaming.cancel()
            await asyncio.gather(streaming, return_exceptions=True)

    def _tick(self) -> None:
        self._ticked_at_s = time.monotonic()
        unseen = self._stalled or self._ticked_at_s > self._heartbeat_due_s
        unrecorded = self._recorder.fault is not None and self._engine.stop is None
        if unrecorded or (unseen and self._status.target_spm):
            self.command(Command.INTERRUPT)
        while self._commands:
            self._take(Kind.COMMAND, self._commands.popleft())
        self._take(Kind.TICK)
        if self._engine_fault:
            return
        self._on_tick(self.status)
        if command := self._rig.observe(self._status):
            self._take(Kind.COMMAND, command)

    def _from_strap(self, kind: Kind, name: str, data: bytes) -> None:
        try:
            self._take(kind, name, data)
        except Exception as error:  # bleak would swallow it, and the test would run on blind.
            self._crashed(error)

    def _take(self, kind: Kind, name: str = "", data: bytes = b"") -> None:
        if self.is_over:
            return
        engine = self._engine
        entry = Entry(self._clock.now_s(), kind, name, data)
        # Recorded first, so that an entry that the engine does not survive is in the file.
        self._entries.append(entry)
        self._recorder.add(entry)
        self._row_in_hand = len(self._entries)
        engine.handle(entry)
        if self._engine_fault:  # It hung for so long that the supervisor has ended the test.
            return
        if changes := engine.phase_changes[self._changes_recorded :]:
            self._recorder.add_changes(changes, engine.stop)
            self._changes_recorded += len(changes)
        self._status = engine.status()
        self._row_in_hand = None

    def _crashed(self, error: BaseException) -> None:
        self._fail(error, saving.crash_from(error, self._row_in_hand))

    def _fail(self, error: BaseException, fault: Fault) -> None:
        if self._engine_fault is None:  # Later errors only follow from the first.
            self._error = error
            self._engine_fault = fault

    # The supervisor thread

    def _supervise(self) -> None:
        try:
            self._wait_for_test_thread()
            self._save()
        except BaseException as error:
            self._crashed(error)
        self._announce_fault()
        if fault := self.fault:
            self.outcome.set_exception(self._error or CpsjtError(fault_message(fault, self.path)))
        else:
            assert self.analysis is not None
            self.outcome.set_result(self.analysis)

    def _wait_for_test_thread(self) -> None:
        silent_s = 0.0
        while self._thread.is_alive():
            ticked_at_s = self._ticked_at_s
            self._thread.join(_POLL_S)
            self._announce_fault()
            # Counting polls leaves out any time for which the whole program was suspended.
            silent_s = silent_s + _POLL_S if ticked_at_s == self._ticked_at_s else 0.0
            patient = self._status.phase is Phase.CHECK and not (self._leaving or self.is_over)
            if silent_s >= (_HUNG_IN_CHECK_AFTER_S if patient else HUNG_AFTER_S):
                self._give_up(silent_s)
                return

    def _give_up(self, silent_s: float) -> None:
        if not self.is_over:  # Otherwise only the strap's release is stuck, and the test stands.
            fault = Fault(
                kind=FaultKind.HANG,
                cause=f"no answer in {silent_s:.0f} s",
                stack=hangs.stack_of(self._thread),
                log_row=self._row_in_hand,
            )
            self._fail(hangs.HungError(fault.cause), fault)
            self._announce_fault()
        hangs.unwind(self._thread)
        self._thread.join(_UNWINDING_S)

    def _announce_fault(self) -> None:
        fault = self.fault
        if fault and fault is not self._announced_fault:
            self._announced_fault = fault
            with suppress(Exception):  # Nothing may come between a fault and saving the file.
                self._on_fault(self.status, fault)

    def _save(self) -> None:
        analysis = None
        try:
            if not self.fault:
                assert self._engine.stop is not None
                end_s = self._entries[-1].time_s
                test = RecordedTest(setup=self.setup, stop=self._engine.stop, end_s=end_s)
                analysis = saving.analyse_whole(self._entries, test, self._estimate)
        except Exception as error:
            self._crashed(error)
        finally:
            self._recorder.close(analysis.result if analysis else None, self.fault)
        if analysis is None or self.fault:
            # An unreadable file must not hide the fault that made it so.
            with suppress(CpsjtError, OSError):
                self.analysis = saving.analyse_saved(self.path, self._estimate)
        else:
            self.analysis = replace(analysis, result=replace(analysis.result, file=str(self.path)))
