"""Decides whether a call may go ahead: by its key, that key's scopes, and its rate."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path

from dayloom.errors import AccessError, BusyError, InputError
from dayloom.serving.security.keys import Key, hash_token, read_keys
from dayloom.serving.statuses import ScopeError

log = logging.getLogger(__name__)

ANONYMOUS = "anonymous"


@dataclass(slots=True)
class _Allowance:
    """A token bucket: how many calls a key had left, and when."""

    calls: float
    counted_at: float


class Keyring:
    """Admits calls. Once there has been a key file, every call needs a key from it."""

    def __init__(self, path: Path, *, required: bool) -> None:
        self._path = path
        self.required = required or path.exists()
        self.keys = self._read()
        self._allowances: dict[str, _Allowance] = {}
        self._last_fault = ""

    def _read(self) -> dict[str, Key]:
        return {key.sha256: key for key in read_keys(self._path)}

    def reload(self) -> None:
        if self._path.exists():
            self.required = True
        try:
            self.keys = self._read()
            self._last_fault = ""
        except InputError as error:
            if str(error) != self._last_fault:  # Once, though the file is read again and again.
                log.error("keeping the earlier keys: %s", error)
            self._last_fault = str(error)

    def admit(self, authorization: str, plugin: str) -> str:
        """The name of the caller's key, if it may call this plugin now."""
        if not self.required:
            return ANONYMOUS
        key = self.identify(authorization)
        if plugin not in key.scopes:
            raise ScopeError(f"this key has no scope for {plugin}; ask the operator for one")
        self._spend_call(key)
        return key.name

    def identify(self, authorization: str) -> Key:
        scheme, _, token = authorization.partition(" ")
        key = self.keys.get(hash_token(token.strip()))
        if key is None or scheme.lower() != "bearer":
            raise AccessError("send a valid API key as `authorization: Bearer KEY`")
        return key

    def _spend_call(self, key: Key) -> None:
        """A key earns calls at its rate, and can save up one second's worth, or one call."""
        now = time.monotonic()
        rate = key.calls_per_second
        calls = max(rate, 1.0)
        if earlier := self._allowances.get(key.name):
            calls = min(calls, earlier.calls + (now - earlier.counted_at) * rate)
        if calls < 1:
            raise BusyError(f"this key is limited to {rate:g} calls a second; retry later")
        self._allowances[key.name] = _Allowance(calls=calls - 1, counted_at=now)
