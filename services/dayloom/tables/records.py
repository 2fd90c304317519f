"""Data in memory as a Polars DataFrame."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import polars as pl

from dayloom.errors import InputError


def as_frame(rows: Any) -> pl.DataFrame:
    """From a Polars or pandas DataFrame, or an iterable of mappings."""
    if isinstance(rows, pl.DataFrame | pl.LazyFrame):
        return rows.lazy().collect()
    if hasattr(rows, "iloc"):
        mixed = {name: rows[name].map(_text, "ignore") for name in rows if rows[name].dtype == "O"}
        return pl.from_pandas(rows.assign(**mixed))
    records = list(rows) if isinstance(rows, Iterable) else [rows]
    if not all(isinstance(record, Mapping) for record in records):
        raise InputError("the data must be paths, a DataFrame, or records that are mappings")
    names = dict.fromkeys(name for record in records for name in record) or ("time", "app")
    columns = {str(name): [_text(record.get(name)) for record in records] for name in names}
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def _text(value: Any) -> str | None:
    if value is None or value != value:
        return None
    # As text, a datetime keeps its own offset; Polars would turn them all to UTC.
    return value.isoformat() if isinstance(value, date) else str(value)
