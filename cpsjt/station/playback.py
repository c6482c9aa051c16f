"""A recorded test, run through the engine once so that any moment of it can be shown."""

from bisect import bisect_right

from cpsjt.log import Kind
from cpsjt.sessions.session import Session
from cpsjt.trial.engine import ReplayEngine
from cpsjt.trial.records import Phase
from cpsjt.trial.status import Status

_SEEK_S = 10.0
_SPEEDS = (0.25, 64.0)


class Playback:
    def __init__(self, session: Session, speed: float) -> None:
        self.setup, self.length_s = session.test.setup, session.test.end_s
        self.position_s, self.speed, self.paused = 0.0, speed, False
        engine = ReplayEngine(session.test, session.phase_changes)
        self.statuses = [engine.status()]
        for entry in session.entries():
            engine.handle(entry)
            if entry.kind != Kind.PACKET:
                self.statuses.append(engine.status())

    @property
    def status(self) -> Status:
        return self.statuses[
            bisect_right(self.statuses, self.position_s, key=lambda s: s.time_s) - 1
        ]

    @property
    def finished(self) -> bool:
        return self.position_s >= self.length_s

    def beat_spm(self) -> float | None:
        return None if self.paused else self.status.target_spm

    def ended_in_stop(self) -> bool:
        return self.status.phase is Phase.RECOVERY

    def advance(self, real_s: float) -> None:
        if not self.paused:
            self.seek(self.position_s + real_s * self.speed)

    def seek(self, time_s: float) -> None:
        self.position_s = min(max(time_s, 0), self.length_s)

    def press(self, key: str) -> None:
        if key == " ":
            self.paused ^= True
        elif key in ("left", "right"):
            self.seek(self.position_s + (_SEEK_S if key == "right" else -_SEEK_S))
        elif key in ("up", "down"):
            self.speed = min(max(self.speed * (2 if key == "up" else 0.5), _SPEEDS[0]), _SPEEDS[1])
        elif key == "escape":
            self.seek(self.length_s)
