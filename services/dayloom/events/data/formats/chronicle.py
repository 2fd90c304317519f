"""The Chronicle study app's usage exports: raw, raw in its older layout, and preprocessed."""

import re
from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.android import number_of, usage_events
from dayloom.events.data.formats.common import as_utc, in_time_order, plain, with_fixed_zones
from dayloom.events.data.options import ReadOptions
from dayloom.tables import Table

_RAW = ("participant_id", "interaction_type", "app_package_name", "event_timestamp")
_OLDER = ("ol.recordtype", "general.fullname", "ol.datelogged")
_PREPROCESSED = (
    "participant_id",
    ("app_full_name", "app_fullname"),
    ("app_datetime_start", "start_timestamp"),
    ("app_datetime_end", "end_timestamp"),
)
_OPTIONAL = (
    "participant_id",
    ("time_zone", "timezone", "app_timezone", "ol.timezone"),
    ("username", "ol.user"),
    "app_record_type",
)
_NAMES = {
    "participant_id": "user",
    **dict.fromkeys(["interaction_type", "ol.recordtype", "app_record_type"], "type"),
    **dict.fromkeys(["app_package_name", "general.fullname", "app_full_name"], "app"),
    **dict.fromkeys(["event_timestamp", "ol.datelogged", "app_datetime_start"], "time"),
    "app_datetime_end": "end",
}
_OWN_NAMES = {
    "app_usage": "activity_resumed",
    "screen_inactive": "screen_non_interactive",
    "power_off": "device_shutdown",
}
# Who holds a shared device, when it is the participant or nobody has said.
_PARTICIPANT = ["target child", "not set", "unassigned", ""]


def recognises(table: Table) -> bool:
    return any(table.has(*columns) for columns in (_RAW, _OLDER, _PREPROCESSED))


def read(table: Table, options: ReadOptions | None = None) -> Iterator[pl.DataFrame]:
    if table.has(*_PREPROCESSED):
        rows = _read_preprocessed(table)
    elif table.has(*_OLDER):
        rows = _read_older(table, options)
    else:
        rows = table.read(_RAW, _OPTIONAL[:-1]).rename(_NAMES, strict=False)
    if "time_zone" in rows or table.has(*_OLDER):
        rows = with_fixed_zones(as_utc(rows))
    rows = rows.with_columns(number=number_of(pl.col("type"), own_names=_OWN_NAMES))
    rows = usage_events(table, rows, ["app"])
    if "username" in rows and "user" in rows:
        rows = _with_other_users_apart(table, rows, options)
    yield rows


def _read_preprocessed(table: Table) -> pl.DataFrame:
    """A use is cut at each full hour. The pieces touch, so the timeline joins them again."""
    rows = table.read(_PREPROCESSED, _OPTIONAL).rename(_NAMES, strict=False)
    return rows if "type" in rows else rows.with_columns(type=pl.lit("App Usage"))


def _read_older(table: Table, options: ReadOptions | None) -> pl.DataFrame:
    rows = table.read(_OLDER, _OPTIONAL[:-1]).rename(_NAMES, strict=False)
    rows = rows.filter(plain("type").ne_missing("usage stat"))  # Android's daily totals.
    named = re.match(r"(?i)ChronicleData[-_]([^.]+)", table.path.name if table.path else "")
    if named and "user" not in rows and not (options or {}).get("user_from"):
        rows = rows.with_columns(user=pl.lit(named[1]))
    return in_time_order(as_utc(rows, bare_times=True), options)


def _with_other_users_apart(
    table: Table, rows: pl.DataFrame, options: ReadOptions | None
) -> pl.DataFrame:
    """Whoever else holds a participant's device becomes a person of their own: `p1 (Other)`."""
    is_participant = plain("username").fill_null("").is_in(_PARTICIPANT)
    if rows.select(is_participant.all()).item():
        return rows
    table.note(f"{table}: others who used a participant's device are people named ID (USERNAME)")
    participant = pl.col("user").cast(pl.String)
    other = pl.format("{} ({})", participant, "username")
    rows = in_time_order(rows, options).with_columns(
        participant=participant, user=pl.when(is_participant).then(participant).otherwise(other)
    )
    # A close belongs to whoever opened the app.
    event = pl.col("event")
    opener = pl.when(event == "app_open").then("user").forward_fill().over("participant", "app")
    closer = pl.when(event == "app_close").then(opener)
    return _with_handovers(rows.with_columns(user=pl.coalesce(closer, "user")))


def _with_handovers(rows: pl.DataFrame) -> pl.DataFrame:
    """Where the user changes with the screen on, one's session ends and the other's begins."""
    event = pl.col("event")
    screen = pl.when(event.is_in(["screen_on", "screen_off", "shutdown"])).then(event)
    rows = rows.with_row_index("place").with_columns(
        was_on=screen.forward_fill().shift(1).over("participant") == "screen_on",
        previous=pl.col("user").shift(1).over("participant"),
    )
    handovers = rows.filter("was_on", pl.col("user") != pl.col("previous"))
    ends = handovers.with_columns(user="previous", event=pl.lit("screen_off"))
    begins = handovers.with_columns(event=pl.lit("screen_on"))
    return pl.concat([ends, begins, rows]).sort("place", maintain_order=True)
