"""The one way that Dayloom compiles a function.

Numba's public `cache=True` would add a quarter of a second to every command, and would keep stale
code when a kernel's neighbour changes. So this extends its private cache, and pyproject.toml caps
its version.
"""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
import numba.cpython.hashing  # Registers symbols that cached code may refer to.
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

P = ParamSpec("P")
R = TypeVar("R")


@cache
def _last_change(folder: Path) -> float:
    return max(source.stat().st_mtime for source in folder.glob("*.py"))


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Numba watches only the kernel's own file, but inlines kernels and constants from others.
        self._cache_file._source_stamp = _last_change(Path(function.__code__.co_filename).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy, which cached code does not need.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
        return None

    def _guard_against_spurious_io_errors(self) -> AbstractContextManager[None]:
        return suppress(OSError)  # On a full disk, the kernel still runs.


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "note: compiled code cannot be saved, so every start is slow; "
        "set NUMBA_CACHE_DIR to a folder that you can write to"
    )


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use and cache on disk. Indexes are not checked: validate them first.

    A kernel releases the GIL, so a long call leaves health checks and other plugins running.
    One that calls `sum`, `max` or `searchsorted` on an array makes each start import SciPy.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:
        _warn_of_no_cache()
    return compiled
