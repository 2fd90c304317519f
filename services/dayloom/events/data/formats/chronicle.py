"""The raw usage export of the Chronicle study app."""

from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.android import number_of, usage_events
from dayloom.tables import Table

_COLUMNS = ("participant_id", "interaction_type", "app_package_name", "event_timestamp")


def recognises(table: Table) -> bool:
    return table.has(*_COLUMNS)


def read(table: Table) -> Iterator[pl.DataFrame]:
    rows = table.read(_COLUMNS, [("time_zone", "timezone")]).rename(
        {"participant_id": "user", "app_package_name": "app", "event_timestamp": "time"}
    )
    if rows["time"].dtype == pl.String and "time_zone" in rows:
        # Chronicle writes UTC as +00:00, which says nothing about the participant's own clock.
        rows = rows.with_columns(pl.col("time").str.replace(r"\+00(:?00)?$", "Z"))
    rows = rows.with_columns(number=number_of(pl.col("interaction_type")))
    yield usage_events(table, rows, ["user", "app"])
