"""The part of a plugin that answers requests."""

from collections.abc import Mapping
from typing import Any

from dayloom.plugin.model import Model


class Servicer:
    """Has a method for each RPC, in snake case: `def segment(self, request) -> response`.

    Methods raise the errors of `dayloom.errors`, and several threads may call them at once.
    The platform fills in a response's `model` field. `current_call()` gives the caller's key name,
    and tells long work when to stop.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    def warm_up(self) -> None:
        """Run the compiled code once. A server does this before it reports ready."""

    def observe(self, request: Any, response: Any) -> Mapping[str, float]:
        """Numbers about one answer for drift reports. They must not identify anyone."""
        return {}
