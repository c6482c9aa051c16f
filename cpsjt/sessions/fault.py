"""A failure of the program or the computer that ended a test. The session file keeps it."""

from enum import StrEnum
from pathlib import Path

from cpsjt.validation import Checked


class FaultKind(StrEnum):
    CRASH = "crash"
    HANG = "hang"
    DISK = "disk"


class Fault(Checked):
    kind: FaultKind
    cause: str
    """One line, for the user."""
    stack: str = ""
    """Where it happened, for whoever mends the program."""
    log_row: int | None = None
    """The `rowid` of the entry that the engine was handling, if it was handling one."""

    @property
    def ended_engine(self) -> bool:
        """Without a disk the engine still watches the recovery. Otherwise nothing does."""
        return self.kind is not FaultKind.DISK


FAULT_WORDS = {
    FaultKind.CRASH: "The program failed",
    FaultKind.HANG: "The program stopped responding",
    FaultKind.DISK: "The disk is full or cannot be written",
}


def fault_message(fault: Fault, path: Path) -> str:
    """For the terminal, once the file is finished."""
    stop = f"{FAULT_WORDS[fault.kind]} ({fault.cause}), so the test was stopped."
    if not fault.ended_engine:
        remedy = "Free some space, or use another disk with --study."
        return f"{stop} What was saved is in {path}. {remedy}"
    return (
        f"{stop} Stay with the participant until they have recovered. What was saved is in {path}. "
        "Please report this fault, and keep that file, which shows where it happened."
    )
