"""RADAR-base's topics `android_phone_usage_event` and `android_phone_user_interaction`."""

from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.android import number_of, usage_events
from dayloom.events.data.formats.common import first_rows, plain, with_events
from dayloom.tables import USER, Table

# The platform's own files prefix each field with `key` or `value`.
_TIME = ("time", "value.time")
_USAGE = (_TIME, ("packageName", "value.packageName"), ("eventType", "value.eventType"))
_INTERACTION = (_TIME, ("interactionState", "value.interactionState"))
_KEY = ((*USER, "key.userId"), ("device", "sourceId", "key.sourceId"))

_OWN_NAMES = {
    "foreground": "activity_resumed",
    "background": "activity_paused",
    "interaction": "user_interaction",
}
_NOT_USAGE = ["config", "shortcut", "other"]
_STATES = {
    "unlocked": "unlock",
    "standby": "screen_off",
    "shutdown": "shutdown",
    "booted": "startup",
}


def recognises(table: Table) -> bool:
    if table.has(_TIME, "app"):
        return False
    if not table.has(*_USAGE):
        return table.has(*_INTERACTION)
    # An hour's file may hold only events that are not usage.
    known = _number().is_not_null() | plain("eventType").is_in(_NOT_USAGE)
    return first_rows(table, _USAGE).select(known).to_series().any()


def read(table: Table) -> Iterator[pl.DataFrame]:
    if table.has(*_INTERACTION):
        rows = table.read(_INTERACTION, _KEY).with_columns(app=pl.lit(""))
        yield with_events(table, rows, "interactionState", _STATES)
    else:
        rows = table.read(_USAGE, _KEY).rename({"packageName": "app"})
        yield usage_events(table, rows.with_columns(number=_number()), ["app"])


def _number() -> pl.Expr:
    return number_of(pl.col("eventType"), own_names=_OWN_NAMES)
