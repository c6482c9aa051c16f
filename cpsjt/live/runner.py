"""One test, from connecting to the saved result, on a worker thread."""

import asyncio
import itertools
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cpsjt.live.rig import Rig
from cpsjt.log import TICK_S, Entry, Kind
from cpsjt.records.recorder import Recorder
from cpsjt.straps import link
from cpsjt.straps.discovery import Bluetooth, FoundStrap
from cpsjt.trial.analysis import Analysis, analyse_test, decode_log
from cpsjt.trial.engine import Engine
from cpsjt.trial.facts import Command, Phase, RecordedTest, Setup
from cpsjt.trial.precompile import precompile
from cpsjt.trial.result import Result
from cpsjt.trial.status import Status

_ENGINE_SILENT_S = 1.5


class LiveTest:
    """Its public names are for any thread; the rest happens on its own."""

    def __init__(
        self,
        setup: Setup,
        rig: Rig,
        strap: FoundStrap,
        sessions_folder: Path,
        *,
        estimate: Callable[[Result], Result] = lambda result: result,
        on_tick: Callable[[Status], None] = lambda status: None,
    ) -> None:
        self.setup, self._rig, self._strap = setup, rig, strap
        self._estimate, self._on_tick = estimate, on_tick
        self._engine = Engine(setup)
        self.status = self._engine.status()
        self.outcome: Future[Analysis] = Future()
        self._commands: deque[Command] = deque()
        self._entries: list[Entry] = []
        self._changes_recorded = 0
        self._heartbeat_due_s, self._ticked_at_s = math.inf, -math.inf
        self._crash: Exception | None = None
        self._stalled = False
        precompile()
        rig.prepare(setup)
        self._recorder = Recorder(sessions_folder, setup)
        self.path = self._recorder.path
        self._thread = threading.Thread(target=self._work, name="test")
        self._thread.start()

    def __enter__(self) -> "LiveTest":
        return self

    def __exit__(self, *_: object) -> None:
        """However the caller leaves, the test stops, the file is finished and the strap freed."""
        self.command(Command.CLOSE)
        while self._thread.is_alive():
            with suppress(KeyboardInterrupt):
                self._thread.join()

    def command(self, command: Command) -> None:
        self._commands.append(command)

    def heartbeat(self, extra_s: float = 0.0) -> None:
        """Once called, it must be called again in time, or the test is interrupted."""
        self._heartbeat_due_s = (
            time.monotonic() + self.setup.protocol.signal.window_silent_s + extra_s
        )

    def beat_spm(self) -> float | None:
        """The beat to play. Nobody is urged on unless the engine is watching their heart."""
        return None if self.has_stalled() else self.status.target_spm

    def has_stalled(self) -> bool:
        """Whether the engine fell silent while they jogged. Once seen, that ends the test."""
        if self.status.target_spm and time.monotonic() - self._ticked_at_s > _ENGINE_SILENT_S:
            self._stalled = True
        return self._stalled

    def ended_in_stop(self) -> bool:
        """Why the beat fell silent: only a passed practice needs no alarm."""
        return self.status.phase is not Phase.REST

    @property
    def reached_recovery(self) -> bool:
        return any(phase is Phase.RECOVERY for _, phase in self._engine.phase_changes)

    def _work(self) -> None:
        analysis = None
        try:
            try:
                self._rig.run(self._conduct)
                analysis = self._analyse()
            finally:
                self._ticked_at_s = -math.inf
                self._recorder.close(analysis.result if analysis else None)
        except BaseException as error:
            self.outcome.set_exception(error)
        else:
            self.outcome.set_result(
                replace(analysis, result=replace(analysis.result, file=str(self.path)))
            )

    async def _conduct(self, bluetooth: Bluetooth) -> None:
        self._clock = asyncio.get_running_loop().time
        self._origin_s = self._clock()
        streaming = asyncio.create_task(link.stream(bluetooth, self._strap, self._from_strap))
        try:
            for tick in itertools.count(1):
                await asyncio.sleep(self._origin_s + tick * TICK_S - self._clock())
                self._tick()
                if self._engine.phase is Phase.DONE:
                    break
        finally:
            streaming.cancel()
            await asyncio.gather(streaming, return_exceptions=True)

    def _tick(self) -> None:
        if self._crash:
            raise self._crash
        if self._recorder.failure:
            self.command(Command.CLOSE)
        if self.status.target_spm and (self._stalled or time.monotonic() > self._heartbeat_due_s):
            self.command(Command.INTERRUPT)
        while self._commands:
            self._take(Kind.COMMAND, self._commands.popleft())
        self._take(Kind.TICK)
        self._ticked_at_s = time.monotonic()
        self._on_tick(self.status)
        if command := self._rig.observe(self.status):
            self._take(Kind.COMMAND, command)

    def _from_strap(self, kind: Kind, name: str, data: bytes) -> None:
        try:
            self._take(kind, name, data)
        except Exception as error:  # bleak would swallow it, and the test would run on blind.
            self._crash = error

    def _take(self, kind: Kind, name: str = "", data: bytes = b"") -> None:
        engine = self._engine
        if engine.phase is Phase.DONE:
            return
        entry = Entry(round(self._clock() - self._origin_s, 6), kind, name, data)
        engine.handle(entry)
        self.status = engine.status()
        self._entries.append(entry)
        self._recorder.add(entry, engine.phase_changes[self._changes_recorded :], engine.stop)
        self._changes_recorded = len(engine.phase_changes)

    def _analyse(self) -> Analysis:
        assert self._engine.stop is not None
        test = RecordedTest(setup=self.setup, stop=self._engine.stop, end_s=self._engine.now_s)
        analysis = analyse_test(decode_log(self._entries), test)
        try:
            return replace(analysis, result=self._estimate(analysis.result))
        except Exception as error:  # Nothing wrong with the study may cost this test its result.
            return replace(analysis, result=replace(analysis.result, note=f"No estimate: {error}"))
