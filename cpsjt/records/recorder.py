"""Writes a session on its own thread, so that a slow disk never delays a stop."""

import itertools
import json
import sqlite3
import sys
import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from cpsjt import __version__
from cpsjt.errors import CpsjtError
from cpsjt.log import Entry
from cpsjt.records.files import SESSION_SUFFIX, safe_name
from cpsjt.records.session import RESULT, SCHEMA, SET_FACT
from cpsjt.trial.facts import Phase, Setup, Stop
from cpsjt.trial.result import Result

_COMMIT_EVERY_S = 0.25

Statement = tuple[str, Sequence[object]]


class Recorder:
    def __init__(self, folder: Path, setup: Setup) -> None:
        self.path = _new_file(folder, setup)
        self.failure: sqlite3.Error | None = None
        self._pending: deque[list[Statement]] = deque()
        self._closing = threading.Event()
        self._database = sqlite3.connect(self.path, check_same_thread=False)
        # The lock, which dies with the process, tells readers that the test is still running.
        self._database.executescript(f"PRAGMA locking_mode = EXCLUSIVE; {SCHEMA}")
        versions = json.dumps({"cpsjt": __version__, "python": sys.version.split()[0]})
        with self._database:
            self._database.execute(SET_FACT, ("setup", setup.model_dump_json()))
            self._database.execute(SET_FACT, ("versions", versions))
        self._thread = threading.Thread(target=self._write_until_closed, name="recorder")
        self._thread.start()

    def add(self, entry: Entry, changes: Sequence[tuple[float, Phase]], stop: Stop | None) -> None:
        """Queue an entry together with the phase changes and the stop that it caused."""
        statements: list[Statement] = [("INSERT INTO log VALUES (?, ?, ?, ?)", entry)]
        if changes:
            statements += [("INSERT INTO phases VALUES (?, ?)", change) for change in changes]
            statements += [(SET_FACT, ("stop", stop.model_dump_json()))] if stop else []
        self._pending.append(statements)

    def close(self, result: Result | None) -> None:
        if result:
            self._pending.append([(SET_FACT, ("result", RESULT.dump_json(result).decode()))])
        self._closing.set()
        self._thread.join()
        self._database.close()
        if self.failure:
            raise CpsjtError(
                f"{self.path} could not be written to its end ({self.failure}), so the test was "
                "stopped. Free some space, or use another disk with --study."
            )

    def _write_until_closed(self) -> None:
        closing = False
        try:
            while not closing:
                closing = self._closing.wait(_COMMIT_EVERY_S)
                with self._database:
                    for _ in range(len(self._pending)):
                        for statement in self._pending.popleft():
                            self._database.execute(*statement)
        except sqlite3.Error as error:
            self.failure = error


def _new_file(folder: Path, setup: Setup) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    stem = f"{safe_name(setup.participant.id)}_{setup.started_at:%Y%m%d_%H%M%S}"
    for number in itertools.count(1):
        path = folder / f"{stem}{f'_{number}' if number > 1 else ''}{SESSION_SUFFIX}"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        return path
    raise AssertionError
