"""Where Dayloom keeps things, and how it writes a file so that none is left half-written."""

import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dayloom.errors import InputError

# The options of a command that name what it writes. Any other path that it is given, it reads.
WRITTEN_PATHS = ("output", "dictionary", "explain")

# These name a file that some process holds open, and that would not see a replacement.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def home() -> Path:
    """The folder of the model store, keys and caches."""
    return Path(os.environ.get("DAYLOOM_HOME") or "~/.dayloom").expanduser()


def check_home() -> None:
    """Raise `InputError` now, rather than after long work, if nothing can be stored."""
    try:
        home().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=home(), buffering=0) as file:
            file.write(b"\0")
    except OSError as error:
        raise InputError(
            f"{home()} cannot be written: {error.strerror}; set DAYLOOM_HOME to a folder that can"
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path whose content becomes that of `path` once the block succeeds.

    An existing file keeps its mode, its owner where that is allowed, and every link to it.
    A pipe or a device is yielded itself.
    """
    try:
        if _is_stream(path):
            yield path
        else:
            with _through_scratch(Path(os.path.realpath(path))) as scratch:
                yield scratch
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}") from error


def _is_stream(path: Path) -> bool:
    if str(path.absolute()).startswith(_DESCRIPTORS):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def _through_scratch(target: Path) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    old = target.stat() if target.is_file() else None
    scratch = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if old:
            scratch.touch(mode=0o600, exist_ok=False)
        yield scratch
        if old and old.st_nlink > 1:
            # A rename would leave the file's other names with the old content.
            shutil.copyfile(scratch, target)
            return
        if old:
            _copy_access(old, scratch)
        scratch.replace(target)
    finally:
        with suppress(OSError):
            scratch.unlink()


def _copy_access(old: os.stat_result, file: Path) -> None:
    if hasattr(os, "chown"):  # Not on Windows.
        # Only root may give a file away, but a member may give it to their group.
        with suppress(OSError):
            os.chown(file, -1, old.st_gid)
        with suppress(OSError):
            os.chown(file, old.st_uid, -1)
    mode = stat.S_IMODE(old.st_mode)
    if file.stat().st_gid != old.st_gid:
        mode &= ~stat.S_IRWXG  # Another group must not gain what the old one had.
    with suppress(PermissionError):  # Some file systems, such as FAT, have no modes.
        file.chmod(mode)
