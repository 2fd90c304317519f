"""Runs a plugin's command, through a caller that is in this process or remote."""

import inspect
import random
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from google.protobuf.message import Message

from dayloom.errors import BusyError, InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.events.data.date_range import DateRange
from dayloom.options import check_options
from dayloom.plugin import Answer, Caller, Response
from dayloom.runtime import registry

_PATIENCE_SECONDS = 60.0  # How long one call may pause, in all, for a busy server.
_SHORTEST_PAUSE_SECONDS = 0.02


def run_command(call: Caller, command: str, data: Any, **options: Any) -> Answer:
    function = _function_of(command)
    check_options(options, {**_own_options(function), **ReadOptions.__annotations__})
    reading: Any = {
        name: options.pop(name) for name in ReadOptions.__annotations__ if name in options
    }
    if reading or not isinstance(data, Data):
        data = Data(data, **reading)

    def patiently(request: Message, response: type[Response], /) -> Response:
        # A file of many people would otherwise fail at its key's rate limit.
        give_up_at = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return call(request, response)
            except BusyError as error:
                pause = max(error.retry_seconds, _SHORTEST_PAUSE_SECONDS)
                if time.monotonic() + pause > give_up_at:
                    raise
            time.sleep(pause * random.uniform(1, 1.2))  # So that callers do not return together.

    days = DateRange.of(data.options)
    if days is None or not registry.commands()[command].has_dated_rows(options):
        return function(patiently, data, **options)
    # Earlier days stay as history, and what crosses midnight counts as it does in the whole log.
    answer = function(patiently, data.over_all_days(), **options)
    day_start_hour = data.options.get("day_start_hour") or 0
    return replace(answer, table=days.rows_within(answer.table, day_start_hour=day_start_hour))


def _function_of(command: str) -> Callable[..., Answer]:
    commands = registry.commands()
    if command not in commands:
        raise InputError(f"there is no command {command!r}; choose from {', '.join(commands)}")
    return registry.load(commands[command].run)


@cache
def _own_options(function: Callable[..., Answer]) -> dict[str, Any]:
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    return {each.name: each.annotation for each in parameters if each.kind is each.KEYWORD_ONLY}
