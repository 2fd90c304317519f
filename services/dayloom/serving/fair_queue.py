"""Whose calls go next. It has no clock, thread or event loop, so it can be tested alone."""

from collections import deque
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

_NEWEST_CALL_WEIGHT = 1 / 8  # In the moving average of a key's time for a call.


class Queued(Protocol):
    @property
    def key(self) -> str: ...

    @property
    def size(self) -> int:
        """In bytes."""


T = TypeVar("T", bound=Queued)


class BatchLimits(NamedTuple):
    """A batch takes no call that would pass one of these, but always holds at least one."""

    calls: int
    size: int
    seconds: float


@dataclass(slots=True)
class _Share(Generic[T]):
    """One key's part of the queue."""

    waiting: deque[T] = field(default_factory=deque)
    seconds_per_call: float | None = None  # Unknown until a call of this key has been timed.
    served_seconds: float = 0.0


class FairQueue(Generic[T]):
    """Shares a plugin's time equally among keys: the one that has had least goes next.

    A key's earlier calls tell how long its next will take. Quick calls are batched, and slow ones
    go alone, so that no quick call travels with another key's slow one.
    """

    def __init__(self, limits: BatchLimits) -> None:
        self._limits = limits
        self._shares: dict[str, _Share[T]] = {}
        self._active: dict[str, _Share[T]] = {}  # Those with calls waiting.
        self._served_seconds = 0.0  # What the key that went last had had by then.
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def waiting(self, key: str) -> int:
        return len(self._active[key].waiting) if key in self._active else 0

    def waiting_seconds(self, key: str) -> float:
        """How long this key's waiting calls will take. It is 0 while that is unknown."""
        if key not in self._active:
            return 0.0
        share = self._active[key]
        return len(share.waiting) * (share.seconds_per_call or 0.0)

    def put(self, call: T) -> None:
        self._activate(call.key).waiting.append(call)
        self._length += 1

    def put_back(self, call: T) -> None:
        """A call that was taken, but not started, goes first among its key's."""
        self._activate(call.key).waiting.appendleft(call)
        self._length += 1

    def _activate(self, key: str) -> _Share[T]:
        if key not in self._active:
            if key not in self._shares:
                self._shares[key] = _Share()
            share = self._active[key] = self._shares[key]
            # A key saves up no time while it is idle, or it could shut the others out later.
            share.served_seconds = max(share.served_seconds, self._served_seconds)
        return self._active[key]

    def remove(self, call: T) -> bool:
        """Returns False if the call is no longer waiting."""
        share = self._active.get(call.key)
        if share is None or call not in share.waiting:
            return False
        share.waiting.remove(call)
        self._note_departure(call.key)
        return True

    def _note_departure(self, key: str) -> None:
        self._length -= 1
        if not self._active[key].waiting:
            del self._active[key]

    def note_time(self, key: str, seconds: float) -> None:
        """Learn from a call of this key that was answered."""
        share = self._shares[key]
        if share.seconds_per_call is None:
            share.seconds_per_call = seconds
        else:
            share.seconds_per_call += (seconds - share.seconds_per_call) * _NEWEST_CALL_WEIGHT

    def _expected_seconds(self, share: _Share[T]) -> float:
        """A call that may be slow is taken to fill a batch."""
        return self._limits.seconds if share.seconds_per_call is None else share.seconds_per_call

    def has_full_batch(self) -> bool:
        if self._length >= self._limits.calls:
            return True
        seconds = sum(
            len(share.waiting) * self._expected_seconds(share) for share in self._active.values()
        )
        return seconds >= self._limits.seconds

    def take_batch(self, *, alone: bool = False) -> list[T]:
        """The calls whose turn it is or, with `alone`, the first of them."""
        most_calls = 1 if alone else self._limits.calls
        batch: list[T] = []
        size = 0
        seconds = 0.0
        while self._active and len(batch) < most_calls:
            share = min(self._active.values(), key=lambda each: each.served_seconds)
            expected = self._expected_seconds(share)
            size += share.waiting[0].size
            seconds += expected
            if batch and (size > self._limits.size or seconds > self._limits.seconds):
                break
            call = share.waiting.popleft()
            self._note_departure(call.key)
            self._served_seconds = share.served_seconds
            share.served_seconds += expected
            batch.append(call)
        return batch
