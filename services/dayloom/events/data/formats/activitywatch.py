"""ActivityWatch's export of all buckets as JSON, or of one bucket's events as JSON or CSV."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data.formats.common import as_utc, in_time_order
from dayloom.events.data.options import ReadOptions
from dayloom.tables import Table

_BUCKET_COLUMNS = ("timestamp", "duration", ("data.package", "data.app"))
_EVENTS = {"currentwindow": "app_open", "os.lockscreen.unlocks": "unlock"}


def recognises(table: Table) -> bool:
    return _has_buckets(table) or table.has(*_BUCKET_COLUMNS)


def read(table: Table, options: ReadOptions | None = None) -> Iterator[pl.DataFrame]:
    rows = _read_buckets(table) if _has_buckets(table) else _read_one_bucket(table)
    yield in_time_order(as_utc(rows), options)


def _has_buckets(table: Table) -> bool:
    return bool(re.match(r'\s*\{\s*"buckets"\s*:', table.head))


def _read_one_bucket(table: Table) -> pl.DataFrame:
    rows = table.read(_BUCKET_COLUMNS, ["data.app", "data.classname"])
    app = pl.coalesce(name for name in ("data.package", "data.app") if name in rows)
    names = {"timestamp": "time", "data.classname": "screen"}
    return rows.with_columns(app=app).rename(names, strict=False)


def _read_buckets(table: Table) -> pl.DataFrame:
    try:
        buckets = json.loads(table.source.whole_text())["buckets"].values()
        wanted = [bucket for bucket in buckets if bucket.get("type") in _EVENTS]
        records = [_record(event, bucket) for bucket in wanted for event in bucket["events"]]
    except json.JSONDecodeError as error:
        raise table.error(error.lineno, f"the JSON is damaged: {error.msg}") from error
    except (KeyError, TypeError, AttributeError, RecursionError, ValueError) as error:
        raise InputError(f"{table} is not laid out as an ActivityWatch export: {error}") from error
    if not wanted:
        raise InputError(f"{table} has no bucket of type currentwindow")
    return Table.of(records).read(["time", "app"], ["event", "screen", "duration", "device"])


def _record(event: Any, bucket: dict[str, Any]) -> dict[str, Any]:
    """A damaged event gives empty cells, so that it is dropped and counted like any bad row."""
    event = _fields(event)
    data = _fields(event.get("data"))
    return {
        "time": event.get("timestamp"),
        "event": _EVENTS[bucket["type"]],
        "app": data.get("package") or data.get("app"),
        "screen": data.get("classname"),
        "duration": event.get("duration"),
        "device": bucket.get("hostname"),
    }


def _fields(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
