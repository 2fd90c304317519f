"""Tables that people keep beside a log: self-reports, and their own daily measures."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.clock import clock_of
from dayloom.events.data import DEFAULT_USER, Data, Log
from dayloom.events.events import DAY, HOUR, MINUTE, Events
from dayloom.tables.table import ROW, Table, plain_name
from dayloom.tables.written_times import INSTANT, WALL_TIME
from dayloom.v1.stress_pb2 import StressReport
from dayloom_stress.days import spell_date
from dayloom_stress.reports import Scale

STRESS = ("stress", "stress_level")
STUDENTLIFE = "resp_time"

_USER = ("user", "user_id", "participant", "participant_id")
_TIME = ("time", "timestamp", "datetime")
_STAMP, _OFFSET, _IS_DATE = "row stamp", "row offset", "row is a date"
# Its answers: a little stressed, definitely stressed, stressed out, feeling good, feeling great.
_STUDENTLIFE_LEVELS = {"1": 3, "2": 4, "3": 5, "4": 2, "5": 1}
_DECIMAL_COMMA = r"^(-?\d+),(\d\d?|\d{4,})$"
_BLANKS = ["na", "n/a", "nan", "null", "none", "-"]


def _blank(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.to_lowercase().is_in(_BLANKS).fill_null(True)


class _Rows(NamedTuple):
    table: Table
    frame: pl.DataFrame

    def numbers(self, column: str) -> pl.Series:
        """Null where a cell is blank."""
        text = self.frame[column].cast(pl.String)
        # Beside decimal commas, a point before three digits may mark thousands. A comma there
        # always may. Both are refused.
        decimal = text.str.replace_all(r"(\d)\s(\d{3})\b", "${1}${2}")
        if self._has_decimal_commas():
            decimal = decimal.str.replace(r"^-?[1-9]\d{0,2}\.\d{3}$", "?")
        numbers = decimal.str.replace(_DECIMAL_COMMA, "${1}.${2}").cast(pl.Float64, strict=False)
        for at in (~_blank(text) & ~numbers.is_finite().fill_null(False)).arg_true().head(1):
            cause = f"{column} must be a plain number with no thousands mark, not {text[at][:40]!r}"
            raise self.table.error(self.frame[ROW][at], cause)
        return numbers.fill_nan(None)

    def _has_decimal_commas(self) -> bool:
        texts = (column for column in self.frame if column.dtype == pl.String)
        return any(column.str.contains(_DECIMAL_COMMA).any() for column in texts)

    def dates(self, person: Events) -> list[str]:
        """The person's local day of each row. A date, or a time with no offset, is as written."""
        stamp, offset, is_date = (self.frame[c].to_numpy() for c in (_STAMP, _OFFSET, _IS_DATE))
        utc = stamp - np.where(offset > INSTANT, offset.astype(np.int64) * MINUTE, 0)
        local = stamp
        if person.time_zone or person.utc_offsets:
            clock = clock_of(person.time_zone, person.utc_offsets, int(utc.min()), int(utc.max()))
            local = np.where(offset == WALL_TIME, stamp, clock.local(utc))
        days = np.where(is_date, stamp, local - person.day_start_hour * HOUR) // DAY
        return [spell_date(day) for day in days.clip(0, 2_900_000).tolist()]


