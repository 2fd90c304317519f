"""A file's column of times, in any mix of spellings, as numbers."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.tables.dates import DateOrder, Readings, read_date, settle
from dayloom.tables.iso import parse_iso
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

_SPREADSHEET_EPOCH = 25_569  # 1970-01-01 as a spreadsheet counts days.
_DATE_AND_CLOCK = (
    r"^(?<date>.+?)(?:(?:[Tt_]|,?\s+(?:at |- )?)"
    r"(?<hour>\d\d?)[:.](?<minute>\d\d)(?:[:.](?<second>\d\d))?(?<tail>(?:[^\d].*)?))?$"
)
_TAIL = (
    r"(?i)^(?:[.,](?<fraction>\d+))?\s*(?:(?<half>[ap])\.?\s?m\.?)?\s*(?<utc>z|utc|gmt)?"
    r"(?:(?<sign>[-+])(?<hours>\d\d?):?(?<minutes>[0-5]\d)?)?(?:\[.+\])?\s*$"
)


@dataclass
class TimeParser:
    """Parses a file block by block. Day and month are told apart once it has all been seen."""

    order: DateOrder | None = None
    _dates: dict[str, int] = field(default_factory=dict)
    _readings: list[Readings] = field(default_factory=list)
    _examples: list[int] = field(default_factory=list)
    _waiting: list[tuple[Times, Ints, Ints]] = field(default_factory=list)
    _blocks: list[Times] = field(default_factory=list)

    def parse(self, column: pl.Series, rows: pl.Series) -> Times:
        """The times of a block. Their dates are filled in by `finish`."""
        if isinstance(column.dtype, pl.Datetime | pl.Date):
            times = _typed(column)
        elif column.dtype.is_numeric():
            times = _numbers(column.cast(pl.Float64))
        else:
            times = self._text(column.cast(pl.String), rows)
        self._blocks.append(times)
        return times

    def finish(self) -> tuple[int, str] | None:
        """Settle day and month. Returns the row and cause where the file does not show which."""
        if not self._waiting:
            return None
        days = settle(self._readings, self._sure_span(), self.order)
        for text, code in self._dates.items():
            if days[code] is None:
                if self.order:
                    return self._examples[code], f"{text} does not fit --date-order {self.order}"
                cause = "could be day/month or month/day; pass --date-order dmy or mdy"
                return self._examples[code], f"{text} {cause}"
        midnight = np.array(days, np.int64) * MS_PER_DAY
        for times, at, codes in self._waiting:
            times.stamp[at] += midnight[codes]
        return None

    def _sure_span(self) -> tuple[int, int] | None:
        # Rows that wait for their date hold only a time of day so far.
        dated = [
            times.stamp[times.stamp > 365 * MS_PER_DAY] // MS_PER_DAY for times in self._blocks
        ]
        ends = [int(end) for days in dated if len(days) for end in (days.min(), days.max())]
        ends += [day for day, _, separator in self._readings if day is not None and not separator]
        return (min(ends), max(ends)) if ends else None

    def _text(self, column: pl.Series, rows: pl.Series) -> Times:
        times = parse_iso(column)
        left = np.flatnonzero(times.offset == UNREADABLE)
        if len(left):
            times.stamp[left], times.offset[left] = _epochs(column.gather(left))
            left = left[times.offset[left] == UNREADABLE]
        if len(left):
            self._spelled(times, left, column.gather(left), rows.gather(left))
        return times

    def _spelled(self, times: Times, at: Ints, column: pl.Series, rows: pl.Series) -> None:
        parts = column.str.strip_chars().str.extract_groups(_DATE_AND_CLOCK).struct.unnest()
        hour, minute, second = (
            parts[name].cast(pl.Int64, strict=False).fill_null(0).to_numpy()
            for name in ("hour", "minute", "second")
        )
        fraction, offset, half = _tails(parts["tail"].fill_null(""))
        valid = (hour <= np.where(half >= 0, 12, 23)) & (minute < 60) & (second <= 60)
        hour = np.where(half >= 0, hour % 12 + 12 * half, hour)

        dates = parts["date"].fill_null("")
        firsts = dates.arg_unique()
        for text, row in zip(dates.gather(firsts), rows.gather(firsts), strict=True):
            if text not in self._dates and (readings := read_date(text))[:2] != (None, None):
                self._dates[text] = len(self._readings)
                self._readings.append(readings)
                self._examples.append(row)
        codes = dates.replace_strict(self._dates, default=-1, return_dtype=pl.Int32).to_numpy()
        valid &= codes >= 0
        times.stamp[at] = (
            hour * MS_PER_HOUR + minute * MS_PER_MINUTE + second * MS_PER_SECOND + fraction
        )
        times.offset[at] = np.where(valid, offset, UNREADABLE)
        self._waiting.append((times, at[valid], codes[valid]))


def _tails(tails: pl.Series) -> tuple[Ints, Ints, Ints]:
    """What follows the seconds: milliseconds, the offset, and 0 for am, 1 for pm or else -1."""
    tails = tails.cast(pl.Categorical)
    distinct = tails.unique()
    text = distinct.cast(pl.String)
    minutes = pl.col("hours").cast(pl.Int32, strict=False) * 60
    minutes += pl.col("minutes").cast(pl.Int32, strict=False).fill_null(0)
    fraction = pl.col("fraction").str.pad_end(3, "0").str.head(3)
    meaning = (
        text.str.extract_groups(_TAIL)
        .struct.unnest()
        .select(
            fraction.cast(pl.Int16, strict=False).fill_null(0),
            pl.when(~text.str.contains(_TAIL) | (minutes > 18 * 60))
            .then(UNREADABLE)
            .when(minutes.is_not_null())
            .then(pl.when(pl.col("sign") == "-").then(-minutes).otherwise(minutes))
            .when(pl.col("utc").is_not_null())
            .then(INSTANT)
            .otherwise(WALL_TIME)
            .cast(pl.Int16),
            (pl.col("half").str.to_lowercase() == "p").cast(pl.Int16).fill_null(-1),
        )
    )
    known = distinct.to_physical().to_numpy()
    lookup = np.zeros((3, known.max(initial=0) + 1), np.int16)
    lookup[:, known] = meaning.to_numpy().T
    codes = tails.to_physical().to_numpy()
    return lookup[0].take(codes), lookup[1].take(codes), lookup[2].take(codes)


def _epochs(column: pl.Series) -> Times:
    numbers = column.cast(pl.Int64, strict=False).cast(pl.Float64)
    if numbers.null_count():
        text = column.str.strip_chars()
        grouped = text.str.contains(r"^\d{1,3}([,. '\x{a0}\x{202f}]\d{3}){3,}$")
        digits = text.str.replace_all(r"\D", "").zip_with(grouped, text.str.replace(",", "."))
        # A spreadsheet's 1.57115E+12 has lost the time, so it stays unreadable.
        rounded = text.str.contains(r"^\d([.,]\d{0,8})?[eE]")
        numbers = digits.set(rounded.fill_null(False), None).cast(pl.Float64, strict=False)
    return _numbers(numbers)


def _numbers(column: pl.Series) -> Times:
    """Epoch seconds, milli-, micro- or nanoseconds, told apart by size; or spreadsheet days."""
    value = column.fill_null(np.nan).to_numpy()
    readable = np.isfinite(value) & ~((value > 19_000_000) & (value < 22_000_000))  # 20240131
    value = np.where(readable, value, 0).clip(-1e11, 9e18)
    scale = np.array([1e3, 1, 1e-3, 1e-6])[np.searchsorted([1e11, 1e14, 1e17], value)]
    serial = (value > 30_000) & (value < 80_000)
    stamp = np.where(serial, np.round((value - _SPREADSHEET_EPOCH) * 86_400) * 1e3, value * scale)
    offset = np.where(readable, np.where(serial, WALL_TIME, INSTANT), UNREADABLE)
    return Times(np.round(stamp).astype(np.int64), offset.astype(np.int16))


def _typed(column: pl.Series) -> Times:
    zone = getattr(column.dtype, "time_zone", None)
    wall = column.dt.replace_time_zone(None) if zone else column.cast(pl.Datetime("ms"))
    stamp = wall.dt.epoch("ms").fill_null(0).to_numpy(writable=True)
    offset = np.full(len(column), INSTANT if zone else WALL_TIME, np.int16)
    if zone not in (None, "UTC"):
        offset[:] = (stamp - column.dt.epoch("ms").fill_null(0).to_numpy()) // MS_PER_MINUTE
    offset[column.is_null().to_numpy()] = UNREADABLE
    return Times(stamp, offset)


def why_unreadable(cell: object) -> str:
    if cell is None or not str(cell).strip():
        return "the time is empty"
    if "e+" in str(cell).lower():
        return f"a spreadsheet rounded the time to {cell}; export it again with all its digits"
    return f"{str(cell)[:40]!r} is not a time; write it like 2024-03-31T14:05:00+02:00"
