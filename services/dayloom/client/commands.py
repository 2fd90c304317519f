"""Runs a plugin's command, through a caller that is in this process or remote."""

import inspect
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from google.protobuf.message import Message

from dayloom.client.journal import stored_events, stored_reports
from dayloom.errors import BusyError, InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.events.data.date_range import NO_EVENTS_IN_RANGE, DateRange
from dayloom.options import check_options
from dayloom.plugin import Answer, Caller, Response
from dayloom.runtime import registry

_PATIENCE_SECONDS = 60.0  # How long one call may pause, in all, for a busy server.
_SHORTEST_PAUSE_SECONDS = 0.02
_OPTIONS_THAT_READ_EVENTS = ("catalogue", "exclude", "first_day", "last_day")


def run_command(
    call: Caller, command: str, data: Any = None, *, person: str | None = None, **options: Any
) -> Answer:
    function = _function_of(command)
    check_options(options, {**_own_options(function), **ReadOptions.__annotations__})
    reading: Any = {
        name: options.pop(name) for name in ReadOptions.__annotations__ if name in options
    }
    patiently = patient(call)
    require_log_or_person(data, person)
    if person is not None:
        needs_events = any(reading.get(name) for name in _OPTIONS_THAT_READ_EVENTS)
        by_name = registry.commands()[command].only_sends_events(options) and not needs_events
        data = stored_events(patiently, person, clock_only=by_name)
        if _wants_stored_reports(command, options):
            options["reports"] = stored_reports(patiently, person)
    if reading or not isinstance(data, Data):
        data = Data(data, **reading)

    days = DateRange.of(data.options)
    if days is None or not registry.commands()[command].has_dated_rows(options):
        return function(patiently, data, **options)
    # Earlier days stay as history, and what crosses midnight counts as it does in the whole log.
    whole = data.over_all_days()
    answer = function(patiently, whole, **options)
    table = whole.on_days_asked(answer.table)
    if table.is_empty() and not answer.failures and not data.log.people:
        raise InputError(NO_EVENTS_IN_RANGE)
    return replace(answer, table=table)


def require_log_or_person(data: Any, person: str | None) -> None:
    if (data is None) == (person is None):
        raise InputError("give either a log, or --person with --server")


def _wants_stored_reports(command: str, options: Mapping[str, Any]) -> bool:
    """A plugin that reads self-reports takes them as its command's option `reports`."""
    plugin = registry.plugin_with(command)
    takes_reports = "reports" in _own_options(_function_of(command))
    return plugin.reads_self_reports and takes_reports and options.get("reports") is None


def patient(call: Caller) -> Caller:
    """A caller that waits for a busy server. A file of many people would fail at a key's rate."""

    def patiently(request: Message, response: type[Response], /) -> Response:
        give_up_at = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return call(request, response)
            except BusyError as error:
                pause = max(error.retry_seconds, _SHORTEST_PAUSE_SECONDS)
                if time.monotonic() + pause > give_up_at:
                    raise
            time.sleep(pause * random.uniform(1, 1.2))  # So that callers do not return together.

    return patiently


def _function_of(command: str) -> Callable[..., Answer]:
    commands = registry.commands()
    if command not in commands:
        raise InputError(f"there is no command {command!r}; choose from {', '.join(commands)}")
    return registry.load(commands[command].run)


@cache
def _own_options(function: Callable[..., Answer]) -> dict[str, Any]:
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    return {each.name: each.annotation for each in parameters if each.kind is each.KEYWORD_ONLY}
