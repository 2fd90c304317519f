"""The calls waiting for one plugin, sent on in batches with no timer.

A call goes out at once while the back end has room. Otherwise it waits, and whatever has gathered
by the time there is room travels as one batch. So batches grow with the load, and delay no call.
"""

import asyncio
import math
import time
from collections import deque
from dataclasses import dataclass

from dayloom.errors import BusyError, DayloomError
from dayloom.limits import MEGABYTE
from dayloom.plugin import Plugin
from dayloom.runtime.hosting import Call, Reply, log_crash
from dayloom.serving import telemetry
from dayloom.serving.backends.base import Backend, WorkerLostError
from dayloom.serving.flood import Flood
from dayloom.serving.settings import Settings

# A batch is full at whichever of these it reaches first. It always holds at least one call.
MAX_BATCH_CALLS = 64
MAX_BATCH_BYTES = 2 * MEGABYTE
MAX_BATCH_SECONDS = 0.02

ALWAYS_ROOM_FOR = 32  # A key may queue this many calls, however long they would wait.

# The time that a call takes is a moving average, in which each new call has this weight.
_NEWEST_CALL_WEIGHT = 1 / 16
_FIRST_GUESS_SECONDS = 0.001
_SHORTEST_CALL_SECONDS = 1e-6  # The average is a divisor, so it must stay above zero.

_TURNS_FOR_A_CALL = 8  # Turns of the event loop in which gRPC hands over a call that it holds.
_MOST_ARRIVALS_AT_ONCE = 256  # After this many, a batch goes out even if more keep arriving.


@dataclass(slots=True, eq=False)
class Ticket:
    """A call's place in the queue."""

    call: Call
    reply: "asyncio.Future[Reply]"  # Cancelled if the caller leaves or the deadline passes.
    sent_at: float = 0.0  # When it left the queue, by `time.perf_counter`.

    def settle(self, reply: Reply) -> None:
        if not self.reply.done():
            self.reply.set_result(reply)


