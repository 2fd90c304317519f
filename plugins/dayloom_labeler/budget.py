"""How many calls one API key may make to the language model in any hour."""

import time

import numpy as np

from dayloom.plugin import SharedNumbers

_MINUTES = 61  # An hour that ends within this minute began within the sixtieth before it.


class Budget:
    """It holds for a server as a whole, however many workers that has."""

    def __init__(self, key_name: str, *, calls_per_hour: int) -> None:
        self._calls_per_hour = calls_per_hour
        self._spent = SharedNumbers(f"LLM calls of {key_name}", count=2 * _MINUTES)

    def spend_a_call(self) -> bool:
        """Count one call. False if none is left."""
        with self._spent as numbers:
            minutes, calls = np.asarray(numbers).reshape(2, _MINUTES)
            now = int(time.monotonic() // 60)
            calls[minutes <= now - _MINUTES] = 0
            if calls.sum() >= self._calls_per_hour:
                return False
            minutes[now % _MINUTES] = now
            calls[now % _MINUTES] += 1
            return True
