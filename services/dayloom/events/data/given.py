"""What a command is given, and the log that it reads as."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, Unpack, cast

import polars as pl

from dayloom.errors import InputError
from dayloom.events.catalogue import describe
from dayloom.events.data import formats, reading
from dayloom.events.data.date_range import DateRange
from dayloom.events.data.files import files_in
from dayloom.events.data.log import DEFAULT_USER, Log
from dayloom.events.data.options import ROW_OPTIONS, ReadOptions, check_reading
from dayloom.events.data.side_tables import real_times
from dayloom.events.events import Events
from dayloom.tables import ROW, Column, Rows, Table
from dayloom.tables.times import why_unreadable


@dataclass(frozen=True)
class _Contents:
    """What a `Data` holds, whichever form it was given in."""

    paths: tuple[Path, ...] = ()
    tables: tuple[Table, ...] = ()
    read_already: Log | None = None
    elsewhere: frozenset[str] = frozenset()
    days_of_answer: ReadOptions | None = None  # Where they choose rows of an answer, not events.


@dataclass(frozen=True, eq=False)
class Data:
    """Files, folders, a DataFrame, records, `Events` or a `Log`, and how to read them.

    It never changes, so it can be used any number of times. Its log is read once.
    """

    _contents: _Contents
    _options: ReadOptions

    def __init__(self, given: Any, **options: Unpack[ReadOptions]) -> None:
        check_reading(options)
        if isinstance(given, Data):
            options = given._options | _without_none(options)
            given = given._contents
        # This is how a frozen dataclass sets its own fields.
        object.__setattr__(self, "_contents", _contents_of(given))
        object.__setattr__(self, "_options", options)

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files and folders as they were given; none for data in memory."""
        return self._contents.paths

    @property
    def tables(self) -> tuple[Table, ...]:
        """One for each file, those in folders included, or one for data in memory."""
        return self._contents.tables

    @property
    def options(self) -> ReadOptions:
        return cast(ReadOptions, MappingProxyType(self._options))

    @property
    def options_as_given(self) -> ReadOptions:
        """`options`, with the days that `over_all_days` set aside."""
        return self._options | (self._contents.days_of_answer or ReadOptions())

    def with_tables(self, tables: Iterable[Table]) -> "Data":
        """The same paths and options, over these tables."""
        return Data(replace(self._contents, tables=tuple(tables)), **self._options)

    def beside(self, other: "Data") -> "Data":
        """This data with the tables of another, such as its labels."""
        contents = replace(
            self._contents, paths=self.paths + other.paths, tables=self.tables + other.tables
        )
        return Data(contents, **self._options)

    def with_people_elsewhere(self, people: frozenset[str]) -> "Data":
        """The same data, as a part of a larger log that also holds these people."""
        return Data(replace(self._contents, elsewhere=people), **self._options)

    def split(self, *columns: Column) -> tuple[list[Table], "Data"]:
        """The tables that have these columns, such as labels, and the data without them."""
        found = [table for table in self.tables if table.looks_like(*columns)]
        if not found:
            return [], self
        return found, self.with_tables(table for table in self.tables if table not in found)

    def user_of(self, table: Table) -> str:
        """Whose a table is, if its rows do not say."""
        return reading.user_of(table, self._options)

    def log_tables(self) -> dict[Table, formats.Reader]:
        """The tables that are logs. A file that was named outright must be one."""
        found = {}
        for table in self.tables:
            in_folder = bool(self.paths) and table.path not in self.paths
            if reader := formats.find(table, self._options.get("reader"), must=not in_folder):
                found[table] = reader
        return found

    @cached_property
    def log(self) -> Log:
        """Everything as one log. Files in a folder that are not logs are passed over."""
        log = self._contents.read_already
        if log is None:
            log = self._read_tables()
        elif log.source is not None:
            log = log.source.read_again(self._options) or log
        people = {name: self._with_options(events) for name, events in log.people.items()}
        log = replace(log, people=people, source=None)
        days = DateRange.of(self._options)
        return days.cut(log) if days else log

    def over_all_days(self) -> "Data":
        """The same data, without `first_day` and `last_day`."""
        days = ReadOptions(
            first_day=self._options.get("first_day"), last_day=self._options.get("last_day")
        )
        contents = replace(self._contents, days_of_answer=days)
        return Data(contents, **(self._options | ReadOptions(first_day=None, last_day=None)))

    def on_days_asked(self, table: pl.DataFrame) -> pl.DataFrame:
        """The rows of an answer that lie on the days that `over_all_days` set aside, if it did."""
        days = DateRange.of(self.options_as_given) if self._contents.days_of_answer else None
        if days is None:
            return table
        return days.rows_within(table, day_start_hour=self._options.get("day_start_hour") or 0)

    def read_again(self, options: ReadOptions) -> Log | None:
        """The log under these options; None if they change nothing about how rows are read."""
        changed: Any = {
            name: value
            for name, value in _without_none(options).items()
            if name in ROW_OPTIONS and value != self._options.get(name)
        }
        if not changed:
            return None
        if self._contents.read_already is None:
            # Fresh tables, since the notes of the first reading may no longer hold.
            return Data(self.with_tables(map(_reopened, self.tables)), **changed).log
        return Data(self, **changed).log

    @cached_property
    def categories(self) -> dict[str, str]:
        """What the options `catalogue` and `exclude` say, by lower-case name."""
        given = self._options.get("catalogue") or {}
        if not isinstance(given, Mapping):
            columns = [("app", "package", "package_name", "app_name"), ("category", "genre")]
            rows = Table.open(Path(given)).read(columns).drop(ROW).cast(pl.String)
            given = dict(rows.drop_nulls().rows())
        exclude = self._options.get("exclude") or ()
        if isinstance(exclude, str):
            exclude = [exclude]
        excluded = dict.fromkeys(exclude, "excluded")
        return {app.casefold(): category for app, category in {**given, **excluded}.items()}

    def categories_of(self, apps: Iterable[str]) -> dict[str, str]:
        """The categories that the options give to these apps, by package or by title."""
        categories: dict[str, str] = {}
        if not self.categories:
            return categories
        for app in apps:
            for name in (describe(app).title, app):
                if name.casefold() in self.categories:
                    categories[app] = self.categories[name.casefold()]
        return categories

    def _read_tables(self) -> Log:
        readers = self.log_tables()
        if not readers:
            given = ", ".join(map(str, self.paths)) or "the data"
            raise InputError(f"{given} holds no log in a known format")
        passed_over = [table for table in self.tables if table not in readers]
        log = reading.read_tables(readers, passed_over, self._options)
        return replace(log, elsewhere=self._contents.elsewhere)

    def _with_options(self, events: Events) -> Events:
        """The events with the options that are about the whole log."""
        options = self._options
        zone = options.get("time_zone")
        if zone and not events.time_zone and not events.utc_offsets:
            events = replace(events, time_zone=zone)
        cursor = options.get("cursor")
        if as_of := options.get("as_of"):
            events = events.upload(self._time_of(as_of, events), cursor)
        hour = options.get("day_start_hour")
        return replace(
            events,
            categories={**events.categories, **self.categories_of(events.apps[1:])},
            day_start_hour=events.day_start_hour if hour is None else hour,
            day_start_is_chosen=events.day_start_is_chosen or hour is not None,
            cursor=cursor or events.cursor,
        )

    def _time_of(self, as_of: object, person: Events) -> int:
        table = Table.of([{"time": as_of}])
        try:
            rows = Rows(table, table.read(["time"]))
            written = rows.times("time", self._options.get("date_order"))
        except InputError:
            raise InputError(f"as_of: {why_unreadable(as_of)}") from None
        return int(real_times(written, person)[0])


