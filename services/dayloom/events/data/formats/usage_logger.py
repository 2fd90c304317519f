"""Usage Logger's two files. Neither has a header, and each row starts with epoch milliseconds.

Past usage then has an app's name and Android's event number. The continuous log has a phrase.
"""

import re
from collections.abc import Iterator

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data.formats.android import number_of, usage_events
from dayloom.events.data.formats.common import instants, note_other_events, plain
from dayloom.events.data.options import ReadOptions
from dayloom.tables import ROW, Table, tidy
from dayloom.tables.layout import Layout, split_lines

_PAST_USAGE = ("time", "app", "type")
_CONTINUOUS = ("time", "phrase")
_TIME = re.compile(r"\d(\W?\d){9,13}([.,]0+)?|\d[.,]\d+[eE]\+\d+")
_NUMBER = re.compile(r"\d\d?([.,]0+)?")
_PHRASE = re.compile(
    r"(?i)screen o(n|ff)|user present|(app|(un)?installed):.+|.+ (posted note|note removed)"
)
_FLICKER_MS = 1_000
_DEVICE_EVENTS = {"screen on": "screen_on", "screen off": "screen_off", "user present": "unlock"}


def recognises(table: Table) -> bool:
    has_header = table.has(("time", "timestamp"), ("app", "device_id", "screen_status"))
    return _layout(table) is not None and not has_header


def read(table: Table, options: ReadOptions | None = None) -> Iterator[pl.DataFrame]:
    layout = _layout(table)
    if layout is None:
        raise InputError(f"{table} has no rows of a time and an event, as Usage Logger writes them")
    rows = pl.concat(table.frames(layout.names, layout=layout))
    if layout.names == _CONTINUOUS:
        yield _continuous_events(table, rows)
    else:
        rows = rows.with_columns(pl.col("app").str.strip_chars(), number=number_of(pl.col("type")))
        yield _with_lost_closes(usage_events(table, rows, ["app"]), options)


def _layout(table: Table) -> Layout | None:
    """Look for the first row, whose own time may be damaged."""
    lines = list(split_lines(table.head))
    for columns, last_cell in ((_PAST_USAGE, _NUMBER), (_CONTINUOUS, _PHRASE)):
        rows = [line for line in lines if _ends_in(line, last_cell, width=len(columns))]
        if any(_TIME.fullmatch(row.names[0].strip()) for row in rows):
            first = rows[0]
            return Layout(names=columns, separator=first.separator, lines_before=first.lines_before)
    return None


def _ends_in(line: Layout, last_cell: re.Pattern[str], *, width: int) -> bool:
    if len(line.names) < width or "".join(line.names[width:]).strip():
        return False
    return bool(last_cell.fullmatch(tidy(line.names[width - 1])))


def _with_lost_closes(rows: pl.DataFrame, options: ReadOptions | None) -> pl.DataFrame:
    """The file may lack the close of an app that was behind the lock screen as it went dark.

    When the screen next wakes, that app is closed and reopened at once. This close
    would make it seem that the app had run all through the dark, so it moves to the screen-off.
    """
    if rows.is_empty():
        return rows
    rows = rows.with_columns(instants(rows, options))
    if rows["instant"].diff().sign().sum() < 0:
        rows = rows.reverse()
    rows = rows.with_row_index("place")
    event = pl.col("event")
    instant = pl.col("instant")

    def latest(events: list[str], column: str) -> pl.Expr:
        return pl.when(event.is_in(events)).then(column).forward_fill()

    dark = ["screen_off", "lock"]
    next_open = pl.when(event == "app_open").then(instant).backward_fill().over("app")
    flickers = (
        (event == "app_close")
        & (instant - latest(["screen_on"], "instant") < _FLICKER_MS)
        & (next_open - instant < _FLICKER_MS)
        & (latest(["app_open"], "place").over("app") < latest(dark, "place"))
    )
    moved = [
        pl.when(flickers).then(latest(dark, column)).otherwise(column).alias(column)
        for column in ("time", "place")
    ]
    return rows.with_columns(moved).sort("place", maintain_order=True)


def _continuous_events(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    phrase = pl.col("phrase").str.strip_chars()
    opened = phrase.str.extract(r"(?i)^app:\s*(.+)$")
    sender = phrase.str.extract(r"(?i)^(.+)\sposted\snote$")
    event = (
        pl.when(opened.is_not_null())
        .then(pl.lit("app_open"))
        .when(sender.is_not_null())
        .then(pl.lit("notification"))
        .otherwise(plain("phrase").replace_strict(_DEVICE_EVENTS, default=None))
    )
    usage = rows.select(ROW, "time", event=event, app=pl.coalesce(opened, sender))
    usage = usage.drop_nulls("event")
    note_other_events(table, rows.height - usage.height)
    return usage
