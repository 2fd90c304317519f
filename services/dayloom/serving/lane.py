"""Carries one plugin's calls from its fair queue to its back end, in batches.

A call goes out at once while a worker is idle. Otherwise it waits, and whatever has gathered by the
time there is room travels together. So batches grow with the load, and a lone call is not delayed.
"""

import asyncio
import math
import time
from dataclasses import dataclass

from dayloom.errors import BusyError, DayloomError
from dayloom.limits import MEGABYTE
from dayloom.plugin import Plugin
from dayloom.runtime.hosting import Call, Reply, log_crash
from dayloom.serving import telemetry
from dayloom.serving.backends.base import Backend, WorkerLostError
from dayloom.serving.fair_queue import BatchLimits, FairQueue
from dayloom.serving.settings import Settings

MAX_BATCH_CALLS = 64
MAX_BATCH_BYTES = 2 * MEGABYTE
ALWAYS_ROOM_FOR = 32  # A key may queue this many calls, however long they would wait.
_PATIENCE = 2  # A batch is slow once it has taken this many times as long as a full one should.


@dataclass(slots=True, eq=False)
class Ticket:
    """A call's place in the queue."""

    call: Call
    reply: "asyncio.Future[Reply]"  # Cancelled if the caller leaves or the deadline passes.
    sent_at: float = 0.0  # When it left the queue, by `time.perf_counter`.

    @property
    def key(self) -> str:
        return self.call.key_name

    @property
    def size(self) -> int:
        return len(self.call.payload)

    def settle(self, reply: Reply) -> None:
        if not self.reply.done():
            self.reply.set_result(reply)


class Lane:
    def __init__(self, plugin: Plugin, backend: Backend, *, settings: Settings) -> None:
        self.plugin = plugin
        self.backend = backend
        self._settings = settings
        self.queue = FairQueue[Ticket](
            BatchLimits(calls=MAX_BATCH_CALLS, size=MAX_BATCH_BYTES, seconds=backend.batch_seconds)
        )
        self._under_way: dict[asyncio.Task[None], float] = {}  # When each batch was sent.
        self._patience: asyncio.TimerHandle | None = None
        self._retrying = asyncio.Lock()
        self._batch_size = telemetry.BATCH_SIZE.labels(plugin.name)

    @property
    def healthy(self) -> bool:
        oldest = min(self._under_way.values(), default=math.inf)
        return self.backend.ready and time.perf_counter() - oldest <= self._settings.hang_seconds

    def check_room(self, key: str) -> None:
        waiting = self.queue.waiting(key)
        is_full = waiting >= self._settings.max_waiting_calls
        if waiting >= ALWAYS_ROOM_FOR:
            wait = self.queue.waiting_seconds(key) / self.backend.workers
            is_full |= wait > self._settings.max_waiting_seconds
        if is_full:
            raise BusyError(f"{self.plugin.name} is overloaded; retry with a back-off")

    async def answer(self, call: Call) -> tuple[Reply, float]:
        """The call's reply, and when it left the queue."""
        self.check_room(call.key_name)
        reply = asyncio.get_running_loop().create_future()
        ticket = Ticket(call=call, reply=reply)
        self.queue.put(ticket)
        self._send_what_is_due()
        try:
            return await reply, ticket.sent_at
        except asyncio.CancelledError:
            if not self.queue.remove(ticket):
                self.backend.cancel(call.request_id)
            raise

    def _send_what_is_due(self) -> None:
        """A worker that has a batch gets another only if that is full.

        Few, large batches cost least. And Ray's autoscaler counts batches, so it then sees only a
        real backlog.
        """
        workers = self.backend.workers
        most = workers * (self.plugin.concurrency + self.backend.backlog_batches)
        while self.queue and len(self._under_way) < most:
            if len(self._under_way) >= workers and not self.queue.has_full_batch():
                break
            self._send(self.queue.take_batch())
        if self.queue and self._patience is None:
            seconds = _PATIENCE * self.backend.batch_seconds
            self._patience = asyncio.get_running_loop().call_later(seconds, self._pass_slow_batches)

    def _pass_slow_batches(self) -> None:
        """Calls are slower than was expected, so each free thread takes one of those waiting."""
        self._patience = None
        threads = self.backend.workers * self.plugin.concurrency
        while self.queue and len(self._under_way) < threads:
            self._send(self.queue.take_batch(alone=True))

    def _send(self, batch: list[Ticket]) -> None:
        if self._patience:
            self._patience.cancel()
            self._patience = None
        now = time.perf_counter()
        for ticket in batch:
            ticket.sent_at = now
        self._batch_size.observe(len(batch))
        self._under_way[asyncio.create_task(self._see_through(batch))] = now

    async def _see_through(self, batch: list[Ticket]) -> None:
        try:
            await self._deliver(batch)
        except WorkerLostError:
            await self._retry_each_alone(batch)
        finally:
            del self._under_way[asyncio.current_task()]  # type: ignore[arg-type]
        self._send_what_is_due()

    async def _deliver(self, batch: list[Ticket]) -> None:
        # The back end cannot stop a call that was cancelled before it got there.
        batch = [ticket for ticket in batch if not ticket.reply.done()]
        if not batch:
            return
        try:
            replies = await self.backend.answer([ticket.call for ticket in batch])
        except WorkerLostError:
            raise
        except DayloomError as error:
            _fail(batch, error)
        except (Exception, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # The server is stopping.
            log_crash(error, plugin=self.plugin.name)
            _fail(batch, DayloomError("internal error"))
        else:
            for ticket, reply in zip(batch, replies, strict=False):
                self.queue.note_time(ticket.key, reply.seconds)
                ticket.settle(reply)
            for unstarted in reversed(batch[len(replies) :]):
                if not unstarted.reply.done():
                    self.queue.put_back(unstarted)

    async def _retry_each_alone(self, batch: list[Ticket]) -> None:
        """Retry each call once and alone, so that one which crashes a worker fails no other."""
        for ticket in batch:
            async with self._retrying:
                try:
                    await self._deliver([ticket])
                except WorkerLostError as error:
                    _fail([ticket], error)


def _fail(batch: list[Ticket], error: DayloomError) -> None:
    for ticket in batch:
        ticket.settle(Reply(outcome=error, model_version="", seconds=0.0))
