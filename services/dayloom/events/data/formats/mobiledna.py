"""mobileDNA's app events. Its times are on the phone's own clock."""

from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.common import first_rows, in_time_order
from dayloom.events.data.options import ReadOptions
from dayloom.tables import Table

_COLUMNS = ("id", "application", "startTime", "endTime")


def recognises(table: Table) -> bool:
    if not table.has(*_COLUMNS):
        return False
    # Here an id is a person. In many other tables it counts the rows.
    ids = first_rows(table, _COLUMNS)["id"].cast(pl.Int64, strict=False)
    counts_rows = len(ids) > 2 and (ids.diff().tail(-1) == 1).fill_null(False).all()
    return not counts_rows


def read(table: Table, options: ReadOptions | None = None) -> Iterator[pl.DataFrame]:
    names = {"id": "user", "application": "app", "startTime": "time", "endTime": "end"}
    yield in_time_order(table.read(_COLUMNS).rename(names), options)
