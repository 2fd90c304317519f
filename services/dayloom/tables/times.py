"""A file's column of times, in any mix of spellings, as numbers."""

from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.tables.dates import DateOrder, Readings, read_date, settle
from dayloom.tables.iso import parse_iso
from dayloom.tables.numeric_times import from_datetimes, from_digits, from_numbers
from dayloom.tables.spelled_times import split_times
from dayloom.tables.written_times import MS_PER_DAY, UNREADABLE, Times

_NOT_A_DATE = -1


class Doubt(NamedTuple):
    """A row whose day and month cannot be told apart, and what to tell the user."""

    row: int
    cause: str


class _Date(NamedTuple):
    text: str
    readings: Readings
    first_row: int


class _Waiting(NamedTuple):
    """Rows of a block that hold only their time of day so far."""

    times: Times
    indexes: Ints
    date_codes: Ints


class TimeParser:
    """Parses a file block by block. Day and month are told apart once it has all been seen."""

    def __init__(self, order: DateOrder | None = None) -> None:
        self._order = order
        self._dates: list[_Date] = []  # Each distinct spelled date; its place is its code.
        self._date_codes: dict[str, int] = {}
        self._waiting: list[_Waiting] = []
        self._blocks: list[Times] = []

    def parse(self, column: pl.Series, rows: pl.Series) -> Times:
        """The times of a block. `finish` adds the spelled dates to these very arrays."""
        if isinstance(column.dtype, pl.Datetime | pl.Date):
            times = from_datetimes(column)
        elif column.dtype.is_numeric():
            times = from_numbers(column.cast(pl.Float64))
        else:
            times = self._parse_text(column.cast(pl.String), rows)
        self._blocks.append(times)
        return times

    def finish(self) -> Doubt | None:
        """Settle day and month, or return the first row where the file does not show which."""
        if not self._waiting:
            return None
        days = settle([date.readings for date in self._dates], self._sure_span(), self._order)
        if None in days:
            return self._doubt(self._dates[days.index(None)])
        midnights = np.array(days, np.int64) * MS_PER_DAY
        for waiting in self._waiting:
            waiting.times.stamp[waiting.indexes] += midnights[waiting.date_codes]
        return None

    def _doubt(self, date: _Date) -> Doubt:
        if self._order:
            cause = f"does not fit --date-order {self._order}"
        else:
            cause = "could be day/month or month/day; pass --date-order dmy or mdy"
        return Doubt(row=date.first_row, cause=f"{date.text} {cause}")

    def _sure_span(self) -> tuple[int, int] | None:
        """The first and last of the days whose spelling leaves no doubt."""
        sure_days = []
        for times in self._blocks:
            # Rows that wait for their date hold only a time of day so far.
            dated = times.stamp[times.stamp > 365 * MS_PER_DAY]
            if len(dated):
                sure_days += [int(dated.min()) // MS_PER_DAY, int(dated.max()) // MS_PER_DAY]
        for date in self._dates:
            if date.readings.dmy is not None and not date.readings.separator:
                sure_days.append(date.readings.dmy)
        return (min(sure_days), max(sure_days)) if sure_days else None

    def _parse_text(self, column: pl.Series, rows: pl.Series) -> Times:
        """Try the fastest parser first. Each later one gets only the cells that are left."""
        times = parse_iso(column)
        left = np.flatnonzero(times.offset == UNREADABLE)
        if len(left):
            numbers = from_digits(column.gather(left))
            times.stamp[left] = numbers.stamp
            times.offset[left] = numbers.offset
            left = left[numbers.offset == UNREADABLE]
        if len(left):
            spelled = split_times(column.gather(left))
            codes = self._encode_dates(spelled.date, rows.gather(left))
            valid = spelled.valid & (codes != _NOT_A_DATE)
            times.stamp[left] = spelled.time_of_day
            times.offset[left] = np.where(valid, spelled.offset, UNREADABLE)
            self._waiting.append(_Waiting(times, indexes=left[valid], date_codes=codes[valid]))
        return times

    def _encode_dates(self, dates: pl.Series, rows: pl.Series) -> Ints:
        """The code of each date, or _NOT_A_DATE. Each distinct spelling is read once."""
        firsts = dates.arg_unique()
        for text, row in zip(dates.gather(firsts), rows.gather(firsts), strict=True):
            if text in self._date_codes:
                continue
            readings = read_date(text)
            if readings.dmy is not None or readings.mdy is not None:
                self._date_codes[text] = len(self._dates)
                self._dates.append(_Date(text=text, readings=readings, first_row=row))
        codes = dates.replace_strict(self._date_codes, default=_NOT_A_DATE, return_dtype=pl.Int32)
        return codes.to_numpy()


def why_unreadable(cell: object) -> str:
    if cell is None or not str(cell).strip():
        return "the time is empty"
    if "e+" in str(cell).lower():
        return f"a spreadsheet rounded the time to {cell}; export it again with all its digits"
    return f"{str(cell)[:40]!r} is not a time; write it like 2024-03-31T14:05:00+02:00"
