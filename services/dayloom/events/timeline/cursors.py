"""Checks that an upload fits its cursor, and works out the next one.

The server keeps nothing, so a cursor carries what is needed to notice that a settled answer no
longer holds. Cursors of format 1 lack that, and get only the checks that need none of it.
"""

import time as wall_clock
import zlib
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.clock import Clock, clock_of
from dayloom.events.events import HOUR, MINUTE, SECOND, Cursor, Events
from dayloom.events.timeline.cleaning import CLOCK_SKEW
from dayloom.kernels import kernel

RESEND = "send the whole log again without a cursor, and replace every earlier answer"
_CLOCK_JITTER = MINUTE
_MODULUS = 2**31 - 1  # A prime, whose square fits an int64.


class Checksums(NamedTuple):
    before: int  # Of the events before `resend_from`.
    resent: int  # Of those from there until `answer_from`.


def check_method_and_time(events: Events, method: str) -> None:
    cursor = events.cursor
    if cursor is None:
        return
    if cursor.method and method and cursor.method != method:
        raise InputError(
            f"events.cursor is from another method; send the cursor of {method}, or {RESEND}"
        )
    now = events.as_of or int(wall_clock.time() * SECOND) + CLOCK_SKEW
    if cursor.answer_from > now + _CLOCK_JITTER:
        raise InputError(
            f"events.cursor is later than as_of, so the phone's clock was or is wrong; {RESEND}"
        )


def check_clock(events: Events, *, by_day: bool) -> None:
    """With `by_day`, the method's answers are whole days."""
    cursor = events.cursor
    if cursor is None or not cursor.answer_from:
        return
    if cursor.day_offset is not None:
        changed = cursor.day_offset != day_offset(events, cursor.answer_from)
    else:
        day_starts, _ = _clock_at(events, cursor.answer_from).days(
            cursor.answer_from, cursor.answer_from, events.day_start_hour
        )
        changed = by_day and cursor.answer_from not in day_starts
    if changed:
        raise InputError(
            "events.time_zone, utc_offsets or day_start_hour puts settled days at other times "
            "than the cursor does. After travel, send utc_offsets with the old offset until the "
            f"move; or {RESEND}"
        )


def day_offset(events: Events, time: int) -> int:
    """Milliseconds by which the person's days are ahead of UTC's, just before this time."""
    offset = _clock_at(events, time).offset_at(np.array([time - 1]))[0]
    return int(offset) - events.day_start_hour * HOUR


def _clock_at(events: Events, time: int) -> Clock:
    return clock_of(events.time_zone, events.utc_offsets, time, time)


def check_settled_events(events: Events) -> None:
    """`events` are clean. A caller may send the whole history, but no part that is new."""
    cursor = events.cursor
    if cursor is None or cursor.checksums is None:
        return
    found = checksums(events, cursor)
    before, resent = cursor.checksums
    if found.before not in (0, before):
        raise InputError(
            "events holds rows from before the cursor's resend_from. If they were sent before, "
            f"leave them out; if they came late, {RESEND}"
        )
    if found.resent != resent:
        raise InputError(
            "the events between the cursor's resend_from and answer_from are not those that were "
            f"answered. Send every event from resend_from on; if some came late, {RESEND}"
        )


def with_checks(cursor: Cursor, events: Events) -> Cursor:
    """The next cursor, with what lets the next upload be checked against these clean events."""
    return cursor._replace(
        day_offset=day_offset(events, cursor.answer_from),
        checksums=next_checksums(events, cursor),
    )


def next_checksums(events: Events, cursor: Cursor) -> Checksums:
    """Those of the next cursor, which also cover the events that this upload left out."""
    found = checksums(events, cursor)
    sent = events.cursor
    if sent is None or sent.checksums is None:
        return found
    if len(events) and events.time[0] < sent.resend_from:
        return found
    return found._replace(before=(found.before + sent.checksums[0]) % _MODULUS)


def checksums(events: Events, cursor: Cursor) -> Checksums:
    if not len(events) or cursor.answer_from <= events.time[0]:
        return Checksums(before=0, resent=0)
    names = np.array([zlib.crc32(app.encode()) for app in events.apps], np.int64)
    resend, answer = events.time.searchsorted((cursor.resend_from, cursor.answer_from)).tolist()
    columns = (events.time, events.kind, events.app, events.duration, names)
    return Checksums(
        before=_checksum(*columns, 0, resend), resent=_checksum(*columns, resend, answer)
    )


@kernel
def _checksum(
    time: Ints, kind: Ints, app: Ints, duration: Ints, names: Ints, first: int, stop: int
) -> int:
    """A sum over instants, to which neither the order nor the repeats within one matter."""
    total = 0
    lowest = _MODULUS
    highest = 0
    for row in range(first, stop):
        value = time[row] + 31 * names[app[row]] + 8191 * np.int64(duration[row])
        value = (value + 524_287 * np.int64(kind[row])) % _MODULUS
        value = value * value % _MODULUS
        lowest = min(lowest, value)
        highest = max(highest, value)
        if row + 1 == stop or time[row + 1] != time[row]:
            total += lowest + highest
            lowest = _MODULUS
            highest = 0
    return total % _MODULUS
