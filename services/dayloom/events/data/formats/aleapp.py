"""Digital Wellbeing's events, as the forensic tool ALEAPP extracts them."""

from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.android import number_of, usage_events
from dayloom.events.data.formats.common import as_utc, first_rows
from dayloom.tables import USER, Table

_COLUMNS = ("timestamp", ("package_name", "package_id"), "event_type")
_OWN_NAMES = {
    "notification": "notification_interruption",
    "keyguard_hidden_device_unlock": "keyguard_hidden",
}


def recognises(table: Table) -> bool:
    if not table.has(*_COLUMNS) or table.has(*_COLUMNS, ("app", "device_id", "website")):
        return False
    types = first_rows(table, _COLUMNS).select(_number()).to_series()
    return types.is_empty() or types.is_not_null().any()


def read(table: Table) -> Iterator[pl.DataFrame]:
    rows = table.read(_COLUMNS, [USER]).rename({"timestamp": "time", "package_name": "app"})
    rows = as_utc(rows, bare_times=True).with_columns(number=_number())
    yield usage_events(table, rows, ["app"])


def _number() -> pl.Expr:
    return number_of(pl.col("event_type"), own_names=_OWN_NAMES)
