"""A table of windows, or of the surveys that they come before."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from dayloom.arrays import Bools, Ints
from dayloom.errors import InputError
from dayloom.events.data import (
    DEFAULT_USER,
    Data,
    Log,
    local_days,
    match_people,
    real_times,
)
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND, Events
from dayloom.tables import (
    ROW,
    TIME,
    USER,
    Column,
    DateOrder,
    Rows,
    Table,
    is_blank,
    plain_name,
    read_numbers,
)
from dayloom_usage.measures.calendar import LAST_TIME, real_time

ORDER = "position in the file"  # A working column. No file's own is given this name.

_START = ("start", "start_time", "window_start", "from")
_END = ("end", "end_time", "window_end", "to")
_DATE = ("date", "day")
_OWN = "own column "
_CLOCK_TIME = r"^\d{1,2}:\d\d"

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
    last: Ints  # The survey's own time, or else the window's last moment.


@dataclass(frozen=True)
class WindowTable:
    people: dict[str, PersonsRows]  # Everyone in the log.
    notes: list[str]

    @classmethod
    def read(
        cls, given: Any, log: Log, *, before: int | None, date_order: DateOrder | None
    ) -> Self:
        tables = Data(given).tables
        if len(tables) != 1:
            raise InputError("--windows takes one table")
        [table] = tables
        when = _when_columns(table, before)
        names = [name for name in table.names(*when.values()) if name.strip()]
        user = _first_of(USER, names)
        placing = {_first_of(aliases, names) for aliases in when.values()}
        # Under working names, since the file's own may be any, such as "row".
        own = {f"{_OWN}{index}": name for index, name in enumerate(names) if name != user}
        answers = [column for column, name in own.items() if name not in placing]
        required = [(role, *aliases) for role, aliases in when.items()]
        frame = table.read(required, [USER, *own.items()]).with_row_index(ORDER)
        frame = frame.with_columns(_typed(frame[column]) for column in answers)
        has_answer = pl.any_horizontal(pl.col(answers).is_not_null()) if answers else pl.lit(True)
        frame = frame.with_columns(has_answer=has_answer)

        rows = _with_times(Rows(table, frame), list(when), date_order)
        matched = match_people([rows], log, what="surveys" if before else "windows")
        people = {}
        for name, person in log.people.items():
            frame = pl.concat([each.frame for each in matched.people[name]] or [rows.frame.clear()])
            start, end = _windows(Rows(table, frame.filter("placed")), person, before)
            people[name] = PersonsRows(
                own=frame.select(ORDER, *own).rename(own),
                placed=frame["placed"].to_numpy(),
                answered=(frame["placed"] & frame["has_answer"]).to_numpy(),
                start=start,
                end=end,
                last=end if before else end - 1,
            )
        return cls(people=people, notes=matched.notes)

    def of(self, person: Events) -> PersonsRows:
        return self.people[person.user or DEFAULT_USER]


def _first_of(aliases: tuple[str, ...], names: list[str]) -> str | None:
    """The file's own name for the column that these aliases find."""
    by_plain_name = {plain_name(name): name for name in names}
    return next((by_plain_name[alias] for alias in aliases if alias in by_plain_name), None)


def _windows(rows: Rows, person: Events, before: int | None) -> tuple[Ints, Ints]:
    if before:
        end = real_times(rows.times("time"), person)
        start = end - before
    elif "start" in rows.frame:
        start, end = real_times(rows.times("start"), person), real_times(rows.times("end"), person)
    else:
        days = local_days(rows.times("date"), person, are_dates=True)
        local = days * DAY + person.day_start_hour * HOUR
        start, end = real_time(person, local), real_time(person, local + DAY)
    rows.refuse(end <= start, "a window must end after it starts; it does not hold its end")
    rows.refuse((start < 0) | (end > LAST_TIME), "a window must lie between 1970 and 2099")
    return start, end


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
