"""Single key presses from a terminal, without waiting for Enter."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_NAMES = {"\r": "return", "\n": "return", "\x1b": "escape"}
_ARROWS = {"\x1b[A": "up", "\x1b[B": "down", "\x1b[C": "right", "\x1b[D": "left"}


def _named(typed: str) -> list[str]:
    return [_ARROWS[typed]] if typed in _ARROWS else [_NAMES.get(key, key) for key in typed]


@contextmanager
def key_presses() -> Iterator[Callable[[], list[str]]]:
    """Gives a function that returns the keys pressed since it was last called."""
    if not sys.stdin or not sys.stdin.isatty():
        yield list
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: _named(msvcrt.getwch()) if msvcrt.kbhit() else []
    else:
        import select
        import termios
        import tty

        terminal = sys.stdin.fileno()
        before = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)
        try:
            yield (
                lambda: (
                    _named(os.read(terminal, 64).decode(errors="ignore"))
                    if select.select([terminal], [], [], 0)[0]
                    else []
                )
            )
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
