"""How a test moves from phase to phase. The diagram in docs/architecture.md is drawn from this.

Someone jogs in the practice and in the exercise. A stop there leads to the recovery, in which the
heart is still watched; a stop at any other time ends the test. A trigger that has no row for the
current phase is ignored.
"""

from enum import StrEnum

from cpsjt.trial.records import Phase


class Trigger(StrEnum):
    GO = "go"
    TIME_UP = "time up"
    SETBACK = "setback"
    """The practice failed, or it is no longer safe to begin."""
    STOP = "stop"
    CLOSE = "close"


JOGGING = (Phase.PRACTICE, Phase.EXERCISE)

TRANSITIONS: dict[tuple[Phase, Trigger], Phase] = {
    (Phase.CHECK, Trigger.GO): Phase.PRACTICE,
    (Phase.CHECK, Trigger.STOP): Phase.DONE,
    (Phase.PRACTICE, Trigger.TIME_UP): Phase.REST,
    (Phase.PRACTICE, Trigger.SETBACK): Phase.CHECK,
    (Phase.PRACTICE, Trigger.STOP): Phase.RECOVERY,
    (Phase.REST, Trigger.GO): Phase.COUNTDOWN,
    (Phase.REST, Trigger.STOP): Phase.DONE,
    (Phase.COUNTDOWN, Trigger.TIME_UP): Phase.EXERCISE,
    (Phase.COUNTDOWN, Trigger.SETBACK): Phase.REST,
    (Phase.COUNTDOWN, Trigger.STOP): Phase.DONE,
    (Phase.EXERCISE, Trigger.STOP): Phase.RECOVERY,
    (Phase.RECOVERY, Trigger.TIME_UP): Phase.DONE,
    (Phase.RECOVERY, Trigger.CLOSE): Phase.DONE,
}


def waits_for_go(phase: Phase) -> bool:
    return (phase, Trigger.GO) in TRANSITIONS


def mermaid_diagram() -> str:
    arrows = [f"{old} --> {new}: {trigger}" for (old, trigger), new in TRANSITIONS.items()]
    return "\n    ".join(["stateDiagram-v2", f"[*] --> {Phase.CHECK}", *arrows])
