"""Runs a plugin's command, through a caller that is in this process or remote."""

import inspect
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf.message import Message

from dayloom.errors import BusyError, InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.options import check_options
from dayloom.plugin import Answer, Caller, Response
from dayloom.runtime import registry

_PAUSES_WHEN_BUSY = (0.05, 0.2, 0.8, 2.0)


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
        for pause in _PAUSES_WHEN_BUSY:
            try:
                return call(request, response)
            except BusyError:
                time.sleep(pause)
        return call(request, response)

    return function(patiently, data, **options)


def _function_of(command: str) -> Callable[..., Answer]:
    commands = registry.commands()
    if command not in commands:
        raise InputError(f"there is no command {command!r}; choose from {', '.join(commands)}")
    return registry.load(commands[command].run)


@cache
def _own_options(function: Callable[..., Answer]) -> dict[str, Any]:
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    return {each.name: each.annotation for each in parameters if each.kind is each.KEYWORD_ONLY}
