"""All that the window can be asked to show. None is unknown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

STOP_SIGN_S = 6.0
CUE_WORDS = {"faster": "FASTER", "ease_off": "EASE OFF", "lift_knees": "LIFT YOUR KNEES"}
ALARM_TITLE = "CHECK THEM NOW"
EMERGENCY_WORDS = (
    "If they are unwell, call for emergency help. If they do not respond and are not breathing "
    "normally, start CPR and send for a defibrillator."
)


@dataclass(frozen=True)
class Alert:
    """What is wrong, and what to do about it."""

    headline: str
    advice: str


@dataclass(frozen=True, slots=True)
class View:
    """One moment of a test."""

    participant: str
    label: str | None
    """Such as SIMULATED, for anything but a real test in progress."""
    time_s: float
    phase: str
    phase_s: float
    remaining_s: float | None
    ready: bool
    notice: str | None
    level: int | None
    level_count: int
    exercise_s: float
    progress: float
    """From 0 to 1 over all levels."""
    target_spm: float | None
    cadence_spm: float | None
    judges_pace: bool
    cue: str
    danger: float
    """0 with the lion far off, 1 as it catches."""
    lion_warns: bool
    heart_rate_bpm: float | None
    limit_bpm: float
    signal: str
    stop_words: str | None
    strap: str | None
    strap_notice: str | None
    battery_percent: int | None
    ecg_times_s: Floats
    ecg_uv: Floats
    beats_s: Floats
    warning: str | None = None
    """What the operator must know about this stop, for the whole recovery."""
    alarm: Alert | None = None
    """Someone who is recovering needs the operator now."""

    @property
    def shows_stop_sign(self) -> bool:
        has_stopped = self.phase == "recovery" or (self.phase == "check" and bool(self.stop_words))
        return has_stopped and self.phase_s < STOP_SIGN_S


@dataclass(frozen=True)
class Transport:
    """The state of a replay."""

    length_s: float
    speed: float
    paused: bool


@dataclass(frozen=True)
class Summary:
    """A finished test."""

    participant: str
    label: str | None
    headline: str
    figures: Sequence[tuple[str, str]]
    notes: Sequence[str]
    time_s: Floats
    """From the start of exercise."""
    heart_rate_bpm: Floats
    exercise_s: float
    limit_bpm: float | None
    hint: str
    warning: Alert | None = None


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def whole(value: float | None) -> str:
    return "–" if value is None else f"{value:.0f}"