class Lane:
    """Each key has a queue of its own and they take turns, so a busy one cannot starve the rest."""

    def __init__(
        self, plugin: Plugin, backend: Backend, *, settings: Settings, flood: Flood
    ) -> None:
        self.plugin = plugin
        self.backend = backend
        self._settings = settings
        self._flood = flood

        self._queues: dict[str, deque[Ticket]] = {}  # By key, in the order of their turns.
        self._arrivals = 0  # Every call so far, the shed ones included.
        self._arriving = 0  # Admitted calls whose bodies are still being read.
        self._waiting = 0
        self._seconds_per_call = _FIRST_GUESS_SECONDS

        self._senders: dict[asyncio.Task[None], float] = {}  # One to a batch, and when it started.
        self._gathering = False  # A sender has started, and has yet to take its batch.
        self._was_crowded = False  # The last batch held more than one call.
        self._retrying = asyncio.Lock()

        self._batch_size = telemetry.BATCH_SIZE.labels(plugin.name)
        telemetry.WAITING.labels(plugin.name).set_function(lambda: self._waiting)
        telemetry.HEALTHY.labels(plugin.name).set_function(lambda: self.healthy)

    @property
    def hung(self) -> bool:
        # A copy, since the metrics server reads this from a thread of its own.
        starts = list(self._senders.values())
        return time.perf_counter() - min(starts, default=math.inf) > self._settings.hang_seconds

    @property
    def healthy(self) -> bool:
        return self.backend.ready and not self.hung

    def expect(self, key: str) -> None:
        """Note a call whose body is still to be read, or shed it if its key has no room."""
        self._arrivals += 1
        self._check_room(key)
        self._arriving += 1

    async def answer(self, call: Call) -> tuple[Reply, float]:
        """The call's reply, and when it left the queue.

        It is shed if the room has gone while its body was read.
        """
        self._arriving = max(self._arriving - 1, 0)
        self._check_room(call.key_name)
        ticket = Ticket(call, asyncio.get_running_loop().create_future())
        self._queues.setdefault(call.key_name, deque()).append(ticket)
        self._waiting += 1
        self._start_sender()
        try:
            return await ticket.reply, ticket.sent_at
        except asyncio.CancelledError:
            self._withdraw(ticket)
            raise

    def _withdraw(self, ticket: Ticket) -> None:
        """Take a cancelled call out of the queue, or tell the back end to stop it."""
        key = ticket.call.key_name
        if ticket in self._queues.get(key, ()):
            self._queues[key].remove(ticket)
            self._waiting -= 1
            if not self._queues[key]:
                del self._queues[key]
        else:
            self.backend.cancel(ticket.call.request_id)

    def _check_room(self, key: str) -> None:
        queued = len(self._queues.get(key, ()))
        if queued >= self._settings.max_waiting_calls:
            raise self._overloaded()
        if queued >= ALWAYS_ROOM_FOR:
            expected_wait = queued * self._seconds_per_call / self.backend.workers
            if expected_wait > self._settings.max_waiting_seconds:
                raise self._overloaded()

    def _overloaded(self) -> BusyError:
        return BusyError(f"{self.plugin.name} is overloaded; retry with a back-off")

    def _start_sender(self) -> None:
        """Start a sender if there is work and room. It takes its batch only once it runs."""
        if self._waiting and not self._gathering and len(self._senders) < self._most_senders():
            self._gathering = True
            self._senders[asyncio.create_task(self._send())] = time.perf_counter()

    def _most_senders(self) -> int:
        per_worker = self.plugin.concurrency
        if self.backend.shares_the_gil and self._flood.is_on:
            # Leave the gateway a core for refusing. If it fell behind, gRPC would drop calls
            # without asking whose they are.
            per_worker = math.ceil(per_worker / 2)
        if self._waiting >= self._full_batch():
            # Extra batches go out only when full. Ray's autoscaler counts batches, so it then sees
            # a real backlog, while light load still travels in few, large ones.
            per_worker += self.backend.backlog_batches
        return self.backend.workers * per_worker

    def _full_batch(self) -> int:
        calls_in_time = int(MAX_BATCH_SECONDS / self._seconds_per_call)
        return min(max(calls_in_time, 1), MAX_BATCH_CALLS)

    async def _send(self) -> None:
        if self.backend.shares_the_gil and self._is_crowded():
            await self._let_arrivals_in()
        batch = self._take_batch()
        self._gathering = False
        self._was_crowded = len(batch) > 1
        self._start_sender()  # For the calls that did not fit.
        try:
            if batch:
                self._batch_size.observe(len(batch))
                await self._deliver(batch)
        except WorkerLostError:
            await self._retry_each_alone(batch)
        finally:
            del self._senders[asyncio.current_task()]  # type: ignore[arg-type]
            self._start_sender()

    def _is_crowded(self) -> bool:
        """Whether more calls are likely to be on their way. A lone caller should not wait."""
        # gRPC shows its calls one at a time, so the first of a crowd looks like a lone caller.
        # The last batch tells them apart.
        if self._was_crowded:
            return True
        # A lone caller counts twice: its waiting call, and the sender that is asking.
        return self._arriving + self._waiting + len(self._senders) > 2

    async def _let_arrivals_in(self) -> None:
        """Yield to the event loop until gRPC has handed over the calls that it has received.

        The batch is about to hold the GIL. Calls left with gRPC would wait there unseen, where no
        key is shed or given its turn.
        """
        enough = self._arrivals + _MOST_ARRIVALS_AT_ONCE
        idle_turns = 0
        while idle_turns < _TURNS_FOR_A_CALL and self._arrivals < enough:
            before = (self._arrivals, self._waiting)
            await asyncio.sleep(0)
            if (self._arrivals, self._waiting) == before:
                idle_turns += 1
            else:
                idle_turns = 0
        self._arriving = 0  # Any that are left are slow uploads, or were cancelled.

    def _take_batch(self) -> list[Ticket]:
        """One call from each key in turn, until the batch is full or no call is left."""
        batch: list[Ticket] = []
        batch_bytes = 0
        most_calls = self._full_batch()
        now = time.perf_counter()
        while self._queues and len(batch) < most_calls:
            key = next(iter(self._queues))
            batch_bytes += len(self._queues[key][0].call.payload)
            if batch and batch_bytes > MAX_BATCH_BYTES:
                break
            queue = self._queues.pop(key)
            ticket = queue.popleft()
            if queue:
                self._queues[key] = queue  # Its next turn comes after every other key's.
            self._waiting -= 1
            if not ticket.reply.done():  # Skip a call that was cancelled while it waited.
                ticket.sent_at = now
                batch.append(ticket)
        return batch

    async def _deliver(self, batch: list[Ticket]) -> None:
        try:
            replies = await self.backend.answer([ticket.call for ticket in batch])
        except WorkerLostError:
            raise
        except DayloomError as error:
            replies = [self._failure(error)] * len(batch)
        except (Exception, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # The server is stopping.
            log_crash(error, plugin=self.plugin.name)
            replies = [self._failure(DayloomError("internal error"))] * len(batch)
        for ticket, reply in zip(batch, replies, strict=False):
            seconds = max(reply.seconds, _SHORTEST_CALL_SECONDS)
            self._seconds_per_call += (seconds - self._seconds_per_call) * _NEWEST_CALL_WEIGHT
            ticket.settle(reply)
        self._put_back(batch[len(replies) :])

    def _put_back(self, unstarted: list[Ticket]) -> None:
        """Calls that a slow batch did not reach go first in their keys' queues."""
        for ticket in reversed(unstarted):
            if not ticket.reply.done():
                self._queues.setdefault(ticket.call.key_name, deque()).appendleft(ticket)
                self._waiting += 1

    async def _retry_each_alone(self, batch: list[Ticket]) -> None:
        """Retry each call once and alone, so that one which crashes a worker fails no other."""
        for ticket in batch:
            async with self._retrying:
                if ticket.reply.done():
                    continue
                try:
                    await self._deliver([ticket])
                except WorkerLostError as error:
                    ticket.settle(self._failure(error))

    def _failure(self, error: DayloomError) -> Reply:
        # It reports the average time, so that it leaves that average as it is.
        return Reply(outcome=error, model_version="", seconds=self._seconds_per_call)
