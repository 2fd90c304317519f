"""The output of `adb shell dumpsys usagestats`."""

import re
from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.android import number_of, usage_events
from dayloom.events.data.formats.common import instants
from dayloom.events.data.options import ReadOptions
from dayloom.tables import ROW, Table

_START = re.compile(r'(?m)^[ \t]*+(time="[^"\n]+"\s+type=\w+\s+package=|Last 24 hour events)')
_SECTION = r"^\s*(user=|Last 24 hour events|In-memory \w+ stats|events\s*$)"
# Only these fields are taken: `shortcutId` and `channelId` can hold e-mail addresses.
_EVENT = (
    r'^\s*time="(?<time>[^"]+)"\s+type=(?<type>\w+)\s+package=(?<app>\S+)'
    r"(?:\s+class=(?<screen>\S+))?(?:\s+instanceId=(?<instance>\S+))?"
)
_FIELDS = ("time", "type", "app", "screen", "instance")


def recognises(table: Table) -> bool:
    return bool(_START.search(table.head))


def read(table: Table, options: ReadOptions | None = None) -> Iterator[pl.DataFrame]:
    blocks = []
    first_row = 1
    for text in table.source.blocks():
        lines = pl.Series(text.removesuffix("\n").split("\n"))
        block = lines.str.extract_groups(_EVENT).struct.unnest().with_row_index(ROW, first_row)
        block = block.with_columns(section=lines.str.contains(_SECTION))
        blocks.append(block.filter(pl.col("time").is_not_null() | pl.col("section")))
        first_row += len(lines)
    if blocks:
        rows = pl.concat(blocks).with_columns(pl.col("section").cum_sum()).drop_nulls("time")
        rows = rows.with_columns(number=number_of(pl.col("type")))
        yield _merged(usage_events(table, rows, ["app", "screen", "instance"]), options)


def _merged(rows: pl.DataFrame, options: ReadOptions | None) -> pl.DataFrame:
    """All sections as one log, each in its own order, which a clock that was set back keeps.

    Each profile of a phone has a section. They share its screen, so they are one person.
    Some versions of Android list the same events in two sections.
    """
    if rows["section"].n_unique() < 2:
        return rows
    latest = pl.col("instant").cum_max().forward_fill().over("section")
    occurrence = pl.int_range(pl.len()).over("section", *_FIELDS)
    rows = rows.with_columns(instants(rows, options)).with_columns(
        latest=latest, occurrence=occurrence
    )
    rows = rows.unique([*_FIELDS, "occurrence"], keep="first", maintain_order=True)
    return rows.sort("latest", maintain_order=True)
