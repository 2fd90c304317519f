"""What a command is given, and the log that it reads as."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.catalogue import describe
from dayloom.events.clock import clock_of, find_zone
from dayloom.events.data import formats
from dayloom.events.data.assembly import Assembler
from dayloom.events.data.localising import localise
from dayloom.events.events import Cursor, Events
from dayloom.tables.dates import DateOrder
from dayloom.tables.source import Source
from dayloom.tables.table import ROW, Column, Table
from dayloom.tables.times import TimeParser, why_unreadable
from dayloom.tables.written_times import UNREADABLE, WALL_TIME, Times

DEFAULT_USER = "me"


class ReadOptions(TypedDict, total=False):
    """How to read a log. Each has a command-line option of the same name."""

    time_zone: str | None  # For rows with neither an offset nor a zone of their own.
    date_order: DateOrder | None
    reader: str | None  # The format's name, where it should not be recognised from the header.
    user_from: Literal["file", "folder"] | None  # For files that have no user column.
    catalogue: str | Path | Mapping[str, str] | None  # Categories by app.
    exclude: Sequence[str] | None  # Apps that do not count as usage.
    day_start_hour: int | None
    as_of: datetime | str | None  # What time it is now, for a log that is still going on.
    cursor: Cursor | None  # From the last answer, when uploading in pieces.


@dataclass
class Log:
    """Everyone's events by name, and why anyone's could not be read."""

    people: dict[str, Events]
    failures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Events]:
        return iter(self.people.values())

    def __len__(self) -> int:
        return len(self.people)


class Data:
    """Files, folders, a DataFrame, records, `Events` or a `Log`, and how to read them."""

    def __init__(self, given: Any, **options: Unpack[ReadOptions]) -> None:
        if unknown := options.keys() - ReadOptions.__annotations__.keys():
            raise InputError(f"there is no option {', '.join(sorted(unknown))}")
        zone = options.get("time_zone")
        if zone and find_zone(zone) is None:
            raise InputError(f"time zone {zone!r} is unknown; use a name such as Europe/London")
        if not 0 <= (options.get("day_start_hour") or 0) <= 23:
            raise InputError("the hour at which a day starts must be 0 to 23")
        self.options = options
        self._given: Any = [given] if isinstance(given, str | os.PathLike | Events) else given

    def _holds(self, kind: Any) -> bool:
        given = self._given
        return isinstance(given, list | tuple) and bool(given) and isinstance(given[0], kind)

    @cached_property
    def paths(self) -> list[Path]:
        """The files and folders as they were given; empty for data in memory."""
        paths = list(map(Path, self._given)) if self._holds(str | os.PathLike) else []
        if missing := [path for path in paths if not path.exists()]:
            raise InputError(f"{missing[0]} does not exist")
        if pipes := [path for path in paths if not path.is_file() and not path.is_dir()]:
            raise InputError(f"{pipes[0]} is not a file or folder; save the log first")
        return paths

    @cached_property
    def tables(self) -> list[Table]:
        """One for each file, those in folders included, or one for the data in memory."""
        if isinstance(self._given, Log) or self._holds(Events):
            return []
        if self._holds(Table):
            return list(self._given)
        if not self.paths:
            return [Table.of(self._given)]
        files = (
            file for path in self.paths for file in (_below(path) if path.is_dir() else [path])
        )
        return [Table(Source(file)) for file in dict.fromkeys(files)]

    def set_aside(self, *columns: Column) -> list[Table]:
        """The tables with these columns, such as labels. They then are no part of the log."""
        aside = [table for table in self.tables if _has(table, columns)]
        self.tables = [table for table in self.tables if table not in aside]
        return aside

    @cached_property
    def log(self) -> Log:
        """Everything as one log. Files in a folder that are not logs are passed over."""
        if isinstance(self._given, Log):
            log = self._given
        elif self._holds(Events):
            log = Log({events.user or DEFAULT_USER: events for events in self._given})
            if len(log) < len(self._given):
                raise InputError("each of several `Events` needs a `user` of its own")
        else:
            log = self._read_tables()
        if log.failures and not log.people:
            error = InputError(next(iter(log.failures.values())))
            error.failures = log.failures
            raise error
        return replace(log, people={name: self._settled(e) for name, e in log.people.items()})

    def times(self, table: Table, frame: pl.DataFrame, column: str, person: Events) -> Ints:
        """A column of a side table, such as reports, as UTC times on this person's clock."""
        stamp, marks = times = self.parse_times(table, frame, column)
        span = int(stamp.min(initial=2**62)), int(stamp.max(initial=0))
        clock = clock_of(person.time_zone, person.utc_offsets, min(span), span[1])
        absolute = localise(times, np.zeros(len(stamp), np.int32), ("",)).time
        return np.where(marks == WALL_TIME, clock.readings(stamp)[0], absolute)

    def parse_times(self, table: Table, frame: pl.DataFrame, column: str) -> Times:
        """A column of times or dates as written, in any spelling."""
        parser = TimeParser(self.options.get("date_order"))
        times = parser.parse(frame[column], frame[ROW])
        for at in np.flatnonzero(times.offset == UNREADABLE)[:1].tolist():
            raise table.error(frame[ROW][at], why_unreadable(frame[column][at]))
        if doubt := parser.finish():
            raise table.error(*doubt)
        return times

    def log_tables(self) -> dict[Table, formats.Reader]:
        """The tables that are logs. A file that was named outright must be one."""
        found = {}
        for table in self.tables:
            in_folder = self.paths and getattr(table.origin, "path", None) not in self.paths
            if reader := formats.find(table, self.options.get("reader"), must=not in_folder):
                found[table] = reader
        return found

    def _read_tables(self) -> Log:
        options = self.options
        assembler = Assembler(options.get("time_zone") or "", options.get("date_order"))
        notes: list[str] = []
        logs = self.log_tables()
        passed_over = [table for table in self.tables if table not in logs]
        unnamed: Counter[str] = Counter()
        for table, reader in logs.items():
            user = self.user_of(table)
            unnamed[user] += not assembler.add(table, reader.read(table), user)
            notes += table.notes
        if not logs:
            given = ", ".join(map(str, self.paths)) or "the data"
            raise InputError(f"{given} holds no log in a known format")
        if passed_over:
            more = f" and {len(passed_over) - 1} more" if len(passed_over) > 1 else ""
            notes.append(f"passed over, as not logs: {passed_over[0]}{more}")
        if unnamed[DEFAULT_USER] > 1:
            notes.append(
                f"{unnamed[DEFAULT_USER]} files name no user and were read as one person; "
                "if they are several people, pass --user-from file"
            )
        if assembler.has_times_without_zone:
            notes.append("the times are UTC, so days are UTC days; pass --time-zone for local days")
        people = {events.user: events for events in assembler.people()}
        if len({name.casefold() for name in people}) < len(people):
            notes.append("some users differ only in letter case, and were read as different people")
        return Log(people, assembler.failures, notes)

    def user_of(self, table: Table) -> str:
        """Whose a table is, if its rows do not say."""
        if not isinstance(table.origin, Source) or not self.options.get("user_from"):
            return DEFAULT_USER
        path = table.origin.path.resolve()
        by_folder = self.options.get("user_from") == "folder"
        return path.parent.name if by_folder else Path(path.name.removesuffix(".gz")).stem

    @cached_property
    def _categories(self) -> dict[str, str]:
        given = self.options.get("catalogue") or {}
        if not isinstance(given, Mapping):
            columns = [("app", "package", "package_name", "app_name"), ("category", "genre")]
            rows = Table(Source(Path(given))).read(columns).drop(ROW).cast(pl.String)
            given = dict(rows.drop_nulls().rows())
        exclude = self.options.get("exclude") or ()
        excluded = dict.fromkeys([exclude] if isinstance(exclude, str) else exclude, "excluded")
        return {app.casefold(): category for app, category in {**given, **excluded}.items()}

    def _settled(self, events: Events) -> Events:
        """The events with the options that are about the whole log."""
        options, categories = self.options, dict(events.categories)
        for app in events.apps[1:] if self._categories else ():
            for name in (describe(app).title, app):
                if name.casefold() in self._categories:
                    categories[app] = self._categories[name.casefold()]
        as_of = events.as_of
        if now := options.get("as_of"):
            table = Table.of([{"time": now}])
            try:
                as_of = int(self.times(table, table.read(["time"]), "time", events)[0])
            except InputError:
                raise InputError(f"as_of: {why_unreadable(now)}") from None
            events = events.upload(as_of, options.get("cursor"))
        hour = options.get("day_start_hour")
        return replace(
            events,
            categories=categories,
            day_start_hour=events.day_start_hour if hour is None else hour,
            as_of=as_of,
            cursor=options.get("cursor") or events.cursor,
        )


def _has(table: Table, columns: Sequence[Column]) -> bool:
    try:
        return table.has(*columns)
    except InputError:
        return False  # Reading the log will report it, if it is meant to be one.


def _below(folder: Path) -> list[Path]:
    def hidden(file: Path) -> bool:
        return any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)

    return sorted(file for file in folder.rglob("*") if file.is_file() and not hidden(file))


def read(data: Any, **options: Unpack[ReadOptions]) -> Log:
    """Read files, folders, a DataFrame or records as one log."""
    return Data(data, **options).log
