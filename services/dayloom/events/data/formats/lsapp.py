"""The LSApp data set."""

from collections.abc import Iterator

import polars as pl

from dayloom.tables import Table

_COLUMNS = ("user_id", "timestamp", "app_name", "event_type")
_EVENTS = {"opened": "app_open", "closed": "app_close", "user interaction": "click"}


def recognises(table: Table) -> bool:
    return table.has(*_COLUMNS)


def read(table: Table) -> Iterator[pl.DataFrame]:
    broken = 0
    for frame in table.frames(_COLUMNS):
        kind = pl.col("event_type").cast(pl.String).str.strip_chars().str.to_lowercase()
        usable = frame.filter(kind.ne_missing("broken"))
        broken += frame.height - usable.height
        yield usable.with_columns(event=kind.fill_null("(empty)").replace(_EVENTS)).rename(
            {"user_id": "user", "timestamp": "time", "app_name": "app"}
        )
    if broken:
        table.note(f"{table}: passed over {broken:,} events marked Broken")
