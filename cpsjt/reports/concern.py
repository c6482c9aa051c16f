"""Stops after which the person needs checking. The screens and the report say the same."""

from cpsjt.trial.records import StopReason
from cpsjt.trial.result import Flag, Result

CHECK_THEM = "Check the person, then the strap."
_RHYTHM = "The heart rate fell, paused or jumped in a way that exercise does not explain."
_UNCONFIRMED = "A sudden jump in the heart rate, or a false reading, stopped the test."
_WHAT_NEXT = (
    "This is not a diagnosis: a loose or dry strap can cause it. If they feel unwell, follow "
    "your emergency procedure. Show the report to a doctor before they are tested again."
)


def concern_about(result: Result) -> str | None:
    """What happened and what to do, to follow `CHECK_THEM`. None for an ordinary result."""
    if result.stop_reason is StopReason.RHYTHM:
        return f"{_RHYTHM} {_WHAT_NEXT}"
    if Flag.LIMIT_UNCONFIRMED in result.flags:
        return f"{_UNCONFIRMED} {_WHAT_NEXT}"
    return None
