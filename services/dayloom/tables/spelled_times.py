"""Times as people spell them, such as "3/4/24 2:05 pm", split into a date and a time of day."""

from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Bools, Ints
from dayloom.tables.locales import with_english_clock
from dayloom.tables.written_times import (
    INSTANT,
    MS_PER_HOUR,
    MS_PER_MINUTE,
    MS_PER_SECOND,
    UNREADABLE,
    WALL_TIME,
)

_DATE_AND_CLOCK = (
    r"^(?<date>.+?)(?:(?:[Tt_]|,?\s+(?:at |- )?)"
    r"(?<hour>\d\d?)[:.](?<minute>\d\d)(?:[:.](?<second>\d\d))?(?<tail>(?:[^\d].*)?))?$"
)
_TAIL = (
    r"(?i)^(?:[.,](?<fraction>\d+))?\s*(?:(?<half>[ap])\.?\s?m\.?)?\s*(?<utc>z|utc|gmt)?"
    r"(?:(?<sign>[-+])(?<hours>\d\d?):?(?<minutes>[0-5]\d)?)?(?:\[.+\])?\s*$"
)
_LARGEST_OFFSET = 18 * 60
_NO_HALF = -1


class SpelledTimes(NamedTuple):
    date: pl.Series  # Still text, since only the whole file shows whether day or month is first.
    time_of_day: Ints  # Milliseconds.
    offset: Ints  # As in `Times`.
    valid: Bools  # Whether a clock can show that time of day.


class _Tails(NamedTuple):
    """What follows the seconds."""

    milliseconds: Ints
    offset: Ints
    half: Ints  # 0 for am, 1 for pm, or _NO_HALF.


def split_times(column: pl.Series) -> SpelledTimes:
    column = with_english_clock(column)
    parts = column.str.strip_chars().str.extract_groups(_DATE_AND_CLOCK).struct.unnest()
    hour = _integers(parts["hour"])
    minute = _integers(parts["minute"])
    second = _integers(parts["second"])
    tails = _read_tails(parts["tail"].fill_null(""))

    twelve_hour = tails.half != _NO_HALF
    valid = (hour <= np.where(twelve_hour, 12, 23)) & (minute < 60) & (second <= 60)
    hour = np.where(twelve_hour, hour % 12 + 12 * tails.half, hour)
    time_of_day = hour * MS_PER_HOUR + minute * MS_PER_MINUTE + second * MS_PER_SECOND
    return SpelledTimes(
        date=parts["date"].fill_null(""),
        time_of_day=time_of_day + tails.milliseconds,
        offset=tails.offset,
        valid=valid,
    )


def _integers(digits: pl.Series) -> Ints:
    return digits.cast(pl.Int64, strict=False).fill_null(0).to_numpy()


def _read_tails(tails: pl.Series) -> _Tails:
    # A file has few distinct tails, so read each once and look the rows up.
    tails = tails.cast(pl.Categorical)
    distinct = tails.unique()
    meanings = _meanings(distinct.cast(pl.String))
    distinct_codes = distinct.to_physical().to_numpy()
    codes = tails.to_physical().to_numpy()

    def for_each_row(name: str) -> Ints:
        by_code = np.zeros(distinct_codes.max(initial=0) + 1, np.int16)
        by_code[distinct_codes] = meanings[name].to_numpy()
        return by_code.take(codes)

    return _Tails(
        milliseconds=for_each_row("milliseconds"),
        offset=for_each_row("offset"),
        half=for_each_row("half"),
    )


def _meanings(tails: pl.Series) -> pl.DataFrame:
    minutes = pl.col("hours").cast(pl.Int32, strict=False) * 60
    minutes += pl.col("minutes").cast(pl.Int32, strict=False).fill_null(0)
    offset = (
        pl.when(~tails.str.contains(_TAIL) | (minutes > _LARGEST_OFFSET))
        .then(UNREADABLE)
        .when(minutes.is_not_null())
        .then(pl.when(pl.col("sign") == "-").then(-minutes).otherwise(minutes))
        .when(pl.col("utc").is_not_null())
        .then(INSTANT)
        .otherwise(WALL_TIME)
    )
    milliseconds = pl.col("fraction").str.pad_end(3, "0").str.head(3)
    is_pm = pl.col("half").str.to_lowercase() == "p"
    parts = tails.str.extract_groups(_TAIL).struct.unnest()
    return parts.select(
        milliseconds=milliseconds.cast(pl.Int16, strict=False).fill_null(0),
        offset=offset.cast(pl.Int16),
        half=is_pm.cast(pl.Int16).fill_null(_NO_HALF),
    )
