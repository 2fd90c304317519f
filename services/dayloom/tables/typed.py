"""Tables whose cells have types: Parquet, JSON and DataFrames."""

import io
import re
from collections.abc import Iterator

import polars as pl

from dayloom.errors import InputError
from dayloom.tables.columns import ROW
from dayloom.tables.source import Source

_ROWS_AT_ONCE = 1_000_000
_JSON_START = re.compile(r'\s*(?P<array>\[)?\s*\{\s*"')


def scan_typed(source: Source) -> pl.LazyFrame | None:
    """The rows of a Parquet or JSON file; None for any other file."""
    try:
        if source.is_parquet:
            return _scan_parquet(source)
        if start := _JSON_START.match(source.head):
            with source.text() as text:
                encoded = io.BytesIO(text.read().encode())
            read = pl.read_json if start["array"] else pl.read_ndjson
            return read(encoded, infer_schema_length=None).lazy()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{source} is damaged: it is not whole Parquet or JSON") from error
    return None


def _scan_parquet(source: Source) -> pl.LazyFrame:
    rows = pl.scan_parquet(source.whole() if source.is_packed else source.path, glob=False)
    rows.collect_schema()  # A scan is lazy; this makes a damaged file fail now.
    return rows


def typed_blocks(numbered: pl.LazyFrame, *, name: str) -> Iterator[pl.DataFrame]:
    """The rows that are not empty, a block at a time. An empty table gives one empty block."""
    try:
        height = numbered.select(pl.len()).collect().item()
        for start in range(0, max(height, 1), _ROWS_AT_ONCE):
            block = numbered.slice(start, _ROWS_AT_ONCE).collect()
            yield block.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} is damaged: it is not whole Parquet") from error
