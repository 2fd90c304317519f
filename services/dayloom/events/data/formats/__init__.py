"""One module for each log format, found through the `dayloom.readers` entry point."""

import inspect
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Protocol

import polars as pl

from dayloom.errors import InputError, LimitError
from dayloom.events.data.formats.not_logs import is_result, what_it_is
from dayloom.events.data.options import IGNORE, ReadOptions
from dayloom.tables import Table

_LOG_SUFFIXES = {".gz", ".csv", ".jsonl", ".parquet", ".xlsx"}


class Reader(Protocol):
    """A module, or any object, with these two functions."""

    def recognises(self, table: Table) -> bool:
        """Whether the header or first lines are of this format."""

    def read(self, table: Table) -> Iterator[pl.DataFrame]:
        """Frames with `row` and the columns of Dayloom's own table. Cells may be unparsed text.

        If it has a second parameter named `options`, it is given the reading options.
        """


def read_frames(reader: Reader, table: Table, options: ReadOptions) -> Iterator[pl.DataFrame]:
    """What the reader makes of the table under these options."""
    if "options" in inspect.signature(reader.read).parameters:
        frames = reader.read(table, options=options)  # type: ignore[call-arg]
    else:
        frames = reader.read(table)
    if device_rows := options.get("device_rows"):
        return (_with_device_rows(frame, device_rows) for frame in frames)
    return frames


def _with_device_rows(frame: pl.DataFrame, device_rows: Mapping[str, str]) -> pl.DataFrame:
    """The frame with the user's event on each row that opens a name which is no app."""
    if "app" not in frame:
        return frame
    events = {name.strip().lower(): event for name, event in device_rows.items()}
    name = pl.col("app").cast(pl.String).str.strip_chars().str.to_lowercase()
    named = name.replace_strict(events, default=None, return_dtype=pl.String)
    written = pl.col("event").cast(pl.String) if "event" in frame else pl.lit(None, pl.String)
    is_open = written.fill_null("").is_in(["", "app_open"])
    event = pl.when(is_open & named.is_not_null()).then(named).otherwise(written)
    return frame.with_columns(event=event).filter(pl.col("event").ne_missing(IGNORE))


@cache
def _installed() -> dict[str, EntryPoint]:
    # Dayloom's own table needs only `time` and `app`, which other formats have too: try it last.
    points = sorted(
        entry_points(group="dayloom.readers"), key=lambda p: (p.name == "dayloom", p.name)
    )
    return {point.name: point for point in points}


def name_of(reader: Reader) -> str:
    """The name that `--reader` knows it by."""
    return next(name for name, point in _installed().items() if point.load() is reader)


def find(table: Table, name: str | None = None, *, must: bool = True) -> Reader | None:
    """The reader of this name, or else the one that recognises the table.

    A table in no known format is an error if it `must` be a log, and otherwise gives None.
    """
    installed = _installed()
    if name and name not in installed:
        raise InputError(f"there is no reader {name!r}; choose from {', '.join(sorted(installed))}")
    if name and must:
        return installed[name].load()
    candidates = [installed[name]] if name else list(installed.values())
    for point in candidates:
        reader: Reader = point.load()
        try:
            if reader.recognises(table):
                # A result has `time` and `app` too, and is often saved beside its log.
                if point.name == "dayloom" and is_result(table):
                    break
                return reader
        except (InputError, LimitError):
            # A damaged log must not be passed over as if it were some other kind of file.
            if must or _LOG_SUFFIXES.intersection(table.suffixes):
                raise
            return None
    if must and table.is_empty:
        raise InputError(f"{table} is empty")
    if must and (kind := what_it_is(table)):
        raise InputError(f"{table} {kind}")
    if must:
        missing = " or ".join(column for column in ("time", "app") if not table.has(column))
        raise InputError(
            f"{table} is not a log in a known format: its header has no {missing or 'time and app'}"
            f" column. Known formats: {', '.join(sorted(installed))}"
        )
    return None
