"""Tables whose cells have types: Parquet, JSON and DataFrames."""

import io
import re
from collections.abc import Iterator

import polars as pl

from dayloom.errors import InputError
from dayloom.limits import check_limit
from dayloom.tables.columns import ROW
from dayloom.tables.source import Source

MAX_FIELDS = 1_000
# A real log's times alone take several bytes a row.
MAX_ROWS_PER_BYTE = 2
_ROWS_AT_ONCE = 1_000_000
_JSON_START = re.compile(r'\s*+(?P<array>\[)?\s*+\{\s*"')
_JSON_KEY = r'"[^"]*"\s*:'


def scan_typed(source: Source) -> pl.LazyFrame | None:
    """The rows of a Parquet or JSON file; None for any other file."""
    try:
        if source.is_parquet:
            return _scan_parquet(source)
        if start := _JSON_START.match(source.head):
            return _read_json(source) if start["array"] else _read_json_lines(source)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{source} is damaged: it is not whole Parquet or JSON") from error
    return None


def with_nested_fields(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Each field of an object as a column too, named as a CSV export would: `value.time`."""
    schema = rows.collect_schema()
    fields = [
        pl.nth(position).struct[index].alias(f"{name}.{field.name}")
        for position, (name, dtype) in enumerate(schema.items())
        if isinstance(dtype, pl.Struct)
        for index, field in enumerate(dtype.fields)
        if f"{name}.{field.name}" not in schema
    ]
    return rows.with_columns(fields) if fields else rows


def _scan_parquet(source: Source) -> pl.LazyFrame:
    rows = pl.scan_parquet(source.whole() if source.is_packed else source.path, glob=False)
    height = rows.select(pl.len()).collect().item()  # From its footer, so a damaged file fails now.
    most = max(_ROWS_AT_ONCE, MAX_ROWS_PER_BYTE * source.path.stat().st_size)
    advice = "no real log has so many in so small a file"
    check_limit(str(source), height, most=most, unit="rows", advice=advice)
    return rows


def _read_json(source: Source) -> pl.LazyFrame:
    text = source.whole_text()
    _check_fields(source, _keys(text))
    return pl.read_json(io.BytesIO(text.encode()), infer_schema_length=None).lazy()


def _read_json_lines(source: Source) -> pl.LazyFrame:
    """A block at a time, since columns take far less room than the text."""
    blocks = []
    keys: set[str] = set()
    for text in source.blocks():
        keys |= _keys(text)
        _check_fields(source, keys)
        if not text.isspace():
            blocks.append(pl.read_ndjson(io.BytesIO(text.encode()), infer_schema_length=None))
    return pl.concat(blocks, how="diagonal_relaxed").lazy()


def _keys(text: str) -> set[str]:
    return set(pl.Series([text]).str.extract_all(_JSON_KEY)[0].unique())


def _check_fields(source: Source, keys: set[str]) -> None:
    """Every row takes room for every field that any row has, so count them before parsing."""
    check_limit(str(source), len(keys), most=MAX_FIELDS, unit="different fields")


def typed_blocks(numbered: pl.LazyFrame, *, name: str) -> Iterator[pl.DataFrame]:
    """The rows that are not empty, a block at a time. An empty table gives one empty block."""
    try:
        height = numbered.select(pl.len()).collect().item()
        for start in range(0, max(height, 1), _ROWS_AT_ONCE):
            block = numbered.slice(start, _ROWS_AT_ONCE).collect()
            yield block.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} is damaged: it is not whole Parquet") from error