def read(data: Any, **options: Unpack[ReadOptions]) -> Log:
    """Read files, folders, a DataFrame or records as one log."""
    given = Data(data, **options)
    # A copy of `given`, which does not hold the log that holds it.
    return replace(given.log, source=Data(given))


def _without_none(options: ReadOptions) -> ReadOptions:
    return cast(ReadOptions, {name: value for name, value in options.items() if value is not None})


def _contents_of(given: Any) -> _Contents:
    if isinstance(given, _Contents):
        return given
    if isinstance(given, Log):
        return _Contents(read_already=given)
    if isinstance(given, str | os.PathLike | Events):
        given = [given]
    if _is_list_of(given, Events):
        return _Contents(read_already=_log_of(given))
    if _is_list_of(given, Table):
        return _Contents(tables=tuple(given))
    if _is_list_of(given, str | os.PathLike):
        paths = tuple(Path(path) for path in given)
        return _Contents(paths=paths, tables=tuple(Table.open(file) for file in files_in(paths)))
    return _Contents(tables=(Table.of(given),))


def _reopened(table: Table) -> Table:
    return Table(table.origin)


def _is_list_of(given: Any, kind: Any) -> bool:
    return isinstance(given, list | tuple) and bool(given) and isinstance(given[0], kind)


def _log_of(people: list[Events]) -> Log:
    log = Log(people={events.user or DEFAULT_USER: events for events in people})
    if len(log) < len(people):
        raise InputError("each of several `Events` needs a `user` of its own")
    return log
