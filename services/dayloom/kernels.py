"""The one way that Dayloom compiles a function. Numba is imported only when a kernel is called."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, update_wrapper
from operator import attrgetter
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use and cache on disk. Indexes are not checked: validate them first.

    A kernel releases the GIL, so a long call leaves health checks and other plugins running.
    One that calls `sum`, `max` or `searchsorted` on an array makes each start import SciPy.
    """
    return _Kernel(function)


@dataclass
class Hooks:
    """How a command hears of compiling, and shares it out."""

    # Called when a kernel is not in the cache.
    before_compiling: Callable[[], None] = lambda: None
    # If set, the kernels of other packages run as plain Python. That is slow, and small integers
    # overflow in it, so it serves only to reach these packages' kernels and get them compiled.
    compile_only: frozenset[str] | None = None


HOOKS = Hooks()


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        # Numba watches only the kernel's own file, but inlines kernels and constants from others.
        self._last_change = _last_change(function.__code__.co_filename)

    # So that a call goes straight to the compiled code, with no Python function in between.
    __call__: Any = property(attrgetter("compiled"))

    @cached_property
    def compiled(self) -> Any:
        from dayloom.compiler import for_python

        package = self._function.__module__.partition(".")[0]
        if HOOKS.compile_only is not None and package not in HOOKS.compile_only:
            return self._function
        return for_python(
            self._function, stamp=self._last_change, on_miss=lambda: HOOKS.before_compiling()
        )

    @cached_property
    def _subroutine(self) -> Any:
        from dayloom.compiler import for_kernels

        return for_kernels(self._function)

    @property
    def _numba_type_(self) -> Any:
        """What Numba finds when another kernel names this one."""
        return self._subroutine._numba_type_


@cache
def _last_change(file: str) -> float:
    return _last_change_in(Path(file).parent)


@cache
def _last_change_in(folder: Path) -> float:
    return max(source.stat().st_mtime for source in folder.glob("*.py"))
