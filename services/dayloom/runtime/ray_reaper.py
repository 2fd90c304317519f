"""Ends what a private Ray cluster leaves behind when the process that started it is killed.

The kernel kills Ray's raylet with that process, but the raylet's agents then wait for minutes to
report the death to a cluster that is gone. So a process of its own notes them while Ray starts,
and kills them when its standard input closes, as it does however the parent ends.
"""

import os
import select
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

_SECONDS_BETWEEN_LOOKS = 0.2


@contextmanager
def watching() -> Iterator[Callable[[], None]]:
    """Start Ray within this block, and call what it yields once Ray has started."""
    # In a session of its own, so that a signal to the whole process group does not stop it.
    with subprocess.Popen(
        [sys.executable, "-P", __file__, str(os.getpid())],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as reaper:

        def started() -> None:
            assert reaper.stdin is not None
            with suppress(BrokenPipeError):
                reaper.stdin.write(b"\n")

        yield started


def _under_the_raylet(parent: psutil.Process) -> set[psutil.Process]:
    with suppress(psutil.Error):
        for child in parent.children():
            if child.name() == "raylet":
                return set(child.children(recursive=True))
    return set()


def _workers() -> set[psutil.Process]:
    """This cluster's, known by its token. One that is still starting misses the raylet's death."""
    token = os.environ["RAY_AUTH_TOKEN"]
    found = set()
    for process in psutil.process_iter(["environ"]):
        environment = process.info["environ"] or {}
        if environment.get("RAY_AUTH_TOKEN") == token and "RAY_RAYLET_PID" in environment:
            found.add(process)
    return found


def _reap(parent: psutil.Process) -> None:
    found: set[psutil.Process] = set()
    is_starting = True
    while is_starting:
        is_starting = not select.select([sys.stdin], [], [], _SECONDS_BETWEEN_LOOKS)[0]
        found |= _under_the_raylet(parent)
    sys.stdin.read()
    for process in found | _workers():
        with suppress(psutil.Error):
            process.kill()  # psutil refuses if the id has passed to another process.


if __name__ == "__main__":
    _reap(psutil.Process(int(sys.argv[1])))
