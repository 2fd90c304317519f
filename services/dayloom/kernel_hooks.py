"""How a command hears of compiling, and shares it out. It can set these without importing Numba."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class KernelHooks:
    # Called when a kernel is not in the cache.
    before_compiling: Callable[[], None] | None = None
    # If set, the kernels of other packages run as plain Python. That is slow, and small integers
    # overflow in it, so it serves only to reach these packages' kernels and get them compiled.
    compile_only: frozenset[str] | None = None


HOOKS = KernelHooks()
