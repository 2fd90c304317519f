"""Compiles what a server needs into the installed package, while an image is built."""

import os
from pathlib import Path

import dayloom
from dayloom.models import store
from dayloom.runtime import registry
from dayloom.runtime.hosting import Host

# A kernel is kept only while its source's time stays the same, and a layer keeps whole seconds.
for source in Path(dayloom.__file__).parent.parent.glob("dayloom*/**/*.py"):
    seconds = int(source.stat().st_mtime)
    os.utime(source, (seconds, seconds))

for plugin in registry.plugins().values():
    is_warm = Host(plugin, store.resolve(plugin)).warm_up()
    print(plugin.name, "is compiled" if is_warm else "has no model", flush=True)
