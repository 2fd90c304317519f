"""A table of windows, or of the surveys that they come before."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from dayloom.arrays import Bools, Ints
from dayloom.errors import InputError
from dayloom.events.clock import clock_of
from dayloom.events.data import Data, Log, MatchedRows, local_days, match_people, real_times
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND, Events
from dayloom.tables import ROW, TIME, USER, Column, DateOrder, Rows, Table, is_blank, read_numbers

ORDER = "position in the file"  # A working column. No file's own is given this name.

_START = ("start", "start_time", "window_start", "from")
_END = ("end", "end_time", "window_end", "to")
_DATE = ("date", "day")
_OWN = "own column "
_CLOCK_TIME = r"^\d{1,2}:\d\d"
_LAST_TIME = 129 * 365 * DAY

_AMOUNT = re.compile(r"(\d+(?:\.\d+)?)\s*([a-z]+)\s*")
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), SECOND),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), MINUTE),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
    **dict.fromkeys(("w", "week", "weeks"), 7 * DAY),
}


def read_duration(text: str) -> int:
    """Such as "2h" or "1 h 30 min", in milliseconds."""
    spelled = text.strip().lower()
    parts = _AMOUNT.findall(spelled[:100])
    if not _AMOUNT.sub("", spelled[:101]) and all(unit in _UNITS for _, unit in parts):
        total = round(sum(float(amount) * _UNITS[unit] for amount, unit in parts))
        if 0 < total <= 3_650 * DAY:
            return total
    raise InputError(f"--before takes a length such as 2h, 90min or 7d, not {text[:40]!r}")


class PersonsRows(NamedTuple):
    """One person's rows of the table."""

    own: pl.DataFrame  # The file's own columns, after ORDER.
    placed: Bools  # False for a row whose time is blank, which has no window.
    answered: Bools  # False too for a row that has columns for answers, but all are blank.
    # Of each placed row's window, in milliseconds since 1970.
    start: Ints
    end: Ints


@dataclass(frozen=True)
class WindowTable:
    matched: MatchedRows
    empty: Rows  # The table with no rows.
    own_names: dict[str, str]  # Each of the file's own columns by its working name.
    answers: list[str]  # The working names of those that say neither whose a row is, nor when.
    before: int | None

    @classmethod
    def read(
        cls, given: Any, log: Log, *, before: int | None, date_order: DateOrder | None
    ) -> Self:
        tables = Data(given).tables
        if len(tables) != 1:
            raise InputError("--windows takes one table")
        table = tables[0]
        when = _when_columns(table, before)
        names = [name for name in table.names(*when.values()) if name.strip()]
        own = {f"{_OWN}{index}": name for index, name in enumerate(names)}
        whose_and_when = [(role, *column) for role, column in {**when, "user": USER}.items()]
        frame = table.read(whose_and_when[:-1], [whose_and_when[-1], *own.items()])

        def holds(column: str, roles: list[str]) -> bool:
            return any(role in frame and frame[column].equals(frame[role]) for role in roles)

        own = {column: name for column, name in own.items() if not holds(column, ["user"])}
        answers = [column for column in own if not holds(column, list(when))]
        frame = frame.with_columns(_typed(frame[column]) for column in answers)
        rows = _with_times(Rows(table, frame.with_row_index(ORDER)), list(when), date_order)
        try:
            matched = match_people([rows], log, what="surveys" if before else "windows")
        except InputError as error:
            if "user" in frame and frame["user"].null_count() == 0:
                # A batch job's part may hold only people with no row. Its other parts go on.
                error.failures = dict.fromkeys(log.people, f"{table} has no row of theirs")
            raise
        empty = Rows(table, rows.frame.clear())
        return cls(matched=matched, empty=empty, own_names=own, answers=answers, before=before)

    def of(self, name: str, person: Events) -> PersonsRows:
        frames = [rows.frame for rows in (self.empty, *self.matched.people[name])]
        frame = pl.concat(frames)
        placed = frame["placed"].to_numpy()
        rows = Rows(self.empty.table, frame.filter(placed))
        start, end = self._windows(rows, person)
        rows.refuse(end <= start, "a window must end after it starts; it does not hold its end")
        rows.refuse((start < 0) | (end > _LAST_TIME), "a window must lie between 1970 and 2098")
        has_answer = np.full(len(frame), not self.answers)
        for column in self.answers:
            has_answer |= frame[column].is_not_null().to_numpy()
        own = frame.select(ORDER, *self.own_names).rename(self.own_names)
        return PersonsRows(
            own=own, placed=placed, answered=placed & has_answer, start=start, end=end
        )

    def _windows(self, rows: Rows, person: Events) -> tuple[Ints, Ints]:
        if self.before:
            end = real_times(rows.times("time"), person)
            return end - self.before, end
        if "start" in rows.frame:
            return real_times(rows.times("start"), person), real_times(rows.times("end"), person)
        days = local_days(rows.times("date"), person, are_dates=True)
        start = days * DAY + person.day_start_hour * HOUR
        first, last = int(start.min(initial=_LAST_TIME)), int(start.max(initial=0))
        clock = clock_of(person.time_zone, person.utc_offsets, min(first, last), last)
        return clock.readings(start)[0], clock.readings(start + DAY)[0]


def _when_columns(table: Table, before: int | None) -> dict[str, tuple[str, ...]]:
    """The columns that place a row in time, each under its role."""
    choices: list[dict[str, tuple[str, ...]]] = [{"start": _START, "end": _END}, {"date": _DATE}]
    if before:
        choices = [{"date": _DATE, "time": TIME}, {"time": (*TIME, *_START, *_DATE)}]
    for choice in choices:
        columns: list[Column] = list(choice.values())
        if table.has(*columns):
            return choice
    if before:
        raise InputError(f"{table} has no column time, which --before counts back from")
    if table.has(TIME):
        raise InputError(f"{table} has times; say how long each window is, as in --before 2h")
    raise InputError(f"{table} needs the columns start and end, or date, or time with --before")


def _with_times(rows: Rows, roles: list[str], date_order: DateOrder | None) -> Rows:
    """The rows with their times parsed, and with `placed` false where one is blank."""
    frame = rows.frame
    if roles == ["date", "time"]:
        roles = ["time"]
        date, time = pl.col("date").cast(pl.String), pl.col("time").cast(pl.String)
        if frame.select(time.str.contains(_CLOCK_TIME).any()).item():
            frame = frame.with_columns(time=date + " " + time)
    blank = np.any([is_blank(frame[role]).to_numpy() for role in roles], axis=0)
    frame = frame.with_columns(placed=pl.Series(~blank))
    placed = Rows(rows.table, frame.filter("placed"))
    for role in roles:
        placed = placed.with_times(role, date_order)
    unplaced = frame.filter(~pl.col("placed")).drop(roles)
    return Rows(rows.table, pl.concat([placed.frame, unplaced], how="diagonal").sort(ROW))


def _typed(cells: pl.Series) -> pl.Series:
    """Numbers, where a text file's column holds nothing else. A code such as 007 stays text."""
    if cells.dtype != pl.String or cells.str.contains(r"^[-+]?0\d|\d{16}|,").any():
        return cells
    numbers = read_numbers(cells, decimal_commas=False)
    if np.any(np.asarray(numbers.unreadable)):
        return cells
    values = pl.Series(cells.name, numbers.values, nan_to_null=True)
    is_whole = ((values == values.round()) & (values.abs() < 2**53)).all()
    return values.cast(pl.Int64) if is_whole else values
