"""The one way that Dayloom compiles a function.

Numba's public `cache=True` would add a quarter of a second to every command, and would keep stale
code when a kernel's neighbour changes. Its `njit` also wraps every function for Python and for C,
which is a quarter of the time to compile. So this extends its private classes, and pyproject.toml
caps its version.
"""

import hashlib
import logging
import pickle
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
import numba.cpython.hashing  # Registers symbols that cached code may refer to.
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from dayloom.kernel_hooks import HOOKS

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use and cache on disk. Indexes are not checked: validate them first.

    A kernel releases the GIL, so a long call leaves health checks and other plugins running.
    One that calls `sum`, `max` or `searchsorted` on an array makes each start import SciPy.
    """
    if numba.config.DISABLE_JIT:
        return function
    return _Kernel(function, targetoptions=_OPTIONS)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it."""

    @cached_property
    def _subroutine(self) -> "_Subroutine":
        return _Subroutine(self.py_func, targetoptions=_OPTIONS | {"no_cpython_wrapper": True})

    @property
    def _numba_type_(self) -> Any:
        """What another kernel finds under this one's name."""
        return self._subroutine._numba_type_

    def _compile_for_args(self, *arguments: Any) -> Any:
        package = self.py_func.__module__.partition(".")[0]
        if HOOKS.compile_only is not None and package not in HOOKS.compile_only:
            return self.py_func
        if isinstance(self._cache, NullCache):
            # Finding a folder takes time, and most kernels are never called from Python.
            try:
                self._cache = _Cache(self.py_func)
            except RuntimeError:
                _warn_of_no_cache()
        return super()._compile_for_args(*arguments)


class _Subroutine(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it. Their compiled code holds a copy of its own."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Numba would compile it again for each constant that it is passed.
        plain = numba.types.unliteral
        return super().get_call_template(
            [plain(each) for each in arguments],
            {name: plain(each) for name, each in keywords.items()},
        )


@cache
def _last_change(folder: Path) -> float:
    return max(source.stat().st_mtime for source in folder.glob("*.py"))


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Numba watches only the kernel's own file, but inlines kernels and constants from others.
        stamp = _last_change(Path(function.__code__.co_filename).parent)
        self._cache_file = _CacheFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy, which cached code does not need.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if compiled := self._load_overload(signature, context):
                return compiled
        if HOOKS.before_compiling:
            HOOKS.before_compiling()
        return None

    def _guard_against_spurious_io_errors(self) -> AbstractContextManager[None]:
        return suppress(OSError)  # On a full disk, the kernel still runs.


class _CacheFiles(IndexDataCacheFile):  # type: ignore[misc]
    """A file for each signature, with no index.

    Numba numbers its files, so two processes that save at once can each take the other's code.
    """

    def save(self, key: Any, compiled: Any) -> None:
        with self._open_for_write(self._path(key)) as file:
            pickle.dump((self._version, self._source_stamp), file)
            file.write(self._dump((key, compiled)))

    def load(self, key: Any) -> Any:
        with Path(self._path(key)).open("rb") as file:
            if pickle.load(file) != (self._version, self._source_stamp):
                return None
            saved_key, compiled = pickle.load(file)
        return compiled if saved_key == key else None

    def _path(self, key: Any) -> str:
        signature, processor, _ = key
        digest = hashlib.sha256(repr((signature, processor)).encode()).hexdigest()[:16]
        return self._data_path(self._index_name.replace(".nbi", f".{digest}.nbc"))


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "note: compiled code cannot be saved, so every start is slow; "
        "set NUMBA_CACHE_DIR to a folder that you can write to"
    )
