"""Rows that were read from a table, so that an error can name the file and the row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from dayloom.arrays import Bools, Floats
from dayloom.tables.cells import has_decimal_commas, read_numbers
from dayloom.tables.columns import ROW
from dayloom.tables.dates import DateOrder
from dayloom.tables.table import Table
from dayloom.tables.times import TimeParser, why_unreadable
from dayloom.tables.written_times import UNREADABLE, Times

_PARSED = pl.Struct({"stamp": pl.Int64, "offset": pl.Int16})


@dataclass(frozen=True)
class Rows:
    table: Table
    frame: pl.DataFrame  # As `table.read` returned it, or some of those rows.

    def __len__(self) -> int:
        return self.frame.height

    def where(self, wanted: pl.Series | pl.Expr) -> Self:
        return replace(self, frame=self.frame.filter(wanted))

    def refuse(self, bad: Bools | pl.Series, cause: str | Callable[[int], str]) -> None:
        """Raise `InputError` for the first bad row. A function is given that row's index."""
        indexes = np.flatnonzero(np.asarray(bad))
        if len(indexes):
            first = int(indexes[0])
            reason = cause if isinstance(cause, str) else cause(first)
            raise self.table.error(self.frame[ROW][first], reason)

    def numbers(self, column: str) -> Floats:
        """A column as numbers, with NaN for a blank."""
        cells = self.frame[column]
        decimal_commas = any(has_decimal_commas(other) for other in self.frame)
        numbers = read_numbers(cells, decimal_commas=decimal_commas)
        advice = f"{column} must be a plain number with no thousands mark"
        self.refuse(numbers.unreadable, lambda index: f"{advice}, not {str(cells[index])[:40]!r}")
        return numbers.values

    def times(self, column: str, date_order: DateOrder | None = None) -> Times:
        """A column of times or dates as they were written, in any spelling."""
        cells = self.frame[column]
        if cells.dtype == _PARSED:
            stamp, offset = cells.struct.unnest()
            return Times(stamp=stamp.to_numpy(), offset=offset.to_numpy())
        parser = TimeParser(date_order)
        times = parser.parse(cells, self.frame[ROW])
        self.refuse(times.offset == UNREADABLE, lambda index: why_unreadable(cells[index]))
        if doubt := parser.finish():
            raise self.table.error(doubt.row, doubt.cause)
        return times

    def with_times(self, column: str, date_order: DateOrder | None = None) -> Self:
        """The rows with this column parsed, for `times` to return.

        Call it before `by_user`: one person's dates may not show whether day or month is first.
        """
        times = self.times(column, date_order)
        parsed = pl.DataFrame(times._asdict()).to_struct(column).cast(_PARSED)
        return replace(self, frame=self.frame.with_columns(parsed))

    def by_user(self) -> dict[str | None, Self]:
        """Each user's rows, in order. Those under None name nobody."""
        if "user" not in self.frame:
            return {None: self} if len(self) else {}
        named = self.frame.with_columns(pl.col("user").cast(pl.String))
        parts = named.partition_by("user", as_dict=True)
        return {user: replace(self, frame=frame) for (user,), frame in parts.items()}