class _SideTables:
    """Dated rows by person. One person's bad value is raised only when their rows are asked for."""

    def __init__(self, data: Data, log: Log) -> None:
        self.notes: list[str] = []
        self._data, self._log = data, log
        self._rows: dict[str | None, list[_Rows]] = {}

    def _add(self, table: Table, frame: pl.DataFrame) -> None:
        column = next((name for name in ("date", "time") if name in frame), None)
        if column is None:
            raise InputError(f"{table} has no column date or time")
        self.notes += table.notes
        if frame.is_empty():
            return
        stamp, offset = self._data.parse_times(table, frame, column)
        midnight = (offset == WALL_TIME) & (stamp % DAY == 0)
        is_date = midnight | ((offset != INSTANT) & (column == "date"))
        timing = {_STAMP: stamp, _OFFSET: offset, _IS_DATE: is_date}
        user = pl.col("user") if "user" in frame else pl.lit(None)
        frame = frame.with_columns(*pl.DataFrame(timing), user=user.cast(pl.String))
        if frame["user"].has_nulls() and len(self._log) + len(self._log.failures) > 1:
            row = frame.filter(pl.col("user").is_null())[ROW][0]
            raise table.error(row, "the log holds several people, so each row needs its user")
        for (name,), rows in frame.partition_by("user", as_dict=True).items():
            self._rows.setdefault(name, []).append(_Rows(table, rows))

    def _names_of(self, user: str) -> list[str | None]:
        """A log that names nobody belongs to the one person whom the table names."""
        named = self._rows.keys() - {None}
        return list(self._rows) if user == DEFAULT_USER and len(named) == 1 else [user, None]

    def _of(self, person: Events) -> Iterator[_Rows]:
        for name in self._names_of(person.user or DEFAULT_USER):
            yield from self._rows.get(name, ())

    def _note_strangers(self, what: str) -> None:
        known = {name for user in self._log.people for name in self._names_of(user)}
        strangers = self._rows.keys() - known - self._log.failures.keys()
        if strangers and strangers == self._rows.keys():
            mine, theirs = next(iter(self._log.people)), min(map(str, strangers))
            raise InputError(
                f"the {what} are of nobody in the log: it has users such as {mine!r}, "
                f"and they have users such as {theirs!r}"
            )
        if count := sum(rows.frame.height for name in strangers for rows in self._rows[name]):
            self.notes.append(
                f"{count:,} {what} of {len(strangers)} people match no one in the log"
            )


class Reports(_SideTables):
    def __init__(self, data: Data, tables: Sequence[Table], log: Log, scale: Scale) -> None:
        super().__init__(data, log)
        self._scale = scale
        blank = 0
        for table in tables:
            if table.has(STUDENTLIFE):
                frame = _studentlife(table)
            else:
                frame = table.read([STRESS], [_USER, "date", _TIME])
            is_blank = _blank(frame["stress"])
            blank += int(is_blank.sum())
            self._add(table, frame.filter(~is_blank))
        if blank:
            self.notes.append(f"{blank:,} reports have no stress value and were passed over")
        self._note_strangers("reports")

    def of(self, person: Events) -> list[StressReport]:
        reports = []
        for rows in self._of(person):
            said = zip(rows.frame[ROW], rows.dates(person), rows.numbers("stress"), strict=True)
            for row, date, stress in said:
                if stress not in self._scale:
                    advice = "correct it, or set the scale's ends (scale_low and scale_high)"
                    raise rows.table.error(
                        row, f"stress {stress:g} is outside {self._scale}; {advice}"
                    )
                reports.append(StressReport(date=date, stress=stress))
        return reports


class OwnMeasures(_SideTables):
    """Every column of numbers, but for the user and the date, is a measure."""

    def __init__(self, data: Data, log: Log) -> None:
        super().__init__(data, log)
        for table in data.tables:
            names = table.names(("date", *_TIME))
            reserved = {"", ROW, "date", *_USER, *_TIME}
            measures = [name.strip() for name in names if plain_name(name) not in reserved]
            frame = table.read([("date", *_TIME)], [_USER, *measures])
            words = [n for n in measures if not frame[n].cast(pl.String).str.contains(r"\d").any()]
            if words:
                self.notes.append(f"{table}: passed over, as not numbers: {', '.join(words)}")
            self._add(table, frame.drop(words))
        self._note_strangers("measures")

    def of(self, person: Events) -> dict[str, dict[str, float]]:
        """By date and name. Several values for one day are averaged."""
        values: dict[str, dict[str, list[float]]] = {}
        for rows in self._of(person):
            dates = rows.dates(person)
            for name in rows.frame.drop(ROW, "user", "date", _STAMP, _OFFSET, _IS_DATE).columns:
                for date, value in zip(dates, rows.numbers(name), strict=True):
                    if value is not None:
                        values.setdefault(date, {}).setdefault(name, []).append(value)
        return {
            date: {name: sum(each) / len(each) for name, each in measures.items()}
            for date, measures in values.items()
        }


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
