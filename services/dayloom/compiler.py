"""How Numba compiles and caches a kernel.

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
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numba.cpython.hashing  # Registers symbols that cached code may refer to.
from llvmlite.binding import parse_assembly
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def for_python(function: Callable[..., Any], *, stamp: float, on_miss: Callable[[], None]) -> Any:
    """Its cached code is stale once `stamp` changes."""
    if numba.config.DISABLE_JIT:
        return function
    compiled = _EntryPoint(function, targetoptions=_OPTIONS)
    try:
        compiled._cache = _Cache(function, stamp=stamp, on_miss=on_miss)
    except RuntimeError:
        _warn_of_no_cache()
    return compiled


def for_kernels(function: Callable[..., Any]) -> Any:
    return _Subroutine(function, targetoptions=_OPTIONS | {"no_cpython_wrapper": True})


class _EntryPoint(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it."""

    def _compilation_chain_init_hook(self) -> None:
        """Numba would search every installed package for extensions, which no kernel uses."""


class _Subroutine(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it. Their compiled code holds a copy of its own."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Numba would compile it again for each constant that it is passed.
        plain = numba.types.unliteral
        return super().get_call_template(
            [plain(each) for each in arguments],
            {name: plain(each) for name, each in keywords.items()},
        )


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any, *, stamp: float, on_miss: Callable[[], None]) -> None:
        super().__init__(function)
        self._cache_file = _CacheFiles(self._cache_path, self._impl.filename_base, stamp)
        self._on_miss = on_miss

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy, which cached code does not need.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if compiled := self._load_overload(signature, context):
                return compiled
        self._on_miss()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Numba keeps a kernel's bitcode for its callers, and each start would parse it. They have
        # copies of their own, so all that it needs to hold is the name that Python calls.
        name = compiled.fndesc.llvm_cpython_wrapper_name
        compiled.library._shared_module = parse_assembly(f'@"{name}" = global i8 0')
        super().save_overload(signature, compiled)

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
