"""Tables that people keep beside a log: self-reports, and their own daily measures."""

import re
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import DEFAULT_USER, Log, local_days, match_people
from dayloom.events.events import Events
from dayloom.tables import ROW, TIME, USER, DateOrder, Rows, Table, is_blank, plain_name
from dayloom.v1.stress_pb2 import StressReport
from dayloom_stress.days import spell_date
from dayloom_stress.reports import Scale

STRESS = ("stress", "stress_level")
STUDENTLIFE = "resp_time"

# Its answers: a little stressed, definitely stressed, stressed out, feeling good, feeling great.
_STUDENTLIFE_LEVELS = {"1": 3, "2": 4, "3": 5, "4": 2, "5": 1}
_LAST_DAY = 2_900_000  # The year 9909: a later date cannot be spelled.


class Reports:
    """Self-reports by person. A bad value is raised only when its person's rows are asked for."""

    def __init__(
        self, tables: Sequence[Table], log: Log, scale: Scale, date_order: DateOrder | None
    ) -> None:
        self._scale = scale
        answered, blank = [], 0
        for table in tables:
            if table.has(STUDENTLIFE):
                rows = Rows(table, _studentlife(table))
            else:
                rows = Rows(table, table.read([STRESS], [USER, "date", TIME]))
            unanswered = is_blank(rows.frame["stress"])
            blank += int(unanswered.sum())
            answered.append(_dated(rows.where(~unanswered), date_order))
        matched = match_people(answered, log, what="reports")
        self._rows, self.notes = matched.people, list(matched.notes)
        if blank:
            self.notes.insert(0, f"{blank:,} reports have no stress value and were passed over")

    def of(self, person: Events) -> list[StressReport]:
        reports = []
        for rows in self._rows[person.user or DEFAULT_USER]:
            said = zip(rows.frame[ROW], _dates(rows, person), rows.numbers("stress"), strict=True)
            for row, date, stress in said:
                if stress not in self._scale:
                    advice = "correct it, or set the scale's ends (scale_low and scale_high)"
                    raise rows.table.error(
                        row, f"stress {stress:g} is outside {self._scale}; {advice}"
                    )
                reports.append(StressReport(date=date, stress=stress))
        return reports


class OwnMeasures:
    """Every column of numbers, but for the user and the date, is a measure."""

    def __init__(self, tables: Sequence[Table], log: Log, date_order: DateOrder | None) -> None:
        self.notes: list[str] = []
        measured = []
        for table in tables:
            names = table.names(("date", *TIME))
            reserved = {"", ROW, "date", *USER, *TIME}
            measures = [name.strip() for name in names if plain_name(name) not in reserved]
            frame = table.read([("date", *TIME)], [USER, *measures])
            words = [n for n in measures if not frame[n].cast(pl.String).str.contains(r"\d").any()]
            if words:
                self.notes.append(f"{table}: passed over, as not numbers: {', '.join(words)}")
            measured.append(_dated(Rows(table, frame.drop(words)), date_order))
        matched = match_people(measured, log, what="measures")
        self._rows = matched.people
        self.notes += matched.notes

    def of(self, person: Events) -> dict[str, dict[str, float]]:
        """By date and name. Several values for one day are averaged."""
        values: dict[str, dict[str, list[float]]] = {}
        for rows in self._rows[person.user or DEFAULT_USER]:
            dates = _dates(rows, person)
            for name in rows.frame.drop(ROW, "user", "date", strict=False).columns:
                for date, value in zip(dates, rows.numbers(name).tolist(), strict=True):
                    if not np.isnan(value):
                        values.setdefault(date, {}).setdefault(name, []).append(value)
        return {
            date: {name: fmean(each) for name, each in measures.items()}
            for date, measures in values.items()
        }


def _when(rows: Rows) -> str:
    """The column that dates the rows."""
    for column in ("date", "time"):
        if column in rows.frame:
            return column
    raise InputError(f"{rows.table} has no column date or time")


def _dated(rows: Rows, date_order: DateOrder | None) -> Rows:
    return rows.with_times(_when(rows), date_order)


def _dates(rows: Rows, person: Events) -> list[str]:
    column = _when(rows)
    days = local_days(rows.times(column), person, are_dates=column == "date")
    return [spell_date(day) for day in days.clip(0, _LAST_DAY).tolist()]


def _studentlife(table: Table) -> pl.DataFrame:
    student = re.search(r"_(u\d+)\.[^/\\]*$", str(table))
    frame = table.read([STUDENTLIFE], ["level"])
    level = (pl.col("level") if "level" in frame else pl.lit(None)).cast(pl.String)
    return frame.select(
        ROW,
        user=pl.lit(student[1] if student else None),
        time=STUDENTLIFE,
        stress=level.replace_strict(_STUDENTLIFE_LEVELS, default=None),
    )
