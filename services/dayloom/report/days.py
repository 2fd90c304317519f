"""A person's days, and the one rule by which the report averages over them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Self

import polars as pl

from dayloom.report import wording
from dayloom.report.analyser import Inquiry

# The measures that can lead a report, the best first.
NAMES = {
    "screen_seconds": "Screen time",
    "app_seconds": "Time in apps",
    "opens": "App opens",
    "sessions": "Sessions",
}
_MEASURES = (*NAMES, "unlocks", "night_seconds", "logged_hours")
_KNOWN_SHARE = 0.5  # Of the days, for a measure to lead.
_LONGEST_GAP_DRAWN = 366  # Days.
_SHORTENED_GAP = 7


@dataclass(frozen=True)
class Days:
    table: pl.DataFrame  # The rows of `measures` on which the logger was on.
    counted: pl.DataFrame  # The valid ones or, if there are none, all.
    measure: str  # The one that leads.

    @classmethod
    def of(cls, inquiry: Inquiry) -> Self | None:
        table = inquiry.table("measures", only=",".join(_MEASURES))
        if table is None:
            return None
        table = table.filter((pl.col("logged_hours") > 0) | (pl.col("sessions") > 0))
        if table.is_empty():
            return None
        counted = table.filter("valid") if table["valid"].any() else table
        known = (name for name in NAMES if counted[name].count() >= _KNOWN_SHARE * counted.height)
        return cls(table=table, counted=counted, measure=next(known, "sessions"))

    @property
    def averaged(self) -> bool:
        """With no valid day there are only totals: parts of days would make a false average."""
        return bool(self.table["valid"].any())

    @property
    def unit(self) -> str:
        return "a day" if self.averaged else "in total"

    def dates_with(self, measure: str) -> list[date]:
        return self.counted.drop_nulls(measure)["date"].to_list()

    def scaled(self, total: float, measure: str) -> float:
        """A total over `dates_with(measure)`, in the report's `unit`."""
        return total / self.counted[measure].count() if self.averaged else total

    def figure(self, measure: str) -> float | None:
        values = self.counted[measure]
        return self.scaled(float(values.sum()), measure) if values.count() else None

    def basis(self, measure: str) -> str:
        dates = self.dates_with(measure)
        if self.averaged and len(dates) == 1:
            return f"For {wording.day(dates[0])}, the only day with enough data."
        if self.averaged:
            return f"The average of the {len(dates):,} days with enough data."
        hours = wording.duration(3600 * float(self.table["logged_hours"].sum()))
        return f"Totals for the {hours} that the log covers. It holds no whole day to average."


def calendar(dates: Iterable[date]) -> list[str]:
    """These dates and those between. A gap of years is cut short, or a stray date fills it."""
    known = sorted(set(dates))
    every = []
    for earlier, later in pairwise(known):
        length = (later - earlier).days
        if length > _LONGEST_GAP_DRAWN:
            length = _SHORTENED_GAP
        every += [earlier + timedelta(days=offset) for offset in range(length)]
    return [each.isoformat() for each in [*every, *known[-1:]]]
