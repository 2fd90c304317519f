"""The file of partners' API keys, stored as hashes, each with its scopes and rate limit."""

import fcntl
import hashlib
import json
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from dayloom.errors import InputError
from dayloom.files import replacing

FORMAT = 1


@dataclass(frozen=True)
class Key:
    name: str
    sha256: str  # A token is 256 random bits, so a slow or salted hash would add nothing.
    scopes: Sequence[str]
    calls_per_second: float
    created: str


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def read_keys(path: Path) -> list[Key]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{path} has a newer format than this Dayloom reads; upgrade")
        keys = [Key(**key) for key in stored["keys"]]
        if not all(isinstance(key.scopes, list) and key.calls_per_second > 0 for key in keys):
            raise ValueError("a key lacks its scopes or rate")
    except FileNotFoundError:
        return []
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"the keys in {path} cannot be read: {error}") from error
    return keys


def _write_keys(path: Path, keys: Sequence[Key]) -> None:
    stored = {"format": FORMAT, "keys": [asdict(key) for key in keys]}
    with replacing(path) as scratch:
        scratch.touch(mode=0o600)
        scratch.write_text(json.dumps(stored, indent=1) + "\n")


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """One edit at a time, or a concurrent one could undo a revocation."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def create_key(path: Path, name: str, scopes: Sequence[str], calls_per_second: float) -> str:
    """Add a key and return its token, which is not stored."""
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,62}", name, re.ASCII):
        raise InputError("a key's name is up to 63 letters, digits, dots, dashes and underscores")
    if not 0 < calls_per_second < float("inf"):
        raise InputError("the rate must be above 0 calls a second")
    token = f"dl_{secrets.token_urlsafe(32)}"
    with _locked(path):
        keys = read_keys(path)
        if any(key.name == name for key in keys):
            raise InputError(f"there is a key named {name}; revoke it or choose another name")
        new_key = Key(
            name=name,
            sha256=hash_token(token),
            scopes=list(scopes),
            calls_per_second=calls_per_second,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        _write_keys(path, [*keys, new_key])
    return token


def revoke_key(path: Path, name: str) -> None:
    with _locked(path):
        keys = read_keys(path)
        if not any(key.name == name for key in keys):
            raise InputError(f"there is no key named {name!r}; see `dayloom keys list`")
        _write_keys(path, [key for key in keys if key.name != name])
