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

_DASH = ord("-")
_COLON = ord(":")
_T = ord("T")
_SPACE = ord(" ")
_DOT = ord(".")
_Z = ord("Z")
_PLUS = ord("+")
_ZERO = ord("0")
_DATE = len("2024-03-31")
_DATE_AND_TIME = len("2024-03-31T14:05:00")
_DAYS_BEFORE_MONTH = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_FIRST_BUDDHIST_YEAR = 2543  # The general parser knows that a Thai phone counts so.
_DAYS_TO_1970 = 719_162


def parse_iso(column: pl.Series) -> Times:
    text = np.frombuffer(column.str.join("").cast(pl.Binary).item(), np.uint8)
    stamp, offset = _parse(text, column.str.len_bytes().fill_null(0).to_numpy())
    return Times(stamp=stamp, offset=offset)


@kernel
def _parse(text: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """`text` holds the bytes of all cells, end to end."""
    stamp = np.zeros(len(lengths), np.int64)
    offset = np.full(len(lengths), UNREADABLE, np.int16)
    stop = 0
    for row in range(len(lengths)):
        at = stop
        stop += lengths[row]
        if stop - at < _DATE or text[at + 4] != _DASH or text[at + 7] != _DASH:
            continue
        year = _two_digits(text, at) * 100 + _two_digits(text, at + 2)
        month = _two_digits(text, at + 5)
        day = _two_digits(text, at + 8)
        if not _is_date(year, month, day):
            continue
        stamp[row] = _days_since_1970(year, month, day) * MS_PER_DAY
        if stop - at == _DATE:
            if year < _FIRST_BUDDHIST_YEAR:
                offset[row] = WALL_TIME
            continue

        if stop - at < _DATE_AND_TIME or (text[at + 10] != _T and text[at + 10] != _SPACE):
            continue
        if text[at + 13] != _COLON or text[at + 16] != _COLON:
            continue
        hour = _two_digits(text, at + 11)
        minute = _two_digits(text, at + 14)
        second = _two_digits(text, at + 17)
        if hour >= 24 or minute >= 60 or second >= 60:
            continue
        stamp[row] += hour * MS_PER_HOUR + minute * MS_PER_MINUTE + second * MS_PER_SECOND

        at += _DATE_AND_TIME
        if at + 1 < stop and text[at] == _DOT and _is_digit(text[at + 1]):
            at += 1
            place_value = 100  # Falls to 0 for digits finer than a millisecond.
            while at < stop and _is_digit(text[at]):
                stamp[row] += (np.int64(text[at]) - _ZERO) * place_value
                place_value //= 10
                at += 1

        if at == stop:
            offset[row] = WALL_TIME
        elif at + 1 == stop and text[at] == _Z:
            offset[row] = INSTANT
        elif at + 6 == stop and (text[at] == _PLUS or text[at] == _DASH) and text[at + 3] == _COLON:
            hours = _two_digits(text, at + 1)
            minutes = _two_digits(text, at + 4)
            if hours < 18 and minutes < 60:
                sign = 1 if text[at] == _PLUS else -1
                offset[row] = sign * (hours * 60 + minutes)
    return stamp, offset


@kernel
def _is_digit(character: int) -> bool:
    return _ZERO <= character <= _ZERO + 9


@kernel
def _two_digits(text: Ints, at: int) -> int:
    """Their value, or one too large for any field."""
    # An unsigned index spares Numba a check for negative ones.
    tens = np.int64(text[np.uint64(at)]) - _ZERO
    ones = np.int64(text[np.uint64(at + 1)]) - _ZERO
    return int(tens * 10 + ones) if 0 <= tens <= 9 and 0 <= ones <= 9 else 10_000


@kernel
def _is_leap(year: int) -> bool:
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


@kernel
def _is_date(year: int, month: int, day: int) -> bool:
    if not (100 <= year <= 9999 and 1 <= month <= 12):
        return False
    last_day = _DAYS_BEFORE_MONTH[month] - _DAYS_BEFORE_MONTH[month - 1]
    if month == 2 and _is_leap(year):
        last_day += 1
    return 1 <= day <= last_day


@kernel
def _days_since_1970(year: int, month: int, day: int) -> int:
    past_years = year - 1
    leap_days = past_years // 4 - past_years // 100 + past_years // 400
    if month > 2 and _is_leap(year):
        leap_days += 1
    return past_years * 365 + leap_days + _DAYS_BEFORE_MONTH[month - 1] + day - 1 - _DAYS_TO_1970
