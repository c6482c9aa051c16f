"""How long jobs tell of their progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many steps are done and how many there are."""


def no_progress(doing: str, done: int, total: int) -> None:
    """For callers who do not want to know."""
