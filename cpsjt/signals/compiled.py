"""How the per-sample loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

Record = Any
"""One element of a structured array, whose fields compiled code reads as attributes."""


def compiled(function: Function) -> Function:
    """Compile with exact IEEE arithmetic, so a result never depends on where a chunk ends."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def compiled_in_place(function: Function) -> Function:
    """Compile a function that allocates nothing, without the cost of reference counts."""
    return cast(Function, numba.njit(cache=True, error_model="numpy", _nrt=False)(function))


def compiled_window(function: Function) -> Function:
    """As `compiled_in_place`, with sums reordered for SIMD. For windows of fixed length only."""
    fastmath = {"reassoc", "contract", "arcp", "nsz", "afn"}
    jit = numba.njit(cache=True, error_model="numpy", _nrt=False, fastmath=fastmath)
    return cast(Function, jit(function))
