"""Data in memory as a Polars DataFrame."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from dayloom.errors import InputError


def as_frame(rows: Any) -> pl.DataFrame:
    """From a Polars or pandas DataFrame, or an iterable of mappings."""
    if isinstance(rows, pl.DataFrame | pl.LazyFrame):
        return rows.lazy().collect()
    if hasattr(rows, "iloc"):  # Known by this, so that pandas need not be installed.
        return _from_pandas(rows)
    records = list(rows) if isinstance(rows, Iterable) else [rows]
    if not all(isinstance(record, Mapping) for record in records):
        raise InputError("the data must be paths, a DataFrame, or records that are mappings")
    names = list(dict.fromkeys(name for record in records for name in record))
    if not names:
        names = ["time", "app"]  # No records are an empty log, not a table of an unknown format.
    columns = {str(name): [_text(record.get(name)) for record in records] for name in names}
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def _from_pandas(frame: Any) -> pl.DataFrame:
    # A column of Python objects may mix types, which Polars refuses.
    objects = [name for name in frame if frame[name].dtype == "O"]
    frame = frame.assign(**{name: frame[name].map(_text, na_action="ignore") for name in objects})
    try:
        return pl.from_pandas(frame)
    except ImportError:
        # Polars needs pyarrow for any column that is not a plain NumPy array, such as text.
        return pl.DataFrame({str(name): _without_pyarrow(frame[name]) for name in frame})


def _without_pyarrow(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype != "O":
        if column.dtype.kind in "mM":
            return _times(column)
        return pl.Series(column.to_numpy(), nan_to_null=True)
    if str(getattr(column.dtype, "tz", "")) == "UTC":
        # As text it would end in +00:00, which says that the person's own clock is UTC.
        return _times(column.dt.tz_localize(None)).dt.replace_time_zone("UTC")
    values = column.astype(object).where(column.notna(), None).tolist()
    if column.dtype.kind in "iufb":
        return pl.Series(values)
    return pl.Series([_text(value) for value in values], dtype=pl.String)


def _times(column: Any) -> pl.Series:
    """Datetimes or durations. pandas may hold them in seconds, a unit that Polars lacks."""
    return pl.Series(column.dt.as_unit("us").to_numpy())


def _text(value: Any) -> str | None:
    if value is None or value != value:  # Only NaN and NaT differ from themselves.
        return None
    # As text, a datetime keeps its own offset; Polars would turn them all to UTC.
    return value.isoformat() if isinstance(value, date) else str(value)
