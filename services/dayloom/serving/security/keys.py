"""The file of partners' API keys, stored as hashes, each with its scopes and rate limit."""

import fcntl
import hashlib
import json
import os
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from dayloom.errors import InputError

FORMAT = 1


@dataclass(frozen=True)
class Key:
    name: str
    sha256: str  # A token is 256 random bits, so a slow or salted hash would add nothing.
    scopes: Sequence[str]
    calls_per_second: float
    created: str
    partner: str = ""  # Whose people it sees in the journal, if not those of its own name.


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def marker_of(path: Path) -> Path:
    """An empty file that outlives the keys, so that losing those cannot open a server to all."""
    return path.with_suffix(".lock")


def leave_marker(path: Path) -> None:
    with suppress(OSError):  # A mounted folder may be read-only.
        marker_of(path).touch()


def was_in_use(path: Path) -> bool:
    """Whether there is or has been a key file here, or a link to one."""
    return os.path.lexists(path) or os.path.lexists(marker_of(path))


def read_keys(path: Path) -> list[Key]:
    try:
        return _parse(path.read_bytes(), path)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InputError(f"the keys in {path} cannot be read: {error.strerror}") from error


def _parse(content: bytes, path: Path) -> list[Key]:
    if not content.strip():
        return []
    try:
        stored = json.loads(content)
        if stored["format"] > FORMAT:
            raise InputError(f"{path} has a newer format than this Dayloom reads; upgrade")
        keys = [Key(**key) for key in stored["keys"]]
        if not all(isinstance(key.name, str) and isinstance(key.sha256, str) for key in keys):
            raise ValueError("a key lacks its name or hash")
        if not all(isinstance(key.scopes, list) and key.calls_per_second > 0 for key in keys):
            raise ValueError("a key lacks its scopes or rate")
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"the keys in {path} cannot be read: {error}") from error
    return keys


@contextmanager
def _editing(path: Path) -> Iterator[list[Key]]:
    """Yield the keys as a list to change, and then store it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # A concurrent edit could undo a revocation.
            keys = _parse(file.read(), path)
            yield keys
            stored = {"format": FORMAT, "keys": [_fields_of(key) for key in keys]}
            _overwrite(file, (json.dumps(stored, indent=1) + "\n").encode())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error
    leave_marker(path)


def _fields_of(key: Key) -> dict[str, object]:
    """Without an unused `partner`, so that a server which is not yet upgraded reads the file."""
    return {name: value for name, value in asdict(key).items() if value != ""}


def _overwrite(file: BinaryIO, content: bytes) -> None:
    """Write in place, since a server may not see a new file, or be allowed to read it.

    The old one may belong to another user, or be reached through a link or a container's mount.
    JSON may end in spaces, so the file is valid after each step, and a full disk fails the first.
    """
    old_size = file.tell()
    file.write(b" " * (len(content) - old_size))
    file.seek(0)
    file.write(content.ljust(old_size))
    file.truncate(len(content))
    os.fsync(file.fileno())


def create_key(
    path: Path, name: str, scopes: Sequence[str], calls_per_second: float, *, partner: str = ""
) -> str:
    """Add a key and return its token, which is not stored."""
    for each in (name, partner or name):
        if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,62}", each, re.ASCII):
            raise InputError("a name is up to 63 letters, digits, dots, dashes and underscores")
    if not 0 < calls_per_second < float("inf"):
        raise InputError("the rate must be above 0 calls a second")
    token = f"dl_{secrets.token_urlsafe(32)}"
    with _editing(path) as keys:
        if any(key.name == name for key in keys):
            raise InputError(f"there is a key named {name}; revoke it or choose another name")
        new_key = Key(
            name=name,
            sha256=hash_token(token),
            scopes=list(scopes),
            calls_per_second=calls_per_second,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            partner=partner,
        )
        keys.append(new_key)
    return token


def revoke_key(path: Path, name: str) -> None:
    # Before the edit, which would create a file that is not there.
    if not any(key.name == name for key in read_keys(path)):
        raise InputError(f"there is no key named {name!r}; see `dayloom keys list`")
    with _editing(path) as keys:
        keys[:] = [key for key in keys if key.name != name]
