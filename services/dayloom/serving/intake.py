"""Takes in requests' bodies within a bound on memory, which no key can use up alone."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from dayloom.errors import BusyError
from dayloom.limits import MEGABYTE
from dayloom.serving.compression import inflate
from dayloom.serving.statuses import MAX_REQUEST_BYTES, check_request_size

T = TypeVar("T")

MAX_HELD_BYTES = 512 * MEGABYTE  # Of calls that wait or run, over all keys and plugins.
SMALL_BYTES = 256 * 1024  # A body up to this size need not wait for a turn to be unpacked.

_READS_AT_ONCE = 4  # For each key. A body's size is unknown until all of it is in memory.
_SLOW_READ_SECONDS = 1.0  # A read then gives up its turn, so that a bad link holds up no one.


class Intake:
    def __init__(self) -> None:
        self._held = 0
        self._held_by: dict[str, int] = defaultdict(int)
        self._reading: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_READS_AT_ONCE)
        )
        self._unpacking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="intake")

    async def read(self, key: str, read_body: Callable[[], Awaitable[T]]) -> T:
        """Read a body in its key's turn. Until then, flow control keeps it with the caller."""
        turns = self._reading[key]
        await turns.acquire()
        has_turn = True

        def end_turn() -> None:
            nonlocal has_turn
            if has_turn:
                has_turn = False
                turns.release()

        timer = asyncio.get_running_loop().call_later(_SLOW_READ_SECONDS, end_turn)
        try:
            return await read_body()
        finally:
            timer.cancel()
            end_turn()

    def hold(self, key: str, size: int) -> None:
        """Count a body against the bound until `release`, or refuse it."""
        self._check_room(key, size)
        self._held += size
        self._held_by[key] += size

    def release(self, key: str, size: int) -> None:
        self._held -= size
        self._held_by[key] -= size

    def _check_room(self, key: str, size: int) -> None:
        # A key may hold only as much as is still free, so some is always left for the others.
        if self._held_by[key] + size > MAX_HELD_BYTES - self._held:
            raise BusyError("too many large requests are under way; retry with a back-off")

    async def inflate(self, key: str, payload: bytes) -> bytes:
        if len(payload) <= SMALL_BYTES:
            message = inflate(payload, SMALL_BYTES)
            if len(message) <= SMALL_BYTES:
                return message
            del message  # It would be kept, uncounted, while the call waits.
        message = await self.unpack(key, inflate, payload, MAX_REQUEST_BYTES)
        check_request_size(len(message))
        return message

    async def unpack(
        self, key: str, function: Callable[..., bytes], body: bytes, *arguments: Any
    ) -> bytes:
        """`function(body, *arguments)`, for one large body at a time. Keys take turns."""
        self.hold(key, len(body))
        try:
            async with self._unpacking[key]:
                self._check_room(key, MAX_REQUEST_BYTES - len(body))  # Before the work is spent.
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._thread, function, body, *arguments)
        finally:
            self.release(key, len(body))
