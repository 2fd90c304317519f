"""Steps that several readers share."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import polars as pl

from dayloom.events.data.options import ReadOptions
from dayloom.tables import ROW, Column, Table
from dayloom.tables.times import TimeParser
from dayloom.tables.written_times import INSTANT, MS_PER_MINUTE, UNREADABLE

_ROWS_SAMPLED = 1_000
_FIXED_ZONE = r"^\s*(?:GMT|UTC)?(?<sign>[-+])(?<hours>\d\d?):?(?<minutes>\d\d)?\s*$"


def first_rows(table: Table, columns: Sequence[Column]) -> pl.DataFrame:
    """A sample, for a format whose header is not enough to recognise it by."""
    return next(table.frames(columns)).head(_ROWS_SAMPLED)


def plain(column: str) -> pl.Expr:
    """A column of words, without differences of case, padding and the kind of space."""
    return each_word(pl.col(column), _plain_word, pl.String())


def _plain_word(word: str) -> str:
    return unicodedata.normalize("NFKC", word).strip().lower()


def each_word(words: pl.Expr, meaning: Callable[[str], object], dtype: pl.DataType) -> pl.Expr:
    """The meaning of each cell, worked out once for each of a column's few distinct words."""

    def look_up(cells: pl.Series) -> pl.Series:
        meanings = {word: meaning(word) for word in cells.unique().drop_nulls()}
        return cells.replace_strict(meanings, default=None, return_dtype=dtype).cast(dtype)

    return words.cast(pl.String).map_batches(look_up, return_dtype=dtype)


def note_other_events(table: Table, count: int) -> None:
    if count:
        table.note(f"{table}: passed over {count:,} events that are not usage")


def with_events(
    table: Table, rows: pl.DataFrame, column: str, events: Mapping[str, str]
) -> pl.DataFrame:
    """The rows whose `column`, in lower case, is one of `events`. The others are counted."""
    event = plain(column).replace_strict(events, default=None, return_dtype=pl.String)
    usage = rows.with_columns(event=event).drop_nulls("event")
    note_other_events(table, rows.height - usage.height)
    return usage


def as_utc(rows: pl.DataFrame, *, bare_times: bool = False) -> pl.DataFrame:
    """For a format whose +00:00 says nothing of the person's clock.

    With `bare_times`, the format's times are UTC even where they do not say so.
    """
    marked = []
    for name in {"time", "end"}.intersection(rows.columns):
        time = pl.col(name)
        if rows[name].dtype == pl.String:
            time = time.str.strip_chars().str.replace(r"\+00(:?00)?$", "Z")
            if bare_times:
                is_bare = time.str.contains(r"(?i)[ t]\d\d?(:\d\d){1,2}([.,]\d+)?(\s?[ap]m)?$")
                time = pl.when(is_bare).then(time + "Z").otherwise(time)
        elif bare_times and rows[name].dtype == pl.Datetime(time_zone=None):
            time = time.dt.replace_time_zone("UTC")
        marked.append(time.alias(name))
    return rows.with_columns(marked)


def with_fixed_zones(rows: pl.DataFrame) -> pl.DataFrame:
    """Android calls a zone that has no name GMT+08:00. That becomes the row's offset."""
    if "time_zone" not in rows:
        return rows
    zones = rows["time_zone"].cast(pl.String)
    distinct = zones.unique().drop_nulls()
    offsets = {}
    for zone, parts in zip(distinct, distinct.str.extract_groups(_FIXED_ZONE), strict=True):
        if parts and parts["sign"]:
            seconds = int(parts["hours"]) * 3_600 + int(parts["minutes"] or 0) * 60
            offsets[zone] = -seconds if parts["sign"] == "-" else seconds
    if not offsets:
        return rows
    offset = zones.replace_strict(offsets, default=None, return_dtype=pl.Int32)
    return rows.with_columns(utc_offset=offset, time_zone=zones.set(offset.is_not_null(), None))


def instants(rows: pl.DataFrame, options: ReadOptions | None) -> pl.Series:
    """Numbers that put the rows in order. They are null where a time is unreadable or in doubt."""
    parser = TimeParser((options or {}).get("date_order"))
    times = parser.parse(rows["time"], rows[ROW])
    in_doubt = parser.finish() is not None
    minutes = np.where(times.offset > INSTANT, times.offset, 0).astype(np.int64)
    unknown = pl.Series((times.offset == UNREADABLE) | in_doubt)
    return pl.Series("instant", times.stamp - minutes * MS_PER_MINUTE).set(unknown, None)


def in_time_order(rows: pl.DataFrame, options: ReadOptions | None) -> pl.DataFrame:
    """For a format that is unsorted, so that a step back in it is not taken for the clock's."""
    if rows.is_empty():
        return rows
    rows = rows.with_columns(instants(rows, options))
    if rows["instant"].diff().sign().sum() < 0:
        rows = rows.reverse()  # So that the rows of one instant are oldest first too.
    return rows.sort("instant", maintain_order=True).drop("instant")
