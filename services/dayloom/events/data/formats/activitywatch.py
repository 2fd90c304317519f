"""ActivityWatch's export of all buckets as JSON, or of one bucket's events as JSON or CSV."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data.formats.common import as_utc, in_time_order
from dayloom.events.data.options import ReadOptions
from dayloom.tables import Table

_BUCKET_COLUMNS = ("timestamp", "duration", ("data.package", "data.app"))
_EVENTS = {"currentwindow": "app_open", "os.lockscreen.unlocks": "unlock"}
_IDLE_WATCHER = "afkstatus"

Record = dict[str, Any]


class _Span(NamedTuple):
    start: datetime
    end: datetime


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
        idle = [
            _record(event, bucket)
            for bucket in buckets
            if bucket.get("type") == _IDLE_WATCHER
            for event in bucket["events"]
            if _fields(_fields(event).get("data")).get("status") == "afk"
        ]
    except json.JSONDecodeError as error:
        raise table.error(error.lineno, f"the JSON is damaged: {error.msg}") from error
    except (KeyError, TypeError, AttributeError, RecursionError, ValueError) as error:
        raise InputError(f"{table} is not laid out as an ActivityWatch export: {error}") from error
    if not wanted:
        raise InputError(f"{table} has no bucket of type currentwindow")
    if idle:
        records, seconds = _without_idle_time(records, idle)
        if seconds:
            table.note(f"{table}: left out {seconds:,} seconds for which a computer was idle")
        if not records:
            raise InputError(f"{table} holds only time for which the computer was idle")
    return Table.of(records).read(["time", "app"], ["event", "screen", "duration", "device"])


def _record(event: Any, bucket: dict[str, Any]) -> Record:
    """A damaged event gives empty cells, so that it is dropped and counted like any bad row."""
    event = _fields(event)
    data = _fields(event.get("data"))
    return {
        "time": event.get("timestamp"),
        "event": _EVENTS.get(bucket["type"]),
        "app": data.get("package") or data.get("app"),
        "screen": data.get("classname"),
        "duration": event.get("duration"),
        "device": bucket.get("hostname"),
    }


def _fields(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _without_idle_time(records: list[Record], idle: list[Record]) -> tuple[list[Record], int]:
    """The records with each window cut to when someone was at its device, and the seconds cut."""
    idle_spans = _idle_spans(idle)
    kept = []
    cut = timedelta()
    for record in records:
        span = _span(record)
        if span is None or record["event"] != "app_open":
            kept.append(record)
            continue
        cut += span.end - span.start
        for start, end in _active_parts(span, idle_spans[str(record["device"])]):
            cut -= end - start
            duration = (end - start).total_seconds()
            kept.append(record | {"time": start.isoformat(), "duration": duration})
    return kept, round(cut.total_seconds())


def _idle_spans(idle: list[Record]) -> dict[str, list[_Span]]:
    """By device, in order. The watcher repeats itself, so those that overlap are joined."""
    spans = [(span, str(record["device"])) for record in idle if (span := _span(record))]
    by_device: dict[str, list[_Span]] = defaultdict(list)
    for span, device in sorted(spans):
        own = by_device[device]
        if own and span.start <= own[-1].end:
            own[-1] = _Span(start=own[-1].start, end=max(own[-1].end, span.end))
        elif span.end > span.start:
            own.append(span)
    return by_device


def _active_parts(span: _Span, idle: list[_Span]) -> Iterator[_Span]:
    start = span.start
    for index in range(bisect_right(idle, start, key=lambda away: away.end), len(idle)):
        away = idle[index]
        if away.start > start and away.start >= span.end:
            break
        if away.start > start:
            yield _Span(start=start, end=away.start)
        if away.end >= span.end:
            return
        start = away.end
    yield _Span(start=start, end=span.end)


def _span(record: Record) -> _Span | None:
    """None for a damaged event."""
    try:
        start = datetime.fromisoformat(record["time"])
        start = start.replace(tzinfo=start.tzinfo or UTC)
        end = start + timedelta(seconds=record["duration"])
    except (TypeError, ValueError, OverflowError):
        return None
    return _Span(start=start, end=end) if end >= start else None
