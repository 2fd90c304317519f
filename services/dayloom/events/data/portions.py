"""Some people's rows of a log file, read apart from the rest but with the same result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from dayloom.tables import ROW, Column, Table, tidy
from dayloom.tables.dates import DateOrder
from dayloom.tables.layout import Layout
from dayloom.tables.source import Source
from dayloom.tables.spelled_times import split_times
from dayloom.tables.times import TimeParser
from dayloom.tables.written_times import MS_PER_DAY, UNREADABLE


@dataclass
class WholeFile:
    """What reading any of a file's rows must know about all of them."""

    rows: int = 0
    # What tells day from month: the first row and cell of each spelled date, and the cells of
    # the earliest and latest times that leave no doubt.
    dates: dict[str, tuple[int, str]] = field(default_factory=dict)
    extremes: list[tuple[int, str]] = field(default_factory=list)

    def add(self, frame: pl.DataFrame) -> None:
        """Take in a frame that a reader gave."""
        self.rows += frame.height
        for name in ("time", "end"):
            if name in frame and frame[name].dtype == pl.String:
                self._add_times(frame[name], frame[ROW])

    def _add_times(self, cells: pl.Series, rows: pl.Series) -> None:
        times = TimeParser().parse(cells, rows)
        # Until a parser finishes, a spelled date's row holds only its time of day.
        is_sure = times.stamp > 365 * MS_PER_DAY
        sure = np.flatnonzero(is_sure)
        if len(sure):
            for index in sure[[times.stamp[sure].argmin(), times.stamp[sure].argmax()]].tolist():
                self.extremes.append((rows[index], cells[index]))
        spelled = np.flatnonzero(~is_sure & (times.offset != UNREADABLE))
        if len(spelled):
            dates = split_times(cells.gather(spelled)).date
            for first in dates.arg_unique():
                index = int(spelled[first])
                self.dates.setdefault(dates[first], (rows[index], cells[index]))

    def parser(self, order: DateOrder | None) -> TimeParser:
        """A parser that settles day and month as one that had seen the whole file would."""
        parser = TimeParser(order)
        if self.dates:
            rows, cells = zip(*self.dates.values(), *self.extremes, strict=True)
            parser.parse(pl.Series(cells), pl.Series(rows))
        return parser


class Portion(Table):
    """These people's rows of a log file. Errors still name the file and its rows."""

    def __init__(
        self,
        path: Path,
        *,
        people: frozenset[str],
        as_read: Callable[[], Iterator[pl.DataFrame]],
        whole: WholeFile,
    ) -> None:
        """`as_read` gives their rows as the file's reader gave them."""
        super().__init__(Source(path))
        self._people = people
        self._as_read = as_read
        self.whole = whole

    def as_read(self) -> Iterator[pl.DataFrame]:
        return self._as_read()

    def frames(
        self,
        required: Sequence[Column],
        optional: Sequence[Column] = (),
        layout: Layout | None = None,
    ) -> Iterator[pl.DataFrame]:
        """From the file itself, for a plugin that wants columns which no reader keeps."""
        for frame in super().frames(required, optional, layout):
            if "user" in frame:
                users = frame["user"].cast(pl.String)
                own = [user for user in users.drop_nulls().unique() if tidy(user) in self._people]
                frame = frame.filter(users.is_in(own))
            yield frame
