"""Tells when a gateway needs a core of its own just to refuse calls."""

import time

_REFUSALS_PER_SECOND = 1_000  # gRPC takes about 0.3 ms of a core for each.
# The bucket's level is the time that it would take to leak empty.
_ONSET_SECONDS = 0.05  # Above this level there is a flood.
_MEMORY_SECONDS = 0.5  # The bucket holds no more, so a flood that ends is soon forgotten.


class Flood:
    """A bucket that each refusal adds to, and that leaks at the rate a gateway can ignore."""

    def __init__(self) -> None:
        self._empty_at = 0.0

    def note_refusal(self) -> None:
        now = time.monotonic()
        filled = max(self._empty_at, now) + 1 / _REFUSALS_PER_SECOND
        self._empty_at = min(filled, now + _MEMORY_SECONDS)

    @property
    def is_on(self) -> bool:
        return self._empty_at > time.monotonic() + _ONSET_SECONDS
