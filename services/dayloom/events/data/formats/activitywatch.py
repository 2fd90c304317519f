"""The JSON export of ActivityWatch for Android."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from dayloom.errors import InputError
from dayloom.tables import Table
from dayloom.tables.source import Source


def recognises(table: Table) -> bool:
    return bool(re.match(r'\s*\{\s*"buckets"\s*:', table.head))


def read(table: Table) -> Iterator[pl.DataFrame]:
    if not isinstance(table.origin, Source):
        raise InputError("an ActivityWatch export must be given as a file")
    try:
        with table.origin.text() as text:
            buckets = json.load(text)["buckets"].values()
        windows = [bucket for bucket in buckets if bucket["type"] == "currentwindow"]
        records = [_record(event) for bucket in windows for event in bucket["events"]]
    except json.JSONDecodeError as error:
        raise table.error(error.lineno, f"the JSON is damaged: {error.msg}") from error
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{table} is not laid out as an ActivityWatch export: {error}") from error
    if not windows:
        raise InputError(f"{table} has no bucket of type currentwindow")
    # The newest event comes first.
    yield Table.of(records).read(["time", "app"], ["screen", "duration"]).reverse()


def _record(event: dict[str, Any]) -> dict[str, Any]:
    data = event["data"]
    return {
        "time": re.sub(r"\+00:00$", "Z", str(event["timestamp"])),  # UTC, not the person's clock.
        "app": data.get("package") or data["app"],
        "screen": data.get("classname"),
        "duration": event.get("duration"),
    }
