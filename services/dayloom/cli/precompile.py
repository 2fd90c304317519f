"""Compiles the named plugins' own kernels into the cache. `compiling.py` starts it."""

import gc
import sys
from collections.abc import Sequence

from dayloom.kernels import HOOKS
from dayloom.models import store
from dayloom.runtime import registry
from dayloom.runtime.hosting import Host


def precompile(names: Sequence[str]) -> None:
    plugins = [registry.plugin(name) for name in names]
    # The command that started this is compiling the timeline meanwhile.
    HOOKS.compile_only = frozenset(plugin.servicer.partition(".")[0] for plugin in plugins)
    for plugin in plugins:
        Host(plugin, store.resolve(plugin)).warm_up()


if __name__ == "__main__":
    gc.set_threshold(100_000)  # As in `main`.
    precompile(sys.argv[1:])
