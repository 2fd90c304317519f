"""What a report shows, gathered through the same commands that anyone can run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dayloom.client import Client, Local
from dayloom.errors import AccessError, InputError, NotReadyError
from dayloom.events.catalogue import describe
from dayloom.events.clock import clock_of
from dayloom.events.data import Data
from dayloom.events.events import HOUR, SECOND, Events
from dayloom.events.frames import dates
from dayloom.events.wire import encode
from dayloom.plugin import Answer, each_person
from dayloom.v1.routines_pb2 import MineRoutinesRequest, MineRoutinesResponse

MAX_ROUTINES = 40
MAX_TASK_TYPES = 12

Content = dict[str, Any]


def gather(
    client: Client | Local, data: Data, reports: Path | None, progress: Callable[[str], None]
) -> tuple[list[Content], Answer]:
    """Each person's content, and the notes and failures of the whole log."""
    stress = client.stress(data, reports=reports).table if reports else pl.DataFrame()
    moments = _optional(client.time_killing, data)
    people: list[Content] = []

    def describe_person(person: Events) -> Answer:
        progress(f"person {len(people) + 1} of {len(data.log)}")
        own = pl.col("user") == person.user
        content = _person(client, person)
        if stress.height:
            content["stress"] = _columns(
                stress.filter(own)["date", "probability", "baseline", "stressed"]
            )
        if moments and moments.table.height:
            by_day = moments.table.filter(own).group_by(date=pl.col("time").str.head(10))
            content["timeKilling"] = _columns(by_day.agg(share=pl.col("alarm").mean()).sort("date"))
        people.append(content)
        return Answer(pl.DataFrame())

    return people, each_person(data.log, describe_person)


def _optional(analyse: Callable[..., Answer], *data: Any, **options: Any) -> Answer | None:
    """None where the plugin has no model, is off, or finds too little to go on."""
    try:
        return analyse(*data, **options)
    except (NotReadyError, AccessError, InputError):
        return None


def _columns(table: pl.DataFrame) -> dict[str, list[Any]]:
    return (
        table.cast({pl.Date: pl.String})
        .with_columns(pl.col(pl.Float64).round(3))
        .to_dict(as_series=False)
    )


def _local(person: Events, times_unix_ms: Any) -> Any:
    """Milliseconds on the person's clock, moved so that their day starts at 0."""
    time = np.asarray(times_unix_ms, np.int64)
    last = int(time.max(initial=0))
    clock = clock_of(person.time_zone, person.utc_offsets, int(time.min(initial=last)), last)
    return clock.local(time) - person.day_start_hour * HOUR


def _person(client: Client | Local, person: Events) -> Content:
    days, apps = client.usage(person, by="day"), client.usage(person)
    segmented = client.tasks(person).response
    uses = segmented.uses
    start = np.asarray(uses.starts_unix_ms, np.int64)
    end = np.asarray(uses.ends_unix_ms, np.int64) if uses.ends_unix_ms else start
    measure = "seconds" if uses.ends_unix_ms else "opens"
    by_category = apps.table.group_by("category").agg(total=pl.col(measure).sum())
    types = _optional(client.run, "next-task", person, by="type")
    next_app = _optional(client.next_app, person)
    return {
        "name": person.user,
        "timed": bool(uses.ends_unix_ms),
        "dayStartHour": person.day_start_hour,
        "notes": days.notes,
        "days": _columns(days.table.drop("user")),
        "categories": _columns(by_category.sort("total", "category", descending=True)),
        "apps": [describe(app).title for app in segmented.apps],
        "uses": {
            "start": (_local(person, start) // SECOND).tolist(),
            "seconds": ((end - start) / SECOND).round(1).tolist(),
            "app": uses.app_indexes[:],
            "task": np.unique(np.asarray(uses.task_ids), return_inverse=True)[1].tolist(),
        },
        "model": segmented.model.version,
        **_routines(client, person),
        "taskTypes": _titled(types.table.head(MAX_TASK_TYPES), "apps") if types else [],
        "nextApps": _titled(next_app.table, "predicted")[0] if next_app else None,
    }


def _titled(table: pl.DataFrame, column: str) -> list[dict[str, Any]]:
    return [
        row | {column: [describe(app).title for app in row[column]]} for row in table.to_dicts()
    ]


def _routines(client: Client | Local, person: Events) -> Content:
    labelled = client.routines(person)
    request = MineRoutinesRequest(events=encode(person), with_occurrences=True)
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
                "dates": dates(np.unique(_local(person, routine.starts_unix_ms) // (24 * HOUR)))
                .cast(pl.String)
                .to_list(),
            }
            for routine, label in zip(mined, labelled.table["label"], strict=False)
        ],
    }


def _screen_title(screen: str) -> str:
    app, _, name = screen.partition("/")
    return f"{describe(app).title}: {name.rpartition('.')[2]}" if name else describe(app).title
