"""What the gateway needs of the place where a plugin runs."""

from collections.abc import Sequence
from typing import Protocol

from dayloom.errors import UnavailableError
from dayloom.runtime.hosting import Call, Reply


class WorkerLostError(UnavailableError):
    """The process that held a batch died."""


class Backend(Protocol):
    """Where one plugin runs."""

    ready: bool  # False for a plugin that has no model.
    batch_seconds: float  # The most work in a batch: several times what it costs to send one.

    @property
    def workers(self) -> int:
        """How many copies of the plugin are answering."""

    @property
    def backlog_batches(self) -> int:
        """How many more batches a worker may be sent when full ones are waiting."""

    async def answer(self, calls: Sequence[Call]) -> list[Reply]:
        """A reply to each call, in order. A batch that proves slow returns with the first few."""

    def cancel(self, request_id: str) -> None:
        """Tell a call that was sent that no one waits for it."""
