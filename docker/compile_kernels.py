"""Compiles what a server needs into the installed package, while an image is built."""

import os
from pathlib import Path

import dayloom

# A kernel is kept only while its source's time stays the same, and a layer keeps whole seconds.
for source in Path(dayloom.__file__).parent.parent.glob("dayloom*/**/*.py"):
    seconds = int(source.stat().st_mtime)
    os.utime(source, (seconds, seconds))


def warm_up() -> None:
    # Imported only now, since a kernel notes its source's time as it is defined.
    from dayloom.models import store
    from dayloom.runtime import registry
    from dayloom.runtime.hosting import Host

    for plugin in registry.plugins().values():
        is_warm = Host(plugin, store.resolve(plugin)).warm_up()
        print(plugin.name, "is compiled" if is_warm else "has no model", flush=True)


if __name__ == "__main__":
    warm_up()
