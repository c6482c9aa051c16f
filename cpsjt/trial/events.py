"""What the engine returns for an entry of the log. Most entries give nothing."""

from dataclasses import dataclass

from cpsjt.trial.records import Phase, Stop


@dataclass(frozen=True)
class PhaseEntered:
    time_s: float
    phase: Phase


@dataclass(frozen=True)
class Stopped:
    stop: Stop


Event = PhaseEntered | Stopped
