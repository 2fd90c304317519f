"""What a report shows, gathered through the same commands that anyone can run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import polars as pl
from google.protobuf.message import Message

from dayloom.errors import AccessError, InputError, NotReadyError
from dayloom.events.catalogue import describe
from dayloom.events.clock import clock_of
from dayloom.events.data import Data
from dayloom.events.events import DAY, HOUR, SECOND, Events
from dayloom.events.frames import dates
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Response, each_person
from dayloom.v1.routines_pb2 import MineRoutinesRequest, MineRoutinesResponse

MAX_ROUTINES = 40
MAX_TASK_TYPES = 12

Content = dict[str, Any]  # Its keys are those that templates/report.js reads.


class Analyser(Protocol):
    """What the report needs of `Local` or `Client`."""

    def run(self, command: str, data: Any, **options: Any) -> Answer: ...

    def call(self, request: Message, response: type[Response], /) -> Response: ...


@dataclass(frozen=True)
class Findings:
    people: list[Content]
    notes: list[str]  # About the whole log.
    failures: dict[str, str]  # Why people are missing from it.


def gather(
    client: Analyser, data: Data, *, reports: Any, progress: Callable[[str], None]
) -> Findings:
    # These two read more than the log, so they run on all of the data and not person by person.
    stress = client.run("stress", data, reports=reports) if reports is not None else None
    time_killing = _optional(client, "time-killing", data)
    numbers = {person.user: number for number, person in enumerate(data.log, start=1)}

    def content_row(person: Events) -> Answer:
        progress(f"person {numbers[person.user]} of {len(data.log)}")
        content = _person(client, person)
        if stress and stress.table.height:
            content["stress"] = _stress_days(stress.table, person.user)
        if time_killing and time_killing.table.height:
            content["timeKilling"] = _time_killing_days(time_killing.table, person.user)
        return Answer(pl.Series("content", [content], dtype=pl.Object).to_frame())

    everyone = each_person(data.log, content_row)
    return Findings(
        people=everyone.table["content"].to_list(),
        notes=everyone.notes,
        failures=everyone.failures,
    )


def _person(client: Analyser, person: Events) -> Content:
    days = client.run("usage", person, by="day")
    apps = client.run("usage", person, by="app")
    segmented = client.run("tasks", person).response
    timed = bool(segmented.uses.ends_unix_ms)  # Some logs say only when each app was opened.
    measure = "seconds" if timed else "opens"
    by_category = apps.table.group_by("category").agg(total=pl.col(measure).sum())
    return {
        "name": person.user,
        "timed": timed,
        "dayStartHour": person.day_start_hour,
        "notes": days.notes,
        "days": _columns(days.table.drop("user")),
        "categories": _columns(by_category.sort("total", "category", descending=True)),
        "apps": _titles(segmented.apps),
        "uses": _uses(person, segmented.uses),
        "model": segmented.model.version,
        **_routines(client, person),
        "taskTypes": _task_types(client, person),
        "nextApps": _next_apps(client, person),
    }


def _uses(person: Events, uses: Any) -> Content:
    start = np.asarray(uses.starts_unix_ms, np.int64)
    end = np.asarray(uses.ends_unix_ms, np.int64) if uses.ends_unix_ms else start
    # Task ids are long, so the page numbers the tasks from 0 instead.
    _, task_numbers = np.unique(np.asarray(uses.task_ids), return_inverse=True)
    return {
        "start": (_local(person, start) // SECOND).tolist(),
        "seconds": ((end - start) / SECOND).round(1).tolist(),
        "app": uses.app_indexes[:],
        "task": task_numbers.tolist(),
    }


def _routines(client: Analyser, person: Events) -> Content:
    # The command has each routine's label, and the RPC its occurrences. Their order is the same.
    labelled = client.run("routines", person)
    request = MineRoutinesRequest(events=encode(person), with_occurrences=True, fold=True)
    mined = client.call(request, MineRoutinesResponse).routines[:MAX_ROUTINES]
    return {
        "routineCount": labelled.table.height,
        "observedDays": labelled.response.observed_days,
        "noRoutines": labelled.response.explanation,
        "routines": [
            {
                "screens": [_screen_title(screen) for screen in routine.screens],
                "label": label,
                "days": routine.days,
                "dates": _distinct_dates(person, routine.starts_unix_ms),
            }
            for routine, label in zip(mined, labelled.table["label"], strict=False)
        ],
    }


def _task_types(client: Analyser, person: Events) -> list[Content]:
    answer = _optional(client, "next-task", person, by="type")
    if answer is None:
        return []
    rows = answer.table.head(MAX_TASK_TYPES).to_dicts()
    return [row | {"apps": _titles(row["apps"])} for row in rows]


def _next_apps(client: Analyser, person: Events) -> Content | None:
    answer = _optional(client, "next-app", person)
    if answer is None:
        return None
    row = answer.table.row(0, named=True)
    return row | {"predicted": _titles(row["predicted"])}


def _stress_days(everyone: pl.DataFrame, user: str) -> Content:
    days = everyone.filter(pl.col("user") == user)
    return _columns(days.select("date", "probability", "baseline", "stressed"))


def _time_killing_days(everyone: pl.DataFrame, user: str) -> Content:
    moments = everyone.filter(pl.col("user") == user)
    by_day = moments.group_by(date=pl.col("time").str.head(len("YYYY-MM-DD")))
    return _columns(by_day.agg(share=pl.col("alarm").mean()).sort("date"))


def _optional(client: Analyser, command: str, data: Data | Events, **options: Any) -> Answer | None:
    """None where the plugin has no model, is off, or finds too little to go on."""
    try:
        return client.run(command, data, **options)
    except (NotReadyError, AccessError, InputError):
        return None


def _columns(table: pl.DataFrame) -> Content:
    """A table as JSON can hold it: a list for each column."""
    rounded = table.with_columns(pl.col(pl.Float64).round(3))
    return rounded.cast({pl.Date: pl.String}).to_dict(as_series=False)


def _local(person: Events, times_unix_ms: Any) -> Any:
    """Milliseconds on the person's clock, moved so that their day starts at 0."""
    time = np.asarray(times_unix_ms, np.int64)
    last = int(time.max(initial=0))
    first = int(time.min(initial=last))
    clock = clock_of(person.time_zone, person.utc_offsets, first, last)
    return clock.local(time) - person.day_start_hour * HOUR


def _distinct_dates(person: Events, times_unix_ms: Any) -> list[str]:
    days = np.unique(_local(person, times_unix_ms) // DAY)
    return dates(days).cast(pl.String).to_list()


def _titles(apps: Iterable[str]) -> list[str]:
    return [describe(app).title for app in apps]


def _screen_title(screen: str) -> str:
    """From "com.whatsapp/com.whatsapp.Conversation" comes "WhatsApp: Conversation"."""
    app, _, activity = screen.partition("/")
    title = describe(app).title
    if not activity:
        return title
    _, _, short_name = activity.rpartition(".")
    return f"{title}: {short_name}"
