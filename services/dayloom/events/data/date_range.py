"""The days that a user asked about: of a log's events, or of an answer's rows."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.clock import clock_of
from dayloom.events.data.log import Log
from dayloom.events.data.options import ReadOptions
from dayloom.events.events import DAY, HOUR, Events
from dayloom.tables import DateOrder, Rows, Table

NO_EVENTS_IN_RANGE = "the log has no events from first_day to last_day"
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class DateRange:
    """Local days, with both ends included."""

    first: date
    last: date

    @classmethod
    def of(cls, options: ReadOptions) -> Self | None:
        """None where the options set neither end."""
        first, last = options.get("first_day"), options.get("last_day")
        if not first and not last:
            return None
        order = options.get("date_order")
        days = cls(
            first=_read_day("first_day", first, order) if first else date.min,
            last=_read_day("last_day", last, order) if last else date.max,
        )
        if days.first > days.last:
            raise InputError(f"first_day, {days.first}, is after last_day, {days.last}")
        return days

    def cut(self, log: Log) -> Log:
        """The log as if it held only these days. People with no events on them are left out."""
        cut = {name: self._events_within(events) for name, events in log.people.items()}
        people = {name: events for name, events in cut.items() if len(events)}
        if not people and not log.elsewhere:
            raise InputError(NO_EVENTS_IN_RANGE)
        notes = log.notes
        if absent := len(cut) - len(people):
            everyone = len(cut) + len(log.elsewhere)
            notes = (*notes, f"{absent:,} of {everyone:,} people have no events on these days")
        return replace(log, people=people, notes=notes)

    def rows_within(self, table: pl.DataFrame, *, day_start_hour: int) -> pl.DataFrame:
        """The rows whose `date`, or else whose local `time`, is on these days."""
        if "date" in table:
            day = pl.col("date")
        elif "time" in table:
            wall = pl.col("time").str.head(len("YYYY-MM-DDTHH:MM")).str.to_datetime("%FT%H:%M")
            day = (wall - pl.duration(hours=day_start_hour)).dt.date()
        else:
            raise InputError("these rows have no dates, so first_day and last_day do not apply")
        return table.filter(day.is_between(self.first, self.last))

    def _events_within(self, events: Events) -> Events:
        if not len(events):
            return events
        time = events.time
        clock = clock_of(events.time_zone, events.utc_offsets, int(time.min()), int(time.max()))
        day_start = events.day_start_hour * HOUR
        day = (clock.local(time) - day_start) // DAY
        first, last = (self.first - _EPOCH).days, (self.last - _EPOCH).days
        within = events.take((day >= first) & (day <= last))
        if not (day > last).any():
            return within
        # The log went on, so an app that was open at the end of the last day counts up to then.
        next_day_starts, _ = clock.readings(np.array([(last + 1) * DAY + day_start]))
        return replace(within, as_of=int(next_day_starts[0]) - 1)


def _read_day(option: str, given: object, date_order: DateOrder | None) -> date:
    table = Table.of([{"date": given}])
    try:
        written = Rows(table, table.read(["date"])).times("date", date_order)
        return _EPOCH + timedelta(days=int(written.stamp[0]) // DAY)
    except (InputError, OverflowError):
        raise InputError(f"{option} must be a date such as 2024-03-31, not {given!r:.40}") from None
