"""A few numbers that all the workers of one server share, such as what is left of a budget."""

import hashlib
import mmap
import os
import threading
import weakref
from pathlib import Path

FOLDER_VARIABLE = "DAYLOOM_WORKERS_FOLDER"  # A server sets it for its workers.
_FLOAT_BYTES = 8


class SharedNumbers:
    """`with numbers as values:` gives one thread of one process at a time `count` floats.

    They start at 0. Workers that use the same name see the same values. In any other process,
    they are this object's own.
    """

    def __init__(self, name: str, *, count: int) -> None:
        self._threads = threading.Lock()
        self._file: int | None = None
        size = count * _FLOAT_BYTES
        memory: bytearray | mmap.mmap = bytearray(size)
        if folder := os.environ.get(FOLDER_VARIABLE):
            # A digest, since a name need not suit a file system.
            path = Path(folder, hashlib.sha256(name.encode()).hexdigest())
            self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            weakref.finalize(self, os.close, self._file)
            os.ftruncate(self._file, size)
            memory = mmap.mmap(self._file, size)
        self._values = memoryview(memory).cast("d")

    def __enter__(self) -> "memoryview[float]":
        self._threads.acquire()
        if self._file is not None:
            # The kernel frees a file's lock if its holder is killed.
            os.lockf(self._file, os.F_LOCK, 0)
        return self._values

    def __exit__(self, *_: object) -> None:
        if self._file is not None:
            os.lockf(self._file, os.F_ULOCK, 0)
        self._threads.release()
