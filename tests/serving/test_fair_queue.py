"""The queue alone, on a simulated clock."""

from collections import Counter
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dayloom.serving.fair_queue import BatchLimits, FairQueue

LIMITS = BatchLimits(calls=8, size=1_000, seconds=0.01)


@dataclass(eq=False)
class Call:
    key: str
    size: int = 1


def queue_that_knows(**seconds_per_call):
    queue = FairQueue(LIMITS)
    for key, seconds in seconds_per_call.items():
        queue.put(Call(key))
        queue.take_batch()
        queue.note_time(key, seconds)
    return queue


def put(queue, key, count, size=1):
    calls = [Call(key, size) for _ in range(count)]
    for call in calls:
        queue.put(call)
    return calls


def keys_of(batch):
    return [call.key for call in batch]


@pytest.mark.parametrize(
    ("seconds", "size", "length"),
    [(0.0001, 1, 8), (0.003, 1, 3), (5.0, 1, 1), (0.0001, 400, 2), (0.0001, 5_000, 1)],
)
def test_a_batch_ends_at_its_first_limit_but_is_never_empty(seconds, size, length):
    queue = queue_that_knows(a=seconds)
    put(queue, "a", 20, size)
    assert len(queue.take_batch()) == length


def test_a_key_that_was_never_timed_goes_alone():
    queue = queue_that_knows(known=0.0001)
    put(queue, "new", 2)
    put(queue, "known", 2)
    batches = [keys_of(queue.take_batch()) for _ in range(3)]
    assert sorted(batches) == [["known", "known"], ["new"], ["new"]]


def test_a_quick_call_passes_another_keys_slow_ones_and_travels_with_none():
    queue = queue_that_knows(slow=1.0, quick=0.0001)
    put(queue, "slow", 4)
    assert keys_of(queue.take_batch()) == ["slow"]
    put(queue, "quick", 1)
    assert keys_of(queue.take_batch()) == ["quick"]


def test_one_slow_call_is_enough_to_stop_its_keys_batching():
    queue = queue_that_knows(a=0.0001)
    queue.note_time("a", 1.0)
    put(queue, "a", 4)
    assert len(queue.take_batch()) == 1


def test_busy_keys_get_equal_time_and_not_equal_calls():
    cost = {"slow": 0.02, "quick": 0.001}
    queue = queue_that_knows(**cost)
    for key in cost:
        put(queue, key, 2_000)
    seconds = Counter()
    while seconds.total() < 2:
        for call in queue.take_batch():
            seconds[call.key] += cost[call.key]
    assert seconds["slow"] == pytest.approx(seconds["quick"], abs=0.03)


def test_an_idle_key_saves_up_no_time():
    queue = queue_that_knows(steady=0.02, idle=0.02)
    put(queue, "steady", 200)
    for _ in range(100):
        queue.take_batch()
    put(queue, "idle", 100)
    turns = Counter(queue.take_batch()[0].key for _ in range(20))
    assert abs(turns["steady"] - turns["idle"]) <= 2


def test_it_tells_how_much_waits():
    queue = queue_that_knows(a=0.004)
    put(queue, "a", 2)
    assert (queue.waiting("a"), queue.waiting_seconds("a")) == (2, 0.008)
    assert (queue.waiting("b"), queue.waiting_seconds("b")) == (0, 0)
    assert not queue.has_full_batch()
    put(queue, "a", 1)
    assert queue.has_full_batch()
    assert len(queue.take_batch(alone=True)) == 1


STEPS = st.tuples(
    st.sampled_from(["put", "put", "take", "take and put back", "remove"]),
    st.sampled_from("abc"),
    st.sampled_from([0.0001, 0.004, 1.0]),
)


@given(st.lists(STEPS, max_size=60))
def test_every_call_leaves_once_and_in_its_keys_order(steps):
    queue = FairQueue(LIMITS)
    waiting = {key: [] for key in "abc"}

    def take(seconds):
        for call in queue.take_batch():
            assert call is waiting[call.key].pop(0)
            assert not queue.remove(call)
            queue.note_time(call.key, seconds)

    for step, key, seconds in steps:
        if step == "put":
            waiting[key] += put(queue, key, 1)
        elif step == "take":
            take(seconds)
        elif step == "take and put back":
            for call in reversed(queue.take_batch()):
                queue.put_back(call)
        elif waiting[key]:
            assert queue.remove(waiting[key].pop())
        assert len(queue) == sum(map(len, waiting.values()))
    while queue:
        take(0.001)
    assert not any(waiting.values())
