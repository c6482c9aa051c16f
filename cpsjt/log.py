"""The ordered log of which a test is a pure function."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    PACKET = "packet"
    """Bytes from the strap, named by the first 8 digits of their characteristic's UUID."""
    LINK = "link"
    """`connected` with a `StrapInfo` as JSON, or `down` with a `LinkProblem` as JSON."""
    COMMAND = "command"
    """An operator's `Command`."""
    TICK = "tick"


class Entry(NamedTuple):
    time_s: float
    """Host time since the session began."""
    kind: str
    name: str = ""
    data: bytes = b""


TICK_S = 0.1
CONNECTED = "connected"
DOWN = "down"
