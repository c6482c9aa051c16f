"""Ways to get past a thread that never returns. Python cannot kill one."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

Value = TypeVar("Value")


class HungError(Exception):
    """A thread was given up on."""


def within(timeout_s: float, work: Callable[[], Value]) -> Value:
    """Do some work on a thread that cannot hold up the program's exit, or raise `HungError`."""
    outcome: Future[Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, name="bounded", daemon=True)
    thread.start()
    if not wait([outcome], timeout_s).done:
        unwind(thread)
        raise HungError(f"no answer in {timeout_s:g} s")
    return outcome.result()


def stack_of(thread: threading.Thread) -> str:
    frame = sys._current_frames().get(thread.ident or 0)
    return "".join(traceback.format_stack(frame)) if frame else ""


def unwind(thread: threading.Thread) -> None:
    """Raise `HungError` in a thread as soon as it runs any Python.

    An endless loop would otherwise take the interpreter from every other thread for 5 ms at
    each row read and each picture drawn. A thread that is blocked stays blocked.
    """
    if thread.ident is not None and thread.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident), ctypes.py_object(HungError)
        )
