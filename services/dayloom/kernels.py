"""The one way that Dayloom compiles a function."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numba

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use and cache on disk. Indexes are not checked: validate them first.

    A kernel releases the GIL, so a long call leaves health checks and other plugins running.
    """
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
