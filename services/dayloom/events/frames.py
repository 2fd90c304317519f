"""Times, dates and events as columns of the tables that people get."""

import re

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from dayloom.errors import InputError
from dayloom.events.clock import clock_of, find_zone
from dayloom.events.events import MINUTE, SECOND, Events, Kind

_LOCAL_TIME = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?[-+]\d\d:\d\d$"
_LAST_WRITABLE = 253_000_000_000_000  # Late in the year 9987.


def local_times(person: Events, times_unix_ms: ArrayLike) -> pl.Series:
    """ISO 8601 local times with their offsets, to the millisecond where they have any."""
    time = np.asarray(times_unix_ms, np.int64).clip(0, _LAST_WRITABLE)
    last = int(time.max(initial=0))
    clock = clock_of(person.time_zone, person.utc_offsets, int(time.min(initial=last)), last)
    offset = clock.offset_at(time)
    spellings = {value: _spell_offset(value) for value in np.unique(clock.offset).tolist()}
    suffix = pl.Series(offset).replace_strict(spellings, return_dtype=pl.String)
    wall = pl.Series(time + offset).cast(pl.Datetime("ms")).dt.to_string("iso:strict")
    return wall.str.strip_suffix(".000") + suffix


def _spell_offset(offset: int) -> str:
    sign = "-" if offset < 0 else "+"
    hours, minutes = divmod(abs(offset) // MINUTE, 60)
    return f"{sign}{hours:02}:{minutes:02}"


def as_datetimes(table: pl.DataFrame, time_zone: str | None) -> pl.DataFrame:
    """The table with each column that `local_times` wrote as datetimes."""
    zone = find_zone(time_zone) if time_zone else None
    if time_zone and zone is None:
        raise InputError(f"time zone {time_zone!r} is unknown; use a name such as Europe/London")
    columns = []
    for column in table:
        is_text = column.dtype == pl.String and column.name != "user" and column.count() > 0
        if not is_text or not column.str.contains(_LOCAL_TIME).all():
            continue
        if zone:
            instants = column.str.to_datetime("%FT%T%.f%:z", time_unit="ms")
            columns.append(instants.dt.convert_time_zone(zone.key))
        else:
            wall = column.str.head(-len("+00:00"))
            columns.append(wall.str.to_datetime("%FT%T%.f", time_unit="ms"))
    return table.with_columns(columns)


def dates(days: ArrayLike) -> pl.Series:
    """Days since 1970-01-01 as dates."""
    return pl.Series(np.asarray(days, np.int32)).cast(pl.Date)


def names(table: ArrayLike | tuple[str, ...], indexes: ArrayLike) -> pl.Series:
    """The names that a column of indexes points at."""
    return pl.Series(list(table), dtype=pl.String).gather(np.asarray(indexes, np.uint32))  # type: ignore[arg-type]


def explain(message: str, person: Events) -> str:
    """An error's message with the apps and times that it points at spelled out.

    A server names them only by position, since its errors may be logged.
    """

    def spell(reference: re.Match[str]) -> str:
        position = int(reference["position"])
        if reference["field"] == "apps" and position < len(person.apps):
            return repr(person.apps[position])
        if reference["field"] == "times_unix_ms" and position < len(person):
            return str(local_times(person, [person.time[position]])[0])
        return reference[0]

    return re.sub(r"events\.(?P<field>apps|times_unix_ms)\[(?P<position>\d+)\]", spell, message)


def own_table(person: Events) -> pl.DataFrame:
    """A person's events as Dayloom's own table, which reads back as the same events."""
    events = ("", *(kind.name.lower() for kind in Kind))
    categories = tuple(person.categories.get(app, "") for app in person.apps)
    task = np.zeros(len(person), np.int32) if person.task is None else person.task
    table = pl.DataFrame(
        {
            "time": local_times(person, person.time),
            "event": names(events, person.kind),
            "app": names(person.apps, person.app),
            "screen": names(person.screens, person.screen),
            "duration": np.where(person.duration < 0, np.nan, person.duration / SECOND),
            "category": names(categories, person.app),
            "task": task,
        }
    )
    # Few logs have these, so the columns are left out where they would be empty.
    origins = []
    if person.device is not None:
        origins.append(names(person.devices, person.device).replace("", None).alias("device"))
    if person.source is not None:
        origins.append(pl.Series("source_number", person.source, pl.Int32))
    return table.select(
        pl.lit(person.user).alias("user"),
        "time",
        pl.col("event", "app", "screen").replace("", None),
        pl.col("duration").fill_nan(None),
        pl.col("category").replace("", None),
        pl.lit(person.time_zone or None, pl.String).alias("time_zone"),
        pl.col("task").replace(0, None),
        *origins,
    )
