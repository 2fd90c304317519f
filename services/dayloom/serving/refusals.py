"""Slows a flood down, since refusing a call costs the gateway about as much as answering it.

A connection carries only so many calls at once. While their refusals are held, it can send no more.
"""

import asyncio
import time

from dayloom.errors import AccessError, BusyError, DayloomError

PROMPT_PER_SECOND = 50  # Any more refusals than these are held.
MOST_HELD = 10_000  # To bound the memory that they take.
_SHARE_OF_DEADLINE = 0.5  # The caller should hear of the refusal, and not of a deadline.


class Refusals:
    def __init__(self, *, hold_seconds: float) -> None:
        self._hold_seconds = hold_seconds
        self._held = 0
        self._empty_at = 0.0  # A leaky bucket that holds a second's prompt refusals.

    def delay(self, *, now: float, seconds_left: float | None) -> float:
        """For how long to hold the next refusal."""
        empty_at = max(self._empty_at, now) + 1 / PROMPT_PER_SECOND
        if empty_at <= now + 1:
            self._empty_at = empty_at
            return 0.0
        if seconds_left is None:
            return self._hold_seconds
        return min(self._hold_seconds, seconds_left * _SHARE_OF_DEADLINE)

    async def hold(self, error: DayloomError, *, seconds_left: float | None = None) -> None:
        """Wait, if this error is one of a flood of refusals. Let go of the request first."""
        if not isinstance(error, BusyError | AccessError) or self._held >= MOST_HELD:
            return
        if seconds := self.delay(now=time.monotonic(), seconds_left=seconds_left):
            self._held += 1
            try:
                await asyncio.sleep(seconds)
            finally:
                self._held -= 1
