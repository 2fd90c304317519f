"""The activity history that the App Usage app for Android exports.

Screen states and notifications stand among the apps, under names in the phone's language.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from dayloom.events.data.formats.app_usage import structure, words
from dayloom.events.data.options import IGNORE, ReadOptions
from dayloom.tables import USER, Table, in_ascii
from dayloom.tables.cells import read_seconds
from dayloom.tables.spelled_times import split_times

_COLUMNS = (("app", "app_name"), "date", "time", "duration")
# People add these when they join several exports.
_ADDED = (USER, "device", ("time_zone", "timezone"), "category", "task")
_ROWS_THAT_SHOW_THE_ORDER = 5_000
_SCREEN_STATES = ["screen_on", "unlock", "screen_off", "shutdown"]


def recognises(table: Table) -> bool:
    if not table.has(*_COLUMNS) or table.has(*_COLUMNS, ("event", "event_type")):
        return False
    # Dayloom's own table may have these four columns too, among others.
    has_more = any(table.has(*_COLUMNS, column) for column in (*_ADDED, "screen"))
    return not has_more or table.has("app_name") or words.mentions_screen(table.head)


def read(table: Table, options: ReadOptions | None = None) -> Iterator[pl.DataFrame]:
    rows = _with_times_and_seconds(table.read(_COLUMNS, _ADDED))
    phone = [column for column in ("user", "device") if column in rows]
    phones = rows.partition_by(phone) if phone and rows.height else [rows]
    named = (options or {}).get("device_rows") or {}
    for own in phones:
        events = _with_events(table, _oldest_first(own), named)
        yield _with_missing_screen_ons(events).drop("date", "seconds")


def _with_times_and_seconds(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.cast({"app": pl.String, "date": pl.String, "time": pl.String})
    duration = rows["duration"]
    if duration.dtype in (pl.String, pl.Time):
        # Early versions write a duration under an hour as minutes and seconds.
        duration = in_ascii(duration.cast(pl.String))
        duration = duration.str.replace(r"^(\d):(\d\d)$", "0$1:$2")
        duration = duration.str.replace(r"^(\d\d:\d\d)$", "0:$1")
    # A spreadsheet may have given the date a midnight.
    date = pl.col("date").str.replace(r"[T ]0?0:00(:00)?(\.0+)?$", "")
    values, unreadable = read_seconds(duration)
    seconds = pl.Series(values, nan_to_null=True)
    return rows.with_columns(
        time=pl.concat_str(date, "time", separator=" "),
        duration=duration if unreadable.any() else seconds,  # The text is needed only for an error.
        seconds=seconds,
    )


def _oldest_first(rows: pl.DataFrame) -> pl.DataFrame:
    """The meaning of a row depends on the rows before it, so the order is settled here."""
    sample = rows.head(_ROWS_THAT_SHOW_THE_ORDER)
    steps = np.diff(split_times(sample["time"].fill_null("")).time_of_day)
    same_day = (sample["date"] == sample["date"].shift(1)).fill_null(False).to_numpy()[1:]
    if np.sign(steps[same_day]).sum() < 0:
        rows = rows.reverse()
    # A sorted export orders one second's rows freely, but a row that outlasts the second came last.
    outlasts = pl.col("seconds").fill_null(0) > 1
    return rows.sort(pl.col("time").rle_id(), outlasts, maintain_order=True)


def _with_events(table: Table, rows: pl.DataFrame, named: words.Events) -> pl.DataFrame:
    names = rows["app"].drop_nulls().unique().to_list()
    events = words.known_events(names, named)
    inferred = structure.infer_events(rows.drop_nulls("app"), events)
    if inferred:
        table.note(f"{table}: {structure.describe(inferred)}")
    events |= inferred
    if doubtful := structure.doubtful_names(rows.drop_nulls("app"), events):
        table.note(
            f"{table}: {', '.join(map(repr, doubtful))} counted as app use, but may be a screen "
            "state; if so, pass --device-row 'NAME=screen_off', or screen_on or unlock"
        )

    senders = {name: words.split(name).detail for name in events if events[name] == "notification"}
    rows = rows.with_columns(
        event=pl.col("app").replace_strict(events, default="app_open", return_dtype=pl.String),
        app=pl.col("app").replace(senders),
    )
    return rows.filter(pl.col("event") != IGNORE)


def _with_missing_screen_ons(rows: pl.DataFrame) -> pl.DataFrame:
    """No row says that the screen came on with the device, and early versions never say so."""
    event = pl.col("event")
    left_dark = ["shutdown"]
    if not rows["event"].is_in(["screen_on", "unlock"]).any():
        left_dark.append("screen_off")
    state = pl.when(event.is_in([*_SCREEN_STATES, "app_open"])).then(event)
    wakes = (event == "app_open") & state.forward_fill().shift(1).is_in(left_dark)

    rows = rows.with_row_index("place")
    screen_ons = rows.filter(wakes).with_columns(event=pl.lit("screen_on"))
    return pl.concat([screen_ons, rows]).sort("place", maintain_order=True).drop("place")
