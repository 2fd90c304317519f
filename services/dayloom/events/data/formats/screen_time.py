"""Apple's Screen Time: `knowledgeC.db`, and the two CSV layouts that scripts make of its data."""

import sqlite3
from collections.abc import Iterator

import polars as pl

from dayloom.errors import InputError
from dayloom.tables import ROW, TIME, USER, Table
from dayloom.tables.databases import open_database, table_names

_SHARED = ("app", "start_time", "end_time")
_OPTIONAL = (USER, ("device", "device_id"), "tz", ("time_zone", "timezone"), "category", "task")
_APPLE_EPOCH = 978_307_200  # 2001-01-01, in seconds since 1970.
_OWN_DEVICE = "local"  # The device that holds the database gives itself no id.
# No column says what kind a device is, but only macOS has these apps.
_ONLY_ON_MACS = ("com.apple.finder", "com.apple.Safari", "com.apple.Terminal", "com.apple.mail")
_GROUPED = r"^(-?\d\d?)[.,](\d{3})$"  # An offset is whole seconds, so 3.600 is an hour.
# A Mac records the first stream. A database taken from an iPhone may have only the second.
_STREAMS = ("/app/usage", "/app/inFocus")
_SCHEMA = pl.Schema(
    {
        ROW: pl.Int64(),
        "app": pl.String(),
        "time": pl.Float64(),
        "duration": pl.Float64(),
        "utc_offset": pl.Int64(),
        "device": pl.String(),
    }
)
_QUERY = """
    SELECT ZOBJECT.rowid, CAST(ZVALUESTRING AS TEXT), ZSTARTDATE + :epoch, ZENDDATE - ZSTARTDATE,
        CAST(ZSECONDSFROMGMT AS INTEGER), COALESCE(CAST(ZSOURCE.ZDEVICEID AS TEXT), :own_device)
    FROM ZOBJECT LEFT JOIN ZSOURCE ON ZOBJECT.ZSOURCE = ZSOURCE.Z_PK
    WHERE ZSTREAMNAME = :stream
    ORDER BY ZSTARTDATE, ZOBJECT.rowid
"""


def recognises(table: Table) -> bool:
    if table.is_database:
        return {"ZOBJECT", "ZSOURCE"} <= table_names(table.source)
    # A table with these is Dayloom's own.
    return table.has(*_SHARED) and not table.has(*_SHARED, (*TIME, "event", "screen"))


def read(table: Table) -> Iterator[pl.DataFrame]:
    uses = _read_database(table) if table.is_database else pl.concat(_read_csv(table))
    yield _without_macs(table, uses) if "device" in uses else uses


def _without_macs(table: Table, uses: pl.DataFrame) -> pl.DataFrame:
    """A Mac's use is not phone use. A log of Macs alone is kept, since nothing else is meant."""
    is_on_a_mac = pl.col("app").cast(pl.String).is_in(_ONLY_ON_MACS).any().over("device")
    others = uses.filter(~is_on_a_mac)
    if others.height < uses.height:
        what = f"passed over {uses.height - others.height:,} uses on a Mac"
        table.note(f"{table}: {what if others.height else 'every use is on a Mac, not a phone'}")
    return others if others.height else uses


def _read_csv(table: Table) -> Iterator[pl.DataFrame]:
    # Only ScreenTime2CSV's `usage` is known to be in seconds.
    duration = "usage" if table.has(*_SHARED, "usage", "tz") else "duration_seconds"
    names = {"start_time": "time", "end_time": "end", "tz": "utc_offset", duration: "duration"}
    for frame in table.frames(_SHARED, (duration, *_OPTIONAL)):
        if "device" in frame:
            device = pl.col("device").cast(pl.String).replace("", None)
            frame = frame.with_columns(device.fill_null(_OWN_DEVICE))
        if "tz" in frame:
            frame = frame.with_columns(pl.col("tz").cast(pl.String).str.replace(_GROUPED, "$1$2"))
        yield frame.rename(names, strict=False)


def _read_database(table: Table) -> pl.DataFrame:
    with open_database(table.source) as database:
        for stream in _STREAMS:
            if rows := _rows_of(database, stream):
                return pl.DataFrame(rows, schema=_SCHEMA, orient="row")
    raise InputError(
        f"{table} holds no app usage. Turn on Screen Time and its Share Across Devices; "
        "newer versions of macOS keep an iPhone's usage outside this database"
    )


def _rows_of(database: sqlite3.Connection, stream: str) -> list[tuple[object, ...]]:
    values = {"epoch": _APPLE_EPOCH, "own_device": _OWN_DEVICE, "stream": stream}
    return database.execute(_QUERY, values).fetchall()
