"""`dayloom measures`."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.wire import encode, pack
from dayloom.plugin import Answer, Caller, each_person
from dayloom.plugin.study import StudyTable, record_of
from dayloom.v1 import usage_pb2 as v1
from dayloom_usage import defaults
from dayloom_usage.measures import participants
from dayloom_usage.measures.choices import chosen_apps, chosen_categories, chosen_measures
from dayloom_usage.measures.definitions import FROM_ROUTINES, FROM_TASKS
from dayloom_usage.measures.dictionary import describe_columns
from dayloom_usage.measures.other_plugins import add_routines, add_tasks
from dayloom_usage.measures.surveys import ORDER, WindowTable, read_duration
from dayloom_usage.measures.tables import calendar_columns, measure_columns


def measures(
    call: Caller,
    data: Data,
    *,
    by: Annotated[
        Literal["day", "part", "hour", "week"] | None,
        "A row for each day (the default), part of a day, hour or week.",
    ] = None,
    windows: Annotated[
        Path | None, "A table of user with start and end, with date, or with time and --before."
    ] = None,
    before: Annotated[str | None, "How long before each time its window starts, as 2h."] = None,
    only: Annotated[str | None, "Only these measures, with commas between."] = None,
    categories: Annotated[str | None, "Add time and opens for these categories, or all."] = None,
    apps: Annotated[str | None, "Add time and opens for these apps, or all."] = None,
    tasks: Annotated[bool, "Add the share of time in multi-app tasks."] = False,
    routines: Annotated[bool, "Add counts of routines."] = False,
    min_coverage: defaults.MinCoverage = defaults.MIN_COVERAGE,
    max_gap_hours: defaults.MaxGapHours = defaults.MAX_GAP_HOURS,
    summary: Annotated[
        bool, "A row for each participant: data quality and, with --windows, survey compliance."
    ] = False,
    surveys_per_day: Annotated[int, "How many surveys a day compliance expects."] = 1,
    dictionary: Annotated[
        Path | None, "Write what each column means, and the version and settings, to this JSON."
    ] = None,
) -> Answer:
    """Measures of phone use and data quality, for each day or joined to a table of surveys.

    A measure that the log cannot supply is empty, not 0.
    """
    if by and (summary or windows is not None):
        raise InputError("--by cannot be used with --windows or --summary")
    if before is not None and windows is None:
        raise InputError("--before needs the times to count back from; pass --windows FILE")
    if not 1 <= surveys_per_day <= 10_000:
        raise InputError("--surveys-per-day must be 1 to 10,000")
    length = None if before is None else read_duration(before)
    names = chosen_measures(only, tasks=tasks, routines=routines)
    app_names, notes = chosen_apps(apps, data.log)
    wanted = v1.MeasureUsageRequest(
        measures=names,
        validity=v1.ValidityRule(min_coverage=min_coverage, max_gap_hours=max_gap_hours),
        apps=app_names,
        categories=chosen_categories(categories, data.log),
    )
    table = None
    if windows is not None:
        date_order = data.options.get("date_order")
        table = WindowTable.read(windows, data.log, before=length, date_order=date_order)
        notes += table.notes

    study = _Study(call=call, data=data, wanted=wanted)
    if summary:
        answer = each_person(data.log, lambda each: study.summary(each, table, surveys_per_day))
    elif table:
        answer = each_person(data.log, lambda each: study.in_windows(each, table))
        answer.table = answer.table.sort(ORDER).drop(ORDER)
    else:
        answer = each_person(data.log, lambda each: study.by_calendar(each, by or "day"))

    settings: dict[str, Any] = {
        "by": None if summary or table else by or "day",
        "windows": windows if isinstance(windows, str | os.PathLike | None) else "in memory",
        "before": before,
        "only": only,
        "categories": categories,
        "apps": apps,
        "tasks": tasks,
        "routines": routines,
        "min_coverage": min_coverage,
        "max_gap_hours": max_gap_hours,
        "summary": summary,
        "surveys_per_day": surveys_per_day,
    }
    result = StudyTable(
        table=answer.table,
        notes=[*notes, *answer.notes],
        response=answer.response,
        failures=answer.failures,
        dictionary=describe_columns(answer.table.columns, own=study.own_columns, summary=summary),
        record=record_of("measures", data, settings, study.models),
    )
    if dictionary is not None:
        result.write_dictionary(Path(dictionary))
    return result


@dataclass(frozen=True)
class _Study:
    """Measures each person, and gathers what the dictionary and the record must say."""

    call: Caller
    data: Data
    wanted: v1.MeasureUsageRequest  # With no events or windows.
    models: dict[str, str] = field(default_factory=dict)
    own_columns: set[str] = field(default_factory=set)

    def by_calendar(self, person: Events, by: str) -> Answer:
        request = v1.MeasureUsageRequest(events=encode(person), by=f"CALENDAR_UNIT_{by.upper()}")
        answer = self._measure(person, request)
        answer.table = pl.DataFrame(calendar_columns(answer.response, by)).hstack(answer.table)
        return answer.with_notes(_validity_notes(self.data.on_days_asked(answer.table)))

    def in_windows(self, person: Events, table: WindowTable) -> Answer:
        rows = table.of(person)
        answer = self._measure(person, _request(person, rows.start, rows.end))
        measured = answer.table
        answer.notes += _validity_notes(measured)
        if not rows.placed.all():
            row = pl.Series(np.cumsum(rows.placed) - 1).set(pl.Series(~rows.placed), None)
            measured = measured.select(pl.all().gather(row))
            measured = measured.with_columns(pl.col("valid").fill_null(False))
            answer.notes.append(f"rows with no time, so no measures: {np.sum(~rows.placed):,}")
        clashes = {name: f"{name}_own" for name in rows.own.columns if name in measured}
        answer.notes += [f"the table's own {old} is now {new}" for old, new in clashes.items()]
        own = rows.own.rename(clashes)
        self.own_columns.update(own.columns)
        answer.table = own.hstack(measured)
        return answer

    def summary(self, person: Events, table: WindowTable | None, surveys_per_day: int) -> Answer:
        daily = self._quality(v1.MeasureUsageRequest(events=encode(person)))
        days = pl.DataFrame([*calendar_columns(daily, "day"), *measure_columns(person, daily)])
        longest_gap = None
        if daily.days:
            # As one window, since a gap may run through several days.
            first = max(daily.windows.starts_unix_ms[0], int(person.time.min()))
            stop = max(person.as_of or 0, int(person.time.max()) + 1)
            stop = min(stop, daily.windows.ends_unix_ms[-1])
            whole = self._quality(_request(person, np.array([first]), np.array([stop])))
            longest_gap = round(whole.measures[-1].values[0], 2)
        row = participants.quality(days, longest_gap)
        if table:
            rows = table.of(person)
            answered = rows.answered[rows.placed]
            start, end = rows.start[answered], rows.end[answered]
            # The answer gives the day on which each window starts, so ask of these moments too.
            last = rows.last[answered]
            found = self._quality(
                _request(person, np.append(start, last), np.append(end, last + 1))
            )
            compliance = participants.compliance(
                np.asarray(daily.days),
                surveys=len(rows.placed),
                answered_on=np.asarray(found.days)[len(start) :],
                valid=np.asarray(found.measures[0].values)[: len(start)] == 1,
                per_day=surveys_per_day,
            )
            row = row.hstack(compliance)
        return Answer(table=row, response=daily)

    def _quality(self, request: v1.MeasureUsageRequest) -> v1.MeasureUsageResponse:
        request.measures.extend(participants.NEEDED)
        request.validity.CopyFrom(self.wanted.validity)
        return self._call(request)

    def _measure(self, person: Events, request: v1.MeasureUsageRequest) -> Answer:
        request.MergeFrom(self.wanted)
        notes = []
        if set(FROM_TASKS) & set(request.measures):
            self.models["segmentation"] = add_tasks(self.call, request)
        if set(FROM_ROUTINES) & set(request.measures):
            if why_none := add_routines(self.call, request):
                notes.append(why_none)
            request.routines.SetInParent()
        response = self._call(request)
        table = pl.DataFrame(list(measure_columns(person, response)))
        if notes:
            # With no routines to count, 0 would say that the person followed none of theirs.
            table = table.with_columns(
                pl.lit(None, pl.Int64).alias(name) for name in FROM_ROUTINES if name in table
            )
        return Answer(table=table, notes=notes, response=response)

    def _call(self, request: v1.MeasureUsageRequest) -> v1.MeasureUsageResponse:
        response = self.call(request, v1.MeasureUsageResponse)
        self.models["usage"] = response.model.version
        return response


def _validity_notes(rows: pl.DataFrame) -> list[str]:
    if invalid := rows.height - rows["valid"].sum():
        return [f"{invalid:,} of {rows.height:,} rows have too little data to be valid"]
    return []


def _request(person: Events, start: Ints, end: Ints) -> v1.MeasureUsageRequest:
    request = v1.MeasureUsageRequest(events=encode(person), windows=v1.TimeSpans())
    pack(request.windows, starts_unix_ms=start, ends_unix_ms=end)
    return request
