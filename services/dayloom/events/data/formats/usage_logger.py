"""Usage Logger's continuous log: epoch milliseconds, app name and Android's event number."""

import re
from collections.abc import Iterator

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data.formats.android import number_of, usage_events
from dayloom.tables import ROW, Table
from dayloom.tables.layout import Layout, split_lines

_COLUMNS = ("time", "app", "type")
_TIME = re.compile(r"\d(\W?\d){9,13}|\d[.,]\d+[eE]\+\d+")
_NUMBER = re.compile(r"\d\d?([.,]0)?")


def _layout(table: Table) -> Layout | None:
    """The file has no header, so look for its first row, whose own time may be damaged."""
    rows = [
        line
        for line in split_lines(table.head)
        if len(line.names) >= 3
        and _NUMBER.fullmatch(line.names[2].strip())
        and not "".join(line.names[3:]).strip()
    ]
    if not any(_TIME.fullmatch(row.names[0].strip()) for row in rows):
        return None
    return Layout(names=_COLUMNS, separator=rows[0].separator, lines_before=rows[0].lines_before)


def recognises(table: Table) -> bool:
    has_header = table.has(("time", "timestamp"), ("app", "device_id", "screen_status"))
    return _layout(table) is not None and not has_header


def read(table: Table) -> Iterator[pl.DataFrame]:
    layout = _layout(table)
    if layout is None:
        raise InputError(f"{table} has no rows of time, app name and event number")
    rows = pl.concat(table.frames(_COLUMNS, layout=layout))
    rows = rows.with_columns(pl.col("app").str.strip_chars(), number=number_of(pl.col("type")))
    unnumbered = rows.filter(pl.col("number").is_null())
    if unnumbered.height:
        raise table.error(unnumbered[ROW][0], "the third cell is not an Android event number")
    yield usage_events(table, rows, ["app"])
