"""A kernel that warming up misses would be compiled during someone's call, for seconds."""

import gc
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np

import dayloom
from dayloom.events.events import MINUTE, Kind
from dayloom.kernels import _Kernel
from dayloom.models import store
from dayloom.runtime import registry
from dayloom.runtime.hosting import Host
from dayloom.simulation.people import simulate

COMMANDS = (
    "usage",
    "sessions",
    "measures",
    "usual",
    "tasks",
    "routines",
    "habits",
    "next-task",
    "next-app",
    "long-session",
)


def loaded_kernels():
    kernels = [each for each in gc.get_objects() if type(each) is _Kernel]
    return {
        f"{each.__module__}.{each.__name__}{signature}"
        for each in kernels
        if "compiled" in vars(each)
        for signature in each.compiled.signatures
    }


def kernels_that_calls_add():
    [person] = simulate(days=21, seed=5)
    later = np.arange(len(person)) > len(person) // 2
    opens = person.take(person.kind == Kind.APP_OPEN)
    logs = [
        person,
        opens,
        replace(opens, duration=opens.app % 3 * np.int32(MINUTE)),
        replace(person, time=person.time - later * 600 * MINUTE),
        replace(person, device=later.astype(np.int32), devices=("", "tablet")),
    ]
    for plugin in registry.plugins().values():
        Host(plugin, store.resolve(plugin)).warm_up()
    warm = loaded_kernels()
    for log in logs:
        for command in COMMANDS:
            dayloom.Local().run(command, log)
    return sorted(warm), sorted(loaded_kernels() - warm)


def test_warming_up_loads_every_kernel_that_calls_need():
    """In a process of its own, since other tests have loaded kernels into this one."""
    done = subprocess.run([sys.executable, __file__], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    warm, added = json.loads(done.stdout)
    assert warm
    assert not added


if __name__ == "__main__":
    print(json.dumps(kernels_that_calls_add()))
