"""What a servicer may know of the call that it is answering."""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

from dayloom.errors import UnavailableError


def _never() -> bool:
    return False


class CallContext(NamedTuple):
    """Outside a server, a call has no key and no deadline, and is never cancelled."""

    key_name: str = ""  # Of the caller's API key; "anonymous" on a server without keys.
    deadline: float | None = None  # Seconds since 1970.
    is_cancelled: Callable[[], bool] = _never

    def seconds_left(self) -> float:
        """Until the deadline. Infinite where there is none."""
        return math.inf if self.deadline is None else self.deadline - time.time()

    def stop_if_abandoned(self) -> None:
        """Raise if no one waits for the answer any more. Call it between the steps of long work."""
        if self.seconds_left() <= 0:
            raise UnavailableError("the call's deadline passed")
        if self.is_cancelled():
            raise UnavailableError("the call was cancelled")


_OUTSIDE_A_SERVER = CallContext()
CURRENT_CALL = ContextVar("current_call", default=_OUTSIDE_A_SERVER)


def current_call() -> CallContext:
    """The call that this thread is answering. Hand it to any thread that you start."""
    return CURRENT_CALL.get()
