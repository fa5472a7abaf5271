"""The decorator for Numba kernels."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything that fastmath allows, except assuming that there are no infinities.
_FAST = {"nsz", "arcp", "contract", "afn", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile a function on first use. It releases the GIL, and is cached on disk wherever Numba can write."""
    compiled = numba.njit(nogil=True, fastmath=_FAST, error_model="numpy")(function)
    with suppress(RuntimeError):  # Neither the package nor the home folder is writable: each process compiles anew.
        compiled.enable_caching()
    return cast(Function, compiled)
