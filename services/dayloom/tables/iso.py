"""A fast path for ISO 8601 as machines write it. What it declines goes to the general parser."""

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.kernels import kernel
from dayloom.tables.written_times import (
    INSTANT,
    MS_PER_DAY,
    MS_PER_HOUR,
    MS_PER_MINUTE,
    MS_PER_SECOND,
    UNREADABLE,
    WALL_TIME,
    Times,
)

_DASH, _COLON, _T, _SPACE, _DOT, _Z, _PLUS, _ZERO = b"-:T .Z+0"
_DAYS_BEFORE = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_DAYS_TO_1970 = 719_162


def parse_iso(column: pl.Series) -> Times:
    text = np.frombuffer(column.str.join("").cast(pl.Binary).item(), np.uint8)
    return Times(*_parse(text, column.str.len_bytes().fill_null(0).to_numpy()))


@kernel
def _two_digits(text: Ints, at: int) -> int:
    """Their value, or one too large for any field."""
    tens, ones = np.int64(text[at]) - _ZERO, np.int64(text[at + 1]) - _ZERO
    return int(tens * 10 + ones) if 0 <= tens <= 9 and 0 <= ones <= 9 else 10_000


@kernel
def _parse(text: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    stamp, offset = np.zeros(len(lengths), np.int64), np.full(len(lengths), UNREADABLE, np.int16)
    stop = 0
    for row in range(len(lengths)):
        at, stop = stop, stop + lengths[row]
        if stop - at < 19 or text[at + 4] != _DASH or text[at + 7] != _DASH:
            continue
        if text[at + 10] != _T and text[at + 10] != _SPACE:
            continue
        if text[at + 13] != _COLON or text[at + 16] != _COLON:
            continue
        year = _two_digits(text, at) * 100 + _two_digits(text, at + 2)
        month, day = _two_digits(text, at + 5), _two_digits(text, at + 8)
        hour, minute = _two_digits(text, at + 11), _two_digits(text, at + 14)
        second = _two_digits(text, at + 17)
        if not (
            100 <= year <= 9999 and 1 <= month <= 12 and hour < 24 and max(minute, second) < 60
        ):
            continue
        leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
        if not 1 <= day <= _DAYS_BEFORE[month] - _DAYS_BEFORE[month - 1] + (leap and month == 2):
            continue
        past = year - 1
        days = past * 365 + past // 4 - past // 100 + past // 400 - _DAYS_TO_1970
        days += _DAYS_BEFORE[month - 1] + (leap and month > 2) + day - 1
        stamp[row] = (
            days * MS_PER_DAY + hour * MS_PER_HOUR + minute * MS_PER_MINUTE + second * MS_PER_SECOND
        )

        at += 19
        if at + 1 < stop and text[at] == _DOT and _ZERO <= text[at + 1] <= _ZERO + 9:
            at, worth = at + 1, 100
            while at < stop and _ZERO <= text[at] <= _ZERO + 9:
                stamp[row] += (np.int64(text[at]) - _ZERO) * worth
                at, worth = at + 1, worth // 10
        if at == stop:
            offset[row] = WALL_TIME
        elif at + 1 == stop and text[at] == _Z:
            offset[row] = INSTANT
        elif at + 6 == stop and (text[at] == _PLUS or text[at] == _DASH) and text[at + 3] == _COLON:
            hours, minutes = _two_digits(text, at + 1), _two_digits(text, at + 4)
            if hours < 18 and minutes < 60:
                offset[row] = (hours * 60 + minutes) * (1 if text[at] == _PLUS else -1)
    return stamp, offset
