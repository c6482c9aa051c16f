"""What the monitor knows of every station, from messages that may be anything."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import ValidationError

from cpsjt.telemetry.messages import Outcome, Presence, State

SILENT_AFTER_S = 2.0
MOST_STATIONS = 500
_LARGEST_MESSAGE_BYTES = 8192
_NEAR_LIMIT_BPM = 10
_STOP_ALARM_S = 30
_FORGET_IDLE_S = 600
_TOPIC = re.compile(r"cpsjt/v1/[^/]+/([A-Za-z0-9_-]{1,40})/(state|event|presence|result/\w+)")
_TESTING = ("practice", "countdown", "exercise", "recovery")
_RECOVERY_ALARMS = {
    "lost": "ALARM no HR",
    "collapsing": "ALARM HR falling",
    "rising": "ALARM HR rising",
}
_FAULTS = {"crash": "STOP crashed", "hang": "STOP not answering", "disk": "STOP disk full"}


@dataclass
class _Station:
    state: State
    heard_s: float
    online: bool = True


class Row(NamedTuple):
    urgency: int
    """0 is the most urgent."""
    station: str
    alarm: str
    state: State | None
    """None while the station is silent, as its last numbers are no longer true."""
    participant: str | None


class Board:
    def __init__(self, on_result: Callable[[str, Outcome], None]) -> None:
        self.ignored = 0
        self._on_result = on_result
        self._stations: dict[str, _Station] = {}

    def take(self, topic: str, payload: bytes, now_s: float) -> None:
        match = _TOPIC.fullmatch(topic)
        if not match or len(payload) > _LARGEST_MESSAGE_BYTES:
            self.ignored += 1
            return
        name, kind = match.groups()
        try:
            if kind == "state":
                self._take_state(name, State.model_validate_json(payload), now_s)
            elif kind == "presence" and name in self._stations:
                self._stations[name].online = Presence.model_validate_json(payload).online
            elif kind.startswith("result"):
                self._on_result(name, Outcome.model_validate_json(payload))
        except ValidationError:
            self.ignored += 1

    def _take_state(self, name: str, state: State, now_s: float) -> None:
        if name in self._stations or len(self._stations) < MOST_STATIONS:
            self._stations[name] = _Station(state, now_s)
        else:
            self.ignored += 1

    def rows(self, now_s: float) -> list[Row]:
        """Alarms first; at each urgency, real tests before simulations and replays."""
        self._stations = {
            name: station
            for name, station in self._stations.items()
            if station.state.phase in _TESTING or now_s - station.heard_s < _FORGET_IDLE_S
        }
        rows = [
            (_row(name, station, now_s), station.state.mode != "live")
            for name, station in self._stations.items()
        ]
        return [
            row
            for row, _ in sorted(rows, key=lambda each: (each[0].urgency, each[1], each[0].station))
        ]


def _fault_alarm(fault: str) -> str:
    return _FAULTS.get(fault, f"STOP {fault}")


def _row(name: str, station: _Station, now_s: float) -> Row:
    state = station.state
    if not station.online or now_s - station.heard_s > SILENT_AFTER_S:
        if state.fault:  # The program ends after a fault, which says more than its silence.
            return Row(0, name, _fault_alarm(state.fault), None, state.participant)
        testing = state.phase in _TESTING
        alarm = "SILENT" if testing or station.online else "closed"
        return Row(0 if testing else 5, name, alarm, None, state.participant)
    urgency = 3 if state.phase in _TESTING else 4
    alarm = ""
    recovering = state.phase == "recovery"
    if recovering and state.alarm:
        urgency = 0
        alarm = _RECOVERY_ALARMS.get(state.alarm, f"ALARM {state.alarm}")
    elif recovering and state.stop_reason == "rhythm":
        urgency = 0
        alarm = "STOP check person"
    elif state.fault:
        urgency = 0
        alarm = _fault_alarm(state.fault)
    elif state.target_spm and state.heart_rate_bpm is None:
        urgency = 0
        alarm = "NO HEART RATE"
    elif recovering and (state.phase_s or 0) < _STOP_ALARM_S:
        urgency = 1
        alarm = f"STOP {state.stop_reason}"
    elif (
        state.heart_rate_bpm and state.heart_rate_bpm >= (state.stop_hr_bpm or 0) - _NEAR_LIMIT_BPM
    ):
        urgency = 2
        alarm = "NEAR LIMIT"
    return Row(urgency, name, alarm, state, state.participant)
