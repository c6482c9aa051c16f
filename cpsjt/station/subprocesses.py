"""Model fitting in a process of its own, since scikit-learn would add 100 MB to a station's."""

import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

Value = TypeVar("Value")


def run_apart(work: Callable[..., Value], *arguments: object) -> Value:
    context, ignore_ctrl_c = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(1, context, signal.signal, ignore_ctrl_c) as pool:
        return pool.submit(work, *arguments).result()
