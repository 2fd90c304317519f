"""Partners' API keys, stored as hashes, each with its scopes and rate limit."""

import fcntl
import hashlib
import json
import logging
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from dayloom.errors import AccessError, BusyError, InputError
from dayloom.files import replacing
from dayloom.serving.statuses import ScopeError

FORMAT = 1
ANONYMOUS = "anonymous"


@dataclass(frozen=True)
class Key:
    name: str
    sha256: str  # A token is 256 random bits, so a slow or salted hash would add nothing.
    scopes: Sequence[str]
    calls_per_second: float
    created: str


def _hash(token: str) -> str:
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


@contextmanager
def _editing(path: Path) -> Iterator[list[Key]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Or a concurrent edit could undo a revocation.
        keys = read_keys(path)
        yield keys
        with replacing(path) as scratch:
            scratch.touch(0o600)
            stored = {"format": FORMAT, "keys": [asdict(key) for key in keys]}
            scratch.write_text(json.dumps(stored, indent=1) + "\n")


def create_key(path: Path, name: str, scopes: Sequence[str], calls_per_second: float) -> str:
    """Add a key and return its token, which is not stored."""
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,62}", name, re.ASCII):
        raise InputError("a key's name is up to 63 letters, digits, dots, dashes and underscores")
    if not 0 < calls_per_second < float("inf"):
        raise InputError("the rate must be above 0 calls a second")
    token = f"dl_{secrets.token_urlsafe(32)}"
    with _editing(path) as keys:
        if any(key.name == name for key in keys):
            raise InputError(f"there is a key named {name}; revoke it or choose another name")
        created = datetime.now(UTC).isoformat(timespec="seconds")
        keys.append(Key(name, _hash(token), list(scopes), calls_per_second, created))
    return token


def revoke_key(path: Path, name: str) -> None:
    with _editing(path) as keys:
        if not any(key.name == name for key in keys):
            raise InputError(f"there is no key named {name!r}; see `dayloom keys list`")
        keys[:] = [key for key in keys if key.name != name]


class Keyring:
    """Admits calls. Once there has been a key file, every call needs a key from it."""

    def __init__(self, path: Path, *, required: bool) -> None:
        self._path = path
        self.required = required or path.exists()
        self.keys = {key.sha256: key for key in read_keys(path)}
        self._allowances: dict[str, tuple[float, float]] = {}
        self._fault = ""

    def reload(self) -> None:
        self.required |= self._path.exists()
        try:
            self.keys, self._fault = {key.sha256: key for key in read_keys(self._path)}, ""
        except InputError as error:
            if str(error) != self._fault:
                logging.getLogger(__name__).error("keeping the earlier keys: %s", error)
            self._fault = str(error)

    def identify(self, authorization: str) -> Key:
        scheme, _, token = authorization.partition(" ")
        key = self.keys.get(_hash(token.strip())) if scheme.lower() == "bearer" else None
        if key is None:
            raise AccessError("send a valid API key as `authorization: Bearer KEY`")
        return key

    def admit(self, authorization: str, plugin: str) -> str:
        """The name of the caller's key, if it may call this plugin now."""
        if not self.required:
            return ANONYMOUS
        key = self.identify(authorization)
        if plugin not in key.scopes:
            raise ScopeError(f"this key has no scope for {plugin}; ask the operator for one")
        now, rate = time.monotonic(), key.calls_per_second
        burst = max(rate, 1.0)
        allowance, then = self._allowances.get(key.name, (burst, now))
        allowance = min(allowance + (now - then) * rate, burst)
        if allowance < 1:
            raise BusyError(f"this key is limited to {rate:g} calls a second; retry later")
        self._allowances[key.name] = (allowance - 1, now)
        return key.name
