"""Tables that people keep beside a log: self-reports, and their own daily measures."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import DEFAULT_USER, Log, local_days, match_people
from dayloom.events.events import Events
from dayloom.tables import ROW, TIME, USER, Column, DateOrder, Rows, Table, is_blank, plain_name
from dayloom.v1.stress_pb2 import StressReport
from dayloom_stress.features.days import spell_dates
from dayloom_stress.features.reports import STRESS, Scale

_STUDENTLIFE_COLUMN = "resp_time"  # Only StudentLife's answers have it.

# Its answers: a little stressed, definitely stressed, stressed out, feeling good, feeling great.
_STUDENTLIFE_LEVELS = {"1": 3, "2": 4, "3": 5, "4": 2, "5": 1}
_LAST_DAY = 2_900_000  # The year 9909: a later date cannot be spelled.


def outcome_column(name: str) -> Column:
    """The names under which a table may hold reports of this outcome."""
    if name in (ROW, "date", *USER, *TIME):
        raise InputError(f"the outcome cannot be the column {name}; name the one with the answers")
    return (STRESS, "stress_level", _STUDENTLIFE_COLUMN) if name == STRESS else name


@dataclass(frozen=True)
class Reports:
    """Self-reports by person. A bad value is raised only when its person's rows are asked for."""

    rows: Mapping[str, list[Rows]]
    scale: Scale
    notes: Sequence[str]

    @classmethod
    def read(
        cls, tables: Sequence[Table], log: Log, *, scale: Scale, date_order: DateOrder | None
    ) -> Self:
        name = scale.outcome.name
        answered = []
        blanks = 0
        for table in tables:
            if name == STRESS and table.has(_STUDENTLIFE_COLUMN):
                frame = _read_studentlife(table)
            else:
                frame = table.read([outcome_column(name)], [USER, "date", TIME])
            unanswered = is_blank(frame[name])
            blanks += int(unanswered.sum())
            answered.append(_with_dates(Rows(table, frame.filter(~unanswered)), date_order))
        matched = match_people(answered, log, what="reports")
        notes = []
        if blanks:
            notes.append(f"{blanks:,} reports have no {name} value and were passed over")
        return cls(rows=matched.people, scale=scale, notes=notes + matched.notes)

    def of(self, person: Events) -> list[StressReport]:
        name = self.scale.outcome.name
        reports = []
        for rows in self.rows[person.user or DEFAULT_USER]:
            dates = _local_dates(rows, person)
            for row, date, stress in zip(rows.frame[ROW], dates, rows.numbers(name), strict=True):
                if stress not in self.scale:
                    cause = f"{name} {stress:g} is outside {self.scale}"
                    advice = "correct it, or set the scale's ends (scale_low and scale_high)"
                    raise rows.table.error(row, f"{cause}; {advice}")
                reports.append(StressReport(date=date, stress=stress))
        return reports


@dataclass(frozen=True)
class OwnMeasures:
    """Every column of numbers, but for the user and the date, is a measure."""

    rows: Mapping[str, list[Rows]]
    notes: Sequence[str]

    @classmethod
    def read(cls, tables: Sequence[Table], log: Log, *, date_order: DateOrder | None) -> Self:
        date_column = ("date", *TIME)
        reserved = {"", ROW, *USER, *date_column}
        measured = []
        notes = []
        for table in tables:
            names = [
                name.strip()
                for name in table.names(date_column)
                if plain_name(name) not in reserved
            ]
            frame = table.read([date_column], [USER, *names])
            text_columns = [name for name in names if not _has_digits(frame[name])]
            if text_columns:
                notes.append(f"{table}: passed over, as not numbers: {', '.join(text_columns)}")
            measured.append(_with_dates(Rows(table, frame.drop(text_columns)), date_order))
        matched = match_people(measured, log, what="measures")
        return cls(rows=matched.people, notes=notes + matched.notes)

    def of(self, person: Events) -> dict[str, dict[str, float]]:
        """By date and name. Several values for one day are averaged."""
        by_date: dict[str, dict[str, list[float]]] = {}
        for rows in self.rows[person.user or DEFAULT_USER]:
            dates = _local_dates(rows, person)
            for name in rows.frame.drop(ROW, "user", "date", strict=False).columns:
                for date, value in zip(dates, rows.numbers(name).tolist(), strict=True):
                    if not np.isnan(value):
                        by_date.setdefault(date, {}).setdefault(name, []).append(value)
        return {
            date: {name: fmean(values) for name, values in measures.items()}
            for date, measures in by_date.items()
        }


def _has_digits(cells: pl.Series) -> bool:
    return cells.cast(pl.String).str.contains(r"\d").any()


def _date_column(rows: Rows) -> str:
    for column in ("date", "time"):
        if column in rows.frame:
            return column
    raise InputError(f"{rows.table} has no column date or time")


def _with_dates(rows: Rows, date_order: DateOrder | None) -> Rows:
    return rows.with_times(_date_column(rows), date_order)


def _local_dates(rows: Rows, person: Events) -> list[str]:
    column = _date_column(rows)
    days = local_days(rows.times(column), person, are_dates=column == "date")
    return spell_dates(days.clip(0, _LAST_DAY))


def _read_studentlife(table: Table) -> pl.DataFrame:
    """One student's answers. The file's name says whose they are, as in Stress_u01.json."""
    student = re.search(r"_(u\d+)\.[^/\\]*$", str(table))
    frame = table.read([_STUDENTLIFE_COLUMN], ["level"])
    level = (pl.col("level") if "level" in frame else pl.lit(None)).cast(pl.String)
    return frame.select(
        ROW,
        user=pl.lit(student[1] if student else None),
        time=_STUDENTLIFE_COLUMN,
        stress=level.replace_strict(_STUDENTLIFE_LEVELS, default=None),
    )
