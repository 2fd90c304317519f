"""When a lane sends its calls, to a back end that answers only when it is told to."""

import asyncio
from dataclasses import replace

import pytest

from dayloom.errors import BusyError
from dayloom.runtime import registry
from dayloom.runtime.hosting import Call, Reply
from dayloom.serving.lane import ALWAYS_ROOM_FOR, MAX_BATCH_CALLS, Lane
from dayloom.serving.refusals import PROMPT_PER_SECOND, Refusals
from dayloom.serving.settings import Settings


class HeldBackend:
    ready = True
    workers = 1
    backlog_batches = 0

    def __init__(self, batch_seconds):
        self.batch_seconds = batch_seconds
        self.batches = asyncio.Queue()
        self.cancelled = []

    async def answer(self, calls):
        replies = asyncio.get_running_loop().create_future()
        self.batches.put_nowait((calls, replies))
        return await replies

    def cancel(self, request_id):
        self.cancelled.append(request_id)


class Bench:
    """A lane that has learned how long the calls of the keys "a" and "b" take."""

    async def start(self, *, concurrency, batch_seconds=1_000, call_seconds=1e-6):
        plugin = replace(registry.plugin("usage"), concurrency=concurrency)
        self.backend = HeldBackend(batch_seconds)
        self.lane = Lane(plugin, self.backend, settings=Settings())
        for key in "ab":
            [call] = await self.call(f"{key}0")
            _, replies = await self.next_batch()
            replies.set_result([Reply(b"", "", call_seconds)])
            await call
        return self

    async def call(self, *names):
        """Each name starts with its key."""
        calls = [Call("Method", b"", request_id=name, key_name=name[0]) for name in names]
        tasks = [asyncio.create_task(self.lane.answer(call)) for call in calls]
        await asyncio.sleep(0)
        return tasks

    async def next_batch(self):
        calls, replies = await asyncio.wait_for(self.backend.batches.get(), 30)
        return [call.request_id for call in calls], replies


def answers(count):
    return [Reply(b"", "", 1e-6)] * count


def test_a_lone_call_goes_at_once_and_those_behind_it_go_together():
    async def scenario():
        bench = await Bench().start(concurrency=2)
        await bench.call("a1", "a2", "a3", "b1")
        first, replies = await bench.next_batch()
        assert first == ["a1"]
        assert len(bench.lane.queue) == 3
        replies.set_result(answers(1))
        second, _ = await bench.next_batch()
        assert sorted(second) == ["a2", "a3", "b1"]

    asyncio.run(scenario())


def test_a_busy_worker_gets_another_batch_once_that_is_full():
    async def scenario():
        bench = await Bench().start(concurrency=2)
        await bench.call(*(f"a{number}" for number in range(3 * MAX_BATCH_CALLS)))
        sizes = [len((await bench.next_batch())[0]) for _ in range(2)]
        assert sizes == [1, MAX_BATCH_CALLS]
        assert len(bench.lane.queue) == 2 * MAX_BATCH_CALLS - 1

    asyncio.run(scenario())


def test_calls_behind_one_that_proves_slow_each_take_a_free_thread():
    async def scenario():
        bench = await Bench().start(concurrency=8, batch_seconds=0.004)
        await bench.call("a1", "a2", "a3", "a4", "b1")
        batches = [(await bench.next_batch())[0] for _ in range(5)]
        assert sorted(batches) == [["a1"], ["a2"], ["a3"], ["a4"], ["b1"]]

    asyncio.run(scenario())


def test_calls_that_a_slow_batch_did_not_reach_go_again_in_order():
    async def scenario():
        bench = await Bench().start(concurrency=1)
        await bench.call("a1", "a2", "a3", "a4")
        for expected in (["a1"], ["a2", "a3", "a4"], ["a3", "a4"], ["a4"]):
            batch, replies = await bench.next_batch()
            assert batch == expected
            replies.set_result(answers(1))

    asyncio.run(scenario())


def test_a_cancelled_call_leaves_the_queue_or_is_stopped():
    async def scenario():
        bench = await Bench().start(concurrency=1)
        running, waiting, _ = await bench.call("a1", "a2", "a3")
        _, replies = await bench.next_batch()
        running.cancel()
        waiting.cancel()
        replies.set_result(answers(1))
        assert (await bench.next_batch())[0] == ["a3"]
        assert bench.backend.cancelled == ["a1"]

    asyncio.run(scenario())


def test_only_the_key_whose_calls_would_wait_too_long_is_shed():
    async def scenario():
        bench = await Bench().start(concurrency=1, call_seconds=1.0)
        await bench.call(*(f"a{number}" for number in range(1 + ALWAYS_ROOM_FOR)))
        with pytest.raises(BusyError, match="overloaded"):
            bench.lane.check_room("a")
        bench.lane.check_room("b")

    asyncio.run(scenario())


def test_only_a_floods_refusals_are_held_and_never_to_their_deadline():
    refusals = Refusals(hold_seconds=2)
    delays = [refusals.delay(now=0, seconds_left=None) for _ in range(1_000)]
    assert delays.count(0) == pytest.approx(PROMPT_PER_SECOND, abs=1)
    assert delays[-1] == 2
    assert refusals.delay(now=0, seconds_left=1) == 0.5
    assert refusals.delay(now=1, seconds_left=None) == 0
