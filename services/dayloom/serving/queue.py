"""The calls waiting for one plugin, sent on in batches with no timer."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from dayloom.errors import BusyError, DayloomError, UnavailableError
from dayloom.plugin import Plugin
from dayloom.runtime.hosting import Call, Reply, log_crash
from dayloom.serving import telemetry
from dayloom.serving.flood import Flood
from dayloom.serving.settings import Settings

MAX_BATCH_CALLS = 64
MAX_BATCH_BYTES = 2 << 20
MAX_BATCH_SECONDS = 0.02
MAX_WAITING_BYTES = 512 << 20
ALWAYS_ROOM_FOR = 32
_TURNS_FOR_A_CALL = 8
_MOST_ARRIVALS_AT_ONCE = 256


class WorkerLostError(UnavailableError):
    """The process that held a batch died."""


class Backend(Protocol):
    """Where one plugin runs."""

    ready: bool  # False for a plugin that has no model.
    shares_the_gil: bool  # If so, the gateway takes in few calls while a batch runs.

    @property
    def workers(self) -> int:
        """How many copies of the plugin are answering."""

    @property
    def backlog_batches(self) -> int:
        """How many more batches a worker may be sent when full ones are waiting."""

    async def answer(self, calls: Sequence[Call]) -> list[Reply]: ...


@dataclass(slots=True)
class Ticket:
    call: Call
    reply: "asyncio.Future[Reply]"
    sent: float = 0.0


class Lane:
    """Each key has a queue of its own and they take turns, so a busy one cannot starve the rest."""

    def __init__(self, plugin: Plugin, backend: Backend, settings: Settings, flood: Flood) -> None:
        self.plugin = plugin
        self.backend = backend
        self._settings, self._flood = settings, flood
        self._queues: dict[str, deque[Ticket]] = {}
        self._arriving = self._waiting = self._waiting_bytes = 0
        self._in_flight: dict[asyncio.Task[None], float] = {}
        self._seconds_per_call = 0.001
        self._arrivals = 0  # Ever, the shed ones included.
        self._gathering = self._was_crowded = False
        self._retrying = asyncio.Lock()
        self._batch_size = telemetry.BATCH_SIZE.labels(plugin.name)
        telemetry.WAITING.labels(plugin.name).set_function(lambda: self._waiting)
        telemetry.HEALTHY.labels(plugin.name).set_function(lambda: self.healthy)

    @property
    def hung(self) -> bool:
        oldest = min(list(self._in_flight.values()), default=float("inf"))
        return time.perf_counter() - oldest > self._settings.hang_seconds

    @property
    def healthy(self) -> bool:
        return self.backend.ready and not self.hung

    def expect(self, key: str) -> None:
        """Note a call whose body is still to be read, or shed it if its key has no room."""
        self._arrivals += 1
        self._check_room(key)
        self._arriving += 1

    def _check_room(self, key: str) -> None:
        queued = len(self._queues.get(key, ()))
        if queued < min(ALWAYS_ROOM_FOR, self._settings.max_waiting_calls):
            return
        wait = queued * self._seconds_per_call / self.backend.workers
        if queued >= self._settings.max_waiting_calls or wait > self._settings.max_waiting_seconds:
            raise BusyError(f"{self.plugin.name} is overloaded; retry with a back-off")

    def submit(self, key: str, call: Call) -> Ticket:
        self._arriving = max(self._arriving - 1, 0)
        self._check_room(key)
        if self._waiting_bytes + len(call.payload) > MAX_WAITING_BYTES:
            raise BusyError(f"{self.plugin.name} is overloaded; retry with a back-off")
        ticket = Ticket(call, asyncio.get_running_loop().create_future())
        self._queues.setdefault(key, deque()).append(ticket)
        self._waiting += 1
        self._waiting_bytes += len(call.payload)
        self._send_waiting()
        return ticket

    def _send_waiting(self) -> None:
        """Start a sender if there is room. It takes its batch once it runs."""
        # Extra batches go out only when full. Ray's autoscaler counts batches, so it then sees a
        # real backlog, while light load still travels in few, large ones.
        extra = self.backend.backlog_batches if self._waiting >= self._full_batch else 0
        threads = self.plugin.concurrency
        if self.backend.shares_the_gil and self._flood.is_on:
            # Or the gateway falls behind, and gRPC drops calls without asking whose they are.
            threads = (threads + 1) // 2
        room = self.backend.workers * (threads + extra) - len(self._in_flight)
        if self._waiting and room > 0 and not self._gathering:
            self._gathering = True
            self._in_flight[asyncio.create_task(self._send())] = time.perf_counter()

    @property
    def _full_batch(self) -> int:
        return min(max(int(MAX_BATCH_SECONDS / self._seconds_per_call), 1), MAX_BATCH_CALLS)

    def _take(self, most: int) -> list[Ticket]:
        batch: list[Ticket] = []
        size, now = 0, time.perf_counter()
        while self._queues and len(batch) < most:
            key = next(iter(self._queues))
            size += len(self._queues[key][0].call.payload)
            if batch and size > MAX_BATCH_BYTES:
                break
            queue = self._queues.pop(key)
            ticket = queue.popleft()
            if queue:
                self._queues[key] = queue
            self._waiting -= 1
            self._waiting_bytes -= len(ticket.call.payload)
            if not ticket.reply.done():  # gRPC cancels a call whose deadline has passed.
                ticket.sent = now
                batch.append(ticket)
        return batch

    async def _let_arrivals_in(self) -> None:
        """gRPC takes several turns of the loop to hand over each call that it has received.

        Calls left with gRPC would wait there unseen, where no key is shed or given its turn.
        """
        idle_turns, enough = 0, self._arrivals + _MOST_ARRIVALS_AT_ONCE
        while idle_turns < _TURNS_FOR_A_CALL and self._arrivals < enough:
            seen = self._arrivals, self._waiting
            await asyncio.sleep(0)
            idle_turns = idle_turns + 1 if seen == (self._arrivals, self._waiting) else 0
        self._arriving = 0  # Any that are left are slow uploads, or were cancelled.

    async def _send(self) -> None:
        # gRPC shows its calls one at a time, so the first of a crowd looks like a lone caller.
        crowded = self._was_crowded or self._arriving + self._waiting + len(self._in_flight) > 2
        if crowded and self.backend.shares_the_gil:
            await self._let_arrivals_in()
        batch = self._take(self._full_batch)
        self._gathering, self._was_crowded = False, len(batch) > 1
        self._send_waiting()
        try:
            if batch:
                self._batch_size.observe(len(batch))
                await self._deliver(batch)
        except WorkerLostError:
            # One of these may have killed it. Alone, and only once more, that call fails no other.
            for ticket in batch:
                async with self._retrying:
                    try:
                        if not ticket.reply.done():
                            await self._deliver([ticket])
                    except WorkerLostError as error:
                        _settle(ticket, Reply(error, "", 0.0))
        finally:
            del self._in_flight[asyncio.current_task()]  # type: ignore[arg-type]
            self._send_waiting()

    async def _deliver(self, batch: list[Ticket]) -> None:
        try:
            replies = await self.backend.answer([ticket.call for ticket in batch])
        except WorkerLostError:
            raise
        except Exception as error:
            if not isinstance(error, DayloomError):
                log_crash(error, plugin=self.plugin.name)
            failure = error if isinstance(error, DayloomError) else DayloomError("internal error")
            replies = [Reply(failure, "", self._seconds_per_call)] * len(batch)
        for ticket, reply in zip(batch, replies, strict=True):
            self._seconds_per_call += (max(reply.seconds, 1e-6) - self._seconds_per_call) / 16
            _settle(ticket, reply)


def _settle(ticket: Ticket, reply: Reply) -> None:
    if not ticket.reply.done():
        ticket.reply.set_result(reply)
