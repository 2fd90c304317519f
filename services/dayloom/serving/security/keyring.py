"""Decides whether a call may go ahead: by its key, that key's scopes, and its rate."""

import logging
import time
from pathlib import Path

from dayloom.errors import AccessError, BusyError, InputError, UnavailableError
from dayloom.journal.manifest import JOURNAL
from dayloom.plugin import SharedNumbers
from dayloom.serving.security.keys import Key, hash_token, leave_marker, read_keys, was_in_use
from dayloom.serving.statuses import ScopeError

log = logging.getLogger(__name__)

ANONYMOUS = "anonymous"
GRACE_SECONDS = 5.0  # How long the keys last read are trusted while the file cannot be read.
_FRESH_SECONDS = 0.5  # The file is read at most this often.


class Keyring:
    """Admits calls. Once there has been a key file, every call needs a key from it."""

    def __init__(self, path: Path, *, required: bool) -> None:
        self._path = path
        self.required = required
        self.keys: dict[str, Key] = {}
        self._by_name: dict[str, Key] = {}
        self._allowances: dict[str, SharedNumbers] = {}
        self._last_fault = ""
        self._is_shut = False
        self._read()
        self._tried_at = self._read_at = time.monotonic()

    def _read(self) -> None:
        keys = read_keys(self._path)
        if keys and not self.keys:
            leave_marker(self._path)  # The file may have been copied here without it.
        self.keys = {key.sha256: key for key in keys}
        self._by_name = {key.name: key for key in keys}
        self.required = self.required or bool(keys) or was_in_use(self._path)

    def is_confirmed(self) -> bool:
        """Whether the file was read lately, so that no revocation can have been missed."""
        now = time.monotonic()
        if now - self._tried_at >= _FRESH_SECONDS:
            self._tried_at = now
            self._read_again(now)
        return not self._is_shut

    def _read_again(self, now: float) -> None:
        had_keys = bool(self.keys)
        try:
            self._read()
        except InputError as error:
            self._note_fault(str(error), is_shut=now - self._read_at > GRACE_SECONDS)
            return
        if self._last_fault:
            log.info("the keys can be read again")
        if had_keys and not self.keys:
            log.warning("refusing every call, as there are no keys in %s any more", self._path)
        self._read_at = now
        self._last_fault = ""
        self._is_shut = False

    def _note_fault(self, fault: str, *, is_shut: bool) -> None:
        """Log each change once, though the file is read again and again."""
        if (fault, is_shut) != (self._last_fault, self._is_shut):
            if is_shut:
                log.error("refusing every call, as %s", fault)
            else:
                log.error("keeping the earlier keys for %g s at most, as %s", GRACE_SECONDS, fault)
        self._last_fault = fault
        self._is_shut = is_shut

    def identify(self, authorization: str) -> Key | None:
        """The caller's key. None on a server that needs no keys."""
        if not self.is_confirmed():
            raise UnavailableError("the server cannot read its API keys; tell the operator")
        if not self.required:
            return None
        scheme, _, token = authorization.partition(" ")
        key = self.keys.get(hash_token(token.strip()))
        if key is None or scheme.lower() != "bearer":
            raise AccessError("send a valid API key as `authorization: Bearer KEY`")
        return key

    def authorize(self, key: Key, plugin: str) -> None:
        """Raise unless the key may call this plugin now."""
        if plugin not in key.scopes:
            raise ScopeError(f"this key has no scope for {plugin}; ask the operator for one")
        self._spend_call(key)

    def partner_of(self, key_name: str) -> str:
        """Whose people this key may use in the journal."""
        if not self.required:
            return ANONYMOUS
        key = self._by_name.get(key_name)
        if key is None or JOURNAL.name not in key.scopes:
            raise ScopeError("this key has no scope for the journal; ask the operator for one")
        return key.partner or key.name

    def _spend_call(self, key: Key) -> None:
        """A key earns calls at its rate, and can save up one second's worth, or one call."""
        if key.name not in self._allowances:
            self._allowances[key.name] = SharedNumbers(f"rate of {key.name}", count=2)
        rate = key.calls_per_second
        calls = max(rate, 1.0)
        with self._allowances[key.name] as allowance:
            now = time.monotonic()
            calls_left, counted_at = allowance
            if counted_at:
                calls = min(calls, calls_left + (now - counted_at) * rate)
            if calls < 1:
                raise BusyError(
                    f"this key is limited to {rate:g} calls a second; retry later",
                    retry_seconds=(1 - calls) / rate,
                )
            allowance[0] = calls - 1
            allowance[1] = now
