"""The output of `adb shell dumpsys usagestats`."""

import re
from collections.abc import Iterator

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data.formats.android import number_of, usage_events
from dayloom.tables import ROW, Table
from dayloom.tables.source import Source

# Only these fields are taken: `shortcutId` and `channelId` can hold e-mail addresses.
_EVENT = (
    r'^\s*time="(?<time>[^"]+)"\s+type=(?<type>\w+)\s+package=(?<app>\S+)'
    r"(?:\s+class=(?<screen>\S+))?(?:\s+instanceId=(?<instance>\d+))?"
)


def recognises(table: Table) -> bool:
    start = r'(?m)^\s*(time="[^"]+"\s+type=\w+\s+package=|Last 24 hour events)'
    return bool(re.search(start, table.head))


def read(table: Table) -> Iterator[pl.DataFrame]:
    if not isinstance(table.origin, Source):
        raise InputError("dumpsys output must be given as a file")
    # The `user=N` blocks are profiles of one phone, which share its screen: they are one person.
    blocks = []
    first_row = 1
    for text in table.origin.blocks():
        lines = pl.Series(text.removesuffix("\n").split("\n"))
        events = lines.str.extract_groups(_EVENT).struct.unnest().with_row_index(ROW, first_row)
        blocks.append(events.drop_nulls("time"))
        first_row += len(lines)
    if blocks:
        rows = pl.concat(blocks).with_columns(number=number_of(pl.col("type")))
        yield usage_events(table, rows, ["app", "screen", "instance"])
