"""Uploading, exporting and erasing people in a server's journal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import DEFAULT_USER, Data, local_days, match_people, real_times
from dayloom.events.events import Events
from dayloom.events.frames import dates, local_times, own_table
from dayloom.events.timeline import clean
from dayloom.events.wire import decode, encode, milliseconds, timestamp
from dayloom.plugin import Answer, Caller, each_person
from dayloom.tables import ROW, TIME, USER, DateOrder, Rows, Table, plain_name
from dayloom.v1 import events_pb2
from dayloom.v1 import journal_pb2 as v1

_EVENTS_PER_CALL = 200_000


def upload(call: Caller, data: Data, *, person: str | None = None, reports: Any = None) -> Answer:
    """Append each person's events under their `user`, or one person's under the id `person`."""
    log = data.log
    if person is not None and len(log) + len(log.failures) > 1:
        raise InputError("the log holds several people, so each is uploaded under their own user")
    date_order = data.options.get("date_order")
    tables = () if reports is None else Data(reports).tables
    matched = match_people([_report_rows(each, date_order) for each in tables], log, what="reports")

    def send(events: Events) -> Answer:
        user = events.user or DEFAULT_USER
        said = [each for rows in matched.people[user] for each in _self_reports(rows, events)]
        repairs: dict[str, int] = {}
        if (events.time[1:] < events.time[:-1]).any():
            # The whole log shows its order, and any step of its clock, better than a part can.
            events, repairs = clean(events)
        messages = [encode(part) for part in _parts(replace(events, as_of=None, cursor=None))]
        messages[-1].self_reports.extend(said)
        taken = 0
        for message in messages:
            request = v1.AppendEventsRequest(person_id=person or user, events=message)
            response = call(request, v1.AppendEventsResponse)
            taken += response.events
            repairs |= {repair.description: repair.count for repair in response.repairs}
        return Answer(
            table=pl.DataFrame({"events": [taken], "reports": [len(said)]}),
            notes=[f"{fault}: {count:,}" for fault, count in repairs.items()],
        )

    answer = each_person(log.with_notes(matched.notes), send)
    if person is None:
        return answer
    return replace(answer, table=answer.table.with_columns(user=pl.lit(person)))


def _parts(events: Events) -> Iterator[Events]:
    """A log in parts that each fit a request. None splits the events of one instant."""
    start = 0
    while len(events) - start > _EVENTS_PER_CALL:
        stop = int(events.time.searchsorted(events.time[start + _EVENTS_PER_CALL], "right"))
        yield events.take(slice(start, stop))
        start = stop
    yield events.take(slice(start, None))


def _report_rows(table: Table, date_order: DateOrder | None) -> Rows:
    """A table of self-reports. Each of its columns of numbers is an outcome."""
    when = ("date", *TIME)
    reserved = {"", ROW, *USER, *when}
    outcomes = [plain_name(name) for name in table.names(when) if plain_name(name) not in reserved]
    frame = table.read(["date" if table.has("date") else TIME], [USER, *outcomes])
    words = [name for name in outcomes if not frame[name].cast(pl.String).str.contains(r"\d").any()]
    return Rows(table, frame.drop(words)).with_times(_when(frame), date_order)


def _when(frame: pl.DataFrame) -> str:
    return "date" if "date" in frame else "time"


def _self_reports(rows: Rows, person: Events) -> Iterator[events_pb2.SelfReport]:
    when = _when(rows.frame)
    written = rows.times(when)
    days = dates(local_days(written, person, are_dates=when == "date").clip(0, 100_000))
    # Reports of one day are told apart by their times or, lacking those, by their order.
    time = real_times(written, person).clip(min=0)
    earlier_alike = pl.DataFrame({"time": time}).select(pl.int_range(pl.len()).over("time"))
    time = time + earlier_alike.to_series().to_numpy()
    for outcome in rows.frame.drop(ROW, "user", when, strict=False).columns:
        for day, at, value in zip(days, time.tolist(), rows.numbers(outcome).tolist(), strict=True):
            if not np.isnan(value):
                yield events_pb2.SelfReport(
                    date=str(day), outcome=outcome, value=value, time=timestamp(at)
                )


def stored_events(call: Caller, person: str, *, clock_only: bool = False) -> Events:
    """A person's events. With `clock_only` there are none, and a request names the person."""
    if not isinstance(person, str):
        raise InputError("person must be text")
    request = v1.ExportPersonRequest(person={"id": person}, clock_only=clock_only)
    events = decode(call(request, v1.ExportPersonResponse).events)
    if not clock_only and not len(events):
        raise InputError("the journal holds no events of this person")
    return replace(events, user=person, journal_id=person if clock_only else "")


def export(call: Caller, person: str, *, reports: bool = False) -> Answer:
    """The person's events as Dayloom's own table or, with `reports`, their self-reports."""
    response = call(v1.ExportPersonRequest(person={"id": person}), v1.ExportPersonResponse)
    events = replace(decode(response.events), user=person)
    said = response.events.self_reports
    if reports:
        return Answer(table=_reports_table(events, said), response=response)
    table = own_table(events)
    unused = [column.name for column in table if not column.count() and column.name != "app"]
    notes = [f"{len(said):,} self-report(s) are stored too; pass --reports"] if said else []
    return Answer(
        table=table.drop(unused) if len(events) else table, notes=notes, response=response
    )


def stored_reports(call: Caller, person: str) -> pl.DataFrame | None:
    """The person's self-reports, with a column for each outcome; None if there are none."""
    table = export(call, person, reports=True).table
    return table if table.height else None


def _reports_table(person: Events, said: Sequence[events_pb2.SelfReport]) -> pl.DataFrame:
    """Self-reports with a column for each outcome, as `upload` takes them."""
    times = [milliseconds(each.time, "time") for each in said]
    rows = pl.DataFrame(
        {
            "date": pl.Series([each.date for each in said], dtype=pl.String).str.to_date("%F"),
            "time": local_times(person, times).set(pl.Series(times, dtype=pl.Int64) == 0, None),
            "outcome": pl.Series([each.outcome for each in said], dtype=pl.String),
            "value": pl.Series([each.value for each in said], dtype=pl.Float64),
        }
    )
    wide = rows.pivot("outcome", index=["date", "time"], values="value")
    return wide.select(pl.lit(person.user).alias("user"), pl.exclude("user")).head(wide.height)


def erase(call: Caller, person: str) -> None:
    call(v1.ErasePersonRequest(person_id=person), v1.ErasePersonResponse)
