"""`Events` to and from their protobuf message, and columns to and from packed fields."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from numpy.typing import ArrayLike

from dayloom.arrays import Ints
from dayloom.errors import InputError, NotReadyError
from dayloom.events.clock import find_zone
from dayloom.events.events import (
    DAY,
    HOUR,
    LAST_SOURCE,
    SECOND,
    UNKNOWN_DURATION,
    Cursor,
    Events,
    Kind,
    compact,
)
from dayloom.limits import check_limit
from dayloom.v1 import common_pb2, events_pb2

M = TypeVar("M", bound=Message)

MAX_NAMES = 100_000
MAX_NAME_LENGTH = 1_000
_FIRST_TIME = 365 * DAY
_LAST_TIME = 130 * 365 * DAY  # About the year 2100.
# What the years from 2001 on look like in other units.
_WRONG_UNITS = {
    "seconds": (10**9, _LAST_TIME // 1_000),
    "microseconds": (10**15, _LAST_TIME * 1_000),
    "nanoseconds": (10**18, _LAST_TIME * 1_000_000),
}

# Plain numbers, since NumPy is slow with enums.
_OPEN = Kind.APP_OPEN.value
_LAST_KIND = max(Kind).value

_LENGTH_DELIMITED = 2  # The wire type of a packed field, in the low three bits of its tag.

_WIRE_TYPES = {
    FieldDescriptor.TYPE_SFIXED64: "<i8",
    FieldDescriptor.TYPE_SFIXED32: "<i4",
    FieldDescriptor.TYPE_FIXED32: "<u4",
    FieldDescriptor.TYPE_DOUBLE: "<f8",
    FieldDescriptor.TYPE_FLOAT: "<f4",
    FieldDescriptor.TYPE_BOOL: "u1",
    FieldDescriptor.TYPE_ENUM: "u1",  # A varint below 128 is one byte.
}


def pack(message: M, **columns: ArrayLike | None) -> M:
    """Append arrays to repeated fields of fixed width, skipping None.

    Such a field's wire form is the array's own bytes, and parsing those is some fifty times
    faster than `extend`.
    """
    parts: list[Any] = []
    descriptor = message.DESCRIPTOR
    for name, column in columns.items():
        if column is not None:
            tag, wire_type = _packed_field(descriptor, name)
            values = np.ascontiguousarray(column, wire_type)
            parts += (tag, _varint(values.nbytes), values)
    message.MergeFromString(b"".join(parts))
    return message


@cache
def _packed_field(message: Descriptor, name: str) -> tuple[bytes, np.dtype[Any]]:
    field = message.fields_by_name[name]
    tag = _varint((field.number << 3) | _LENGTH_DELIMITED)
    return tag, np.dtype(_WIRE_TYPES[field.type])


@lru_cache(maxsize=4096)
def _varint(number: int) -> bytes:
    """Seven bits to a byte, the lowest first. A byte's top bit says that more follow."""
    encoded = bytearray()
    while number > 0x7F:
        encoded.append((number & 0x7F) | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def timestamp(time: int) -> Timestamp:
    """Milliseconds since 1970 as a message."""
    return Timestamp(seconds=time // SECOND, nanos=time % SECOND * 1_000_000)


def milliseconds(time: Timestamp, field: str) -> int:
    """A message's time as milliseconds since 1970."""
    value = time.seconds * SECOND + time.nanos // 1_000_000
    if not 0 <= value <= _LAST_TIME:
        raise InputError(f"{field} must lie between the years 1970 and 2099")
    return value


def encode_repairs(repairs: Mapping[str, int]) -> list[common_pb2.Repair]:
    return [common_pb2.Repair(description=fault, count=count) for fault, count in repairs.items()]


def encode_cursor(cursor: Cursor) -> events_pb2.Cursor:
    return events_pb2.Cursor(
        resend_from=timestamp(cursor.resend_from),
        answer_from=timestamp(cursor.answer_from),
        signals=cursor.signals,
        method=cursor.method,
        day_offset_ms=cursor.day_offset,
        checksums=cursor.checksums,
        track_signals=dict(cursor.tracks),
    )


def decode_cursor(message: events_pb2.Cursor) -> Cursor:
    checksums = message.checksums
    if len(checksums) not in (0, 2):
        raise InputError("events.cursor.checksums was changed; send the cursor back as it came")
    tracks = message.track_signals
    check_limit("events.cursor.track_signals", len(tracks), most=MAX_NAMES, unit="values")
    return Cursor(
        resend_from=milliseconds(message.resend_from, "events.cursor.resend_from"),
        answer_from=milliseconds(message.answer_from, "events.cursor.answer_from"),
        signals=message.signals,
        method=message.method,
        day_offset=message.day_offset_ms if message.HasField("day_offset_ms") else None,
        checksums=(checksums[0], checksums[1]) if checksums else None,
        tracks=tuple(sorted(tracks.items())),
    )


def encode(events: Events) -> events_pb2.Events:
    """The message for a request. It leaves out the person's id and any task labels."""
    named_screens = len(events.screens) > 1
    given = [events.categories.get(app, "") for app in events.apps]
    message = events_pb2.Events(
        apps=events.apps,
        screens=events.screens if named_screens else (),
        devices=() if events.device is None else events.devices,
        categories=given if any(given) else (),
        time_zone=events.time_zone,
        utc_offsets=[
            events_pb2.UtcOffset(since=timestamp(since), seconds=offset // SECOND)
            for since, offset in events.utc_offsets
        ],
        day_start_hour=events.day_start_hour,
        as_of=None if events.as_of is None else timestamp(events.as_of),
        cursor=None if events.cursor is None else encode_cursor(events.cursor),
    )
    if events.journal_id:
        message.person.id = events.journal_id
        message.ClearField("apps")
        return message
    return pack(
        message,
        times_unix_ms=events.time,
        kinds=events.kind,
        app_indexes=events.app,
        screen_indexes=events.screen if named_screens else None,
        durations_ms=events.duration if events.duration.max(initial=-1) >= 0 else None,
        device_indexes=events.device,
        sources=events.source,
    )


def decode(message: events_pb2.Events) -> Events:
    """A request's events, checked so that kernels may index with them."""
    if message.HasField("person"):  # A journal would have filled in the events.
        raise NotReadyError("events.person needs a server that was started with `--journal URL`")
    time = np.array(message.times_unix_ms)
    rows = len(time)
    if rows and not message.app_indexes:
        raise InputError(f"events.app_indexes has 0 values, but times_unix_ms has {rows}")
    apps = _names(message, "apps")
    screens = _names(message, "screens")
    app = _column(message, "app_indexes", rows, low=0, high=len(apps) - 1, default=0)
    screen = _column(message, "screen_indexes", rows, low=0, high=len(screens) - 1, default=0)
    kind = _column(message, "kinds", rows, low=_OPEN, high=_LAST_KIND, default=_OPEN)
    duration = _column(
        message, "durations_ms", rows, low=-1, high=2**31 - 1, default=UNKNOWN_DURATION
    )

    categories = _names(message, "categories")
    if categories and len(categories) != len(apps):
        raise InputError("events.categories must be empty or have one value for each of apps")
    given = {name: category for name, category in zip(apps, categories, strict=False) if category}
    if message.time_zone and find_zone(message.time_zone) is None:
        raise InputError("events.time_zone is unknown; use an IANA name such as Europe/London")
    if message.day_start_hour > 23:
        raise InputError("events.day_start_hour must be 0 to 23")
    as_of = milliseconds(message.as_of, "events.as_of") if message.HasField("as_of") else None
    if as_of and as_of < _FIRST_TIME:
        raise InputError("events.as_of lies in 1970, as if seconds had been taken for milliseconds")
    if rows:
        _check_unit(time, strict=message.HasField("cursor"))

    device, devices = _devices(message, rows)
    source = None
    if message.sources:
        source = _column(message, "sources", rows, low=0, high=LAST_SOURCE, default=0)

    app, apps = _canonical(app, apps)
    screen, screens = _canonical(screen, screens if message.screen_indexes else ("",))
    return Events(
        time=time,
        kind=kind.astype(np.uint8),
        app=app,
        screen=screen,
        duration=duration,
        apps=apps,
        screens=screens,
        categories=given,
        time_zone=message.time_zone,
        utc_offsets=_offsets(message) if message.utc_offsets else (),
        day_start_hour=message.day_start_hour,
        as_of=as_of,
        cursor=decode_cursor(message.cursor) if message.HasField("cursor") else None,
        device=device,
        devices=devices,
        source=source,
    )


def _check_unit(time: Ints, *, strict: bool) -> None:
    """A few impossible times are dropped later. With a cursor they could never be sent again."""
    if time[time.argmin()] >= _FIRST_TIME and time[time.argmax()] <= _LAST_TIME:
        return
    for unit, (low, high) in _WRONG_UNITS.items():
        wrong = np.count_nonzero((time >= low) & (time <= high))
        if 2 * wrong > len(time) or (strict and wrong):
            raise InputError(
                f"events.times_unix_ms holds {unit} since 1970; send the same events again with "
                "their times in milliseconds"
            )


def _devices(message: events_pb2.Events, rows: int) -> tuple[Ints | None, tuple[str, ...]]:
    if not message.device_indexes:
        return None, ("",)
    names = _names(message, "devices")
    codes = _column(message, "device_indexes", rows, low=0, high=len(names) - 1, default=0)
    return _canonical(codes, names)


def _names(message: events_pb2.Events, field: str) -> tuple[str, ...]:
    values = getattr(message, field)
    if not values:
        return ()
    check_limit(f"events.{field}", len(values), most=MAX_NAMES, unit="names")
    names = tuple(values[:])  # A slice copies them in one call.
    longest = max(map(len, names))
    check_limit(f"a name in events.{field}", longest, most=MAX_NAME_LENGTH, unit="characters")
    return names


def _column(
    message: events_pb2.Events, field: str, rows: int, *, low: int, high: int, default: int
) -> Ints:
    """A field with one value from `low` to `high` for each row, or with none."""
    values = getattr(message, field)
    if not values:
        return np.full(rows, default, np.int32)
    if len(values) != rows:
        raise InputError(f"events.{field} has {len(values)} values, but times_unix_ms has {rows}")
    column = np.asarray(values).view(np.int32)
    # On a short column, `argmin` is faster than `min`.
    if column[column.argmin()] < low or column[column.argmax()] > high:
        row = np.argmax((column < low) | (column > high))
        allowed = f"{low:d} to {high:d}" if high >= low else "its string table, which is empty"
        raise InputError(f"events.{field}[{row}] is outside {allowed}")
    return column


def _canonical(codes: Ints, names: tuple[str, ...]) -> tuple[Ints, tuple[str, ...]]:
    """The column over a table as `Events` needs it: the empty name first, and none twice."""
    if names[:1] == ("",) and len(set(names)) == len(names):
        return codes, names
    return compact(codes, names)


def _offsets(message: events_pb2.Events) -> tuple[tuple[int, int], ...]:
    check_limit("events.utc_offsets", len(message.utc_offsets), most=MAX_NAMES, unit="values")
    offsets = tuple(
        (milliseconds(step.since, "events.utc_offsets.since"), step.seconds * SECOND)
        for step in message.utc_offsets
    )
    if any(abs(offset) > 18 * HOUR for _, offset in offsets):
        raise InputError("events.utc_offsets.seconds must be within 18 hours of UTC")
    if offsets != tuple(sorted(offsets, key=lambda step: step[0])):
        raise InputError("events.utc_offsets must be in time order")
    return offsets
