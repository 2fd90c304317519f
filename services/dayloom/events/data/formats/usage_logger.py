"""Usage Logger's two files. Neither has a header, and each row starts with epoch milliseconds.

Past usage then has an app's name and Android's event number. The continuous log has a phrase.
"""

import re
from collections.abc import Iterator

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data.formats.android import number_of, usage_events
from dayloom.events.data.formats.common import note_other_events, plain
from dayloom.tables import ROW, Table
from dayloom.tables.layout import Layout, split_lines

_PAST_USAGE = ("time", "app", "type")
_CONTINUOUS = ("time", "phrase")
_TIME = re.compile(r"\d(\W?\d){9,13}([.,]0+)?|\d[.,]\d+[eE]\+\d+")
_NUMBER = re.compile(r"\d\d?([.,]0+)?")
_PHRASE = re.compile(
    r"(?i)screen o(n|ff)|user present|(app|(un)?installed):.+|.+ (posted note|note removed)"
)
_DEVICE_EVENTS = {"screen on": "screen_on", "screen off": "screen_off", "user present": "unlock"}


def recognises(table: Table) -> bool:
    has_header = table.has(("time", "timestamp"), ("app", "device_id", "screen_status"))
    return _layout(table) is not None and not has_header


def read(table: Table) -> Iterator[pl.DataFrame]:
    layout = _layout(table)
    if layout is None:
        raise InputError(f"{table} has no rows of a time and an event, as Usage Logger writes them")
    rows = pl.concat(table.frames(layout.names, layout=layout))
    if layout.names == _CONTINUOUS:
        yield _continuous_events(table, rows)
    else:
        rows = rows.with_columns(pl.col("app").str.strip_chars(), number=number_of(pl.col("type")))
        yield usage_events(table, rows, ["app"])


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
    return bool(last_cell.fullmatch(line.names[width - 1].strip()))


def _continuous_events(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    phrase = pl.col("phrase").str.strip_chars()
    opened = phrase.str.extract(r"(?i)^app:\s*(.+)$")
    sender = phrase.str.extract(r"(?i)^(.+) posted note$")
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
