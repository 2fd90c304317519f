"""Gzip and tar files as streams, with a limit on how far a small file may swell."""

import gzip
import io
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any, cast

from dayloom.errors import InputError, LimitError
from dayloom.limits import MEGABYTE

# Real logs unpack to between 5 and 40 times their size.
MAX_RATIO = 100
ALWAYS_UNPACKED = 64 * MEGABYTE
_GZIP_MAGIC = b"\x1f\x8b"
_TAR_MAGIC = b"ustar"
_TAR_MAGIC_AT = 257


def check_unpacked(name: str, *, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, MAX_RATIO * packed):
        raise LimitError(
            f"{name} unpacks to more than the limit of {MAX_RATIO} times its size, "
            "which no real log does; if it is one, unpack it first"
        )


def is_gzip(stream: IO[bytes]) -> bool:
    return _start(stream, len(_GZIP_MAGIC)) == _GZIP_MAGIC


def is_tar(stream: IO[bytes]) -> bool:
    return _start(stream, _TAR_MAGIC_AT + len(_TAR_MAGIC))[_TAR_MAGIC_AT:] == _TAR_MAGIC


def _start(stream: IO[bytes], size: int) -> bytes:
    start = stream.read(size)
    stream.seek(0)
    return start


class _Gunzipped(io.RawIOBase):
    """Checks the limit as it goes, since the size that a gzip file states cannot be trusted."""

    def __init__(self, packed: IO[bytes], name: str) -> None:
        self._packed = packed
        self._name = name
        self._unpacked = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unpacked.readinto(memoryview(buffer)[:MEGABYTE])
        check_unpacked(self._name, packed=self._packed.tell(), unpacked=self._unpacked.tell())
        return count

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = self._unpacked.tell()
        target = offset + position if whence == io.SEEK_CUR else offset
        if target < position:
            position = self._unpacked.seek(0)
        # Going forward unpacks what lies between, so it must pass the check too.
        while position < target and (skipped := self.read(min(target - position, MEGABYTE))):
            position += len(skipped)
        return position


def gunzipped(packed: IO[bytes], name: str) -> IO[bytes]:
    return cast(IO[bytes], io.BufferedReader(_Gunzipped(packed, name)))


def only_member(archive: IO[bytes], name: str) -> tarfile.TarInfo:
    """The one file in a tar, apart from the hidden ones that macOS adds."""
    members = []
    with tarfile.open(fileobj=archive, mode="r:") as tar:
        for member in tar:
            if member.isfile() and not PurePosixPath(member.name).name.startswith("."):
                members.append(member)
            if len(members) > 1:
                break
    archive.seek(0)
    # A sparse member could claim any size.
    if len(members) != 1 or members[0].issparse():
        raise InputError(f"{name} is an archive that does not hold just one file; unpack it first")
    return members[0]


@contextmanager
def open_member(archive: IO[bytes], member: tarfile.TarInfo) -> Iterator[IO[bytes]]:
    with tarfile.open(fileobj=archive, mode="r:") as tar:
        yield cast(IO[bytes], tar.extractfile(member))
