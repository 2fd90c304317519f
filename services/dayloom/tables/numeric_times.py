"""Times that are numbers: since 1970, a spreadsheet's days, or a DataFrame's own datetimes."""

import numpy as np
import polars as pl

from dayloom.tables.written_times import INSTANT, MS_PER_MINUTE, UNREADABLE, WALL_TIME, Times

_SPREADSHEET_EPOCH = 25_569  # 1970-01-01 as a spreadsheet counts days.
_SECONDS_PER_DAY = 86_400
# Seconds, milli-, micro- and nanoseconds: the sizes that part them, and each in milliseconds.
_UNIT_BOUNDS = np.array([1e11, 1e14, 1e17])
_UNITS = np.array([1e3, 1, 1e-3, 1e-6])


def from_digits(column: pl.Series) -> Times:
    """Numbers written as text, which a spreadsheet may have grouped in thousands."""
    numbers = column.cast(pl.Int64, strict=False).cast(pl.Float64)
    # A column of clock times holds no number, and is spared the slow search for one.
    if numbers.null_count() and not column.str.contains(":", literal=True).all():
        text = column.str.strip_chars()
        grouped = text.str.contains(r"^\d{1,3}([,. '\x{a0}\x{202f}]\d{3}){3,}$")
        digits = text.str.replace_all(r"\D", "").zip_with(grouped, text.str.replace(",", "."))
        # A spreadsheet's 1.57115E+12 has lost the time, so it stays unreadable.
        rounded = text.str.contains(r"^\d([.,]\d{0,8})?[eE]")
        numbers = digits.set(rounded.fill_null(False), None).cast(pl.Float64, strict=False)
    return from_numbers(numbers)


def from_numbers(column: pl.Series) -> Times:
    """Epoch seconds, milli-, micro- or nanoseconds, told apart by size; or spreadsheet days."""
    value = column.fill_null(np.nan).to_numpy()
    is_packed_date = (value > 19_000_000) & (value < 22_000_000)  # Such as 20240131.
    readable = np.isfinite(value) & ~is_packed_date
    value = np.where(readable, value, 0).clip(-1e11, 9e18)  # So that it fits an int64.

    as_epoch = value * _UNITS[np.searchsorted(_UNIT_BOUNDS, value)]
    as_days = np.round((value - _SPREADSHEET_EPOCH) * _SECONDS_PER_DAY) * 1e3
    is_days = (value > 30_000) & (value < 80_000)  # The years 1982 to 2119.
    stamp = np.where(is_days, as_days, as_epoch)
    offset = np.where(readable, np.where(is_days, WALL_TIME, INSTANT), UNREADABLE)
    return Times(stamp=np.round(stamp).astype(np.int64), offset=offset.astype(np.int16))


def from_datetimes(column: pl.Series) -> Times:
    zone = column.dtype.time_zone if isinstance(column.dtype, pl.Datetime) else None
    wall = column.dt.replace_time_zone(None) if zone else column.cast(pl.Datetime("ms"))
    stamp = wall.dt.epoch("ms").fill_null(0).to_numpy(writable=True)
    offset = np.full(len(column), INSTANT if zone else WALL_TIME, np.int16)
    if zone not in (None, "UTC"):
        utc = column.dt.epoch("ms").fill_null(0).to_numpy()
        offset[:] = (stamp - utc) // MS_PER_MINUTE
    offset[column.is_null().to_numpy()] = UNREADABLE
    return Times(stamp=stamp, offset=offset)
