"""Turns the frames that readers yield into checked columns, and those into each person's events."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Bools, Ints
from dayloom.errors import InputError
from dayloom.events.clock import find_zone
from dayloom.events.data.localising import localise
from dayloom.events.data.numbering import Names, rows_by_code
from dayloom.events.events import SECOND, UNKNOWN_DURATION, Events, Kind, compact
from dayloom.tables import ROW, Table, plain_name, tidy
from dayloom.tables.cells import read_seconds
from dayloom.tables.dates import DateOrder
from dayloom.tables.times import TimeParser, why_unreadable
from dayloom.tables.written_times import INSTANT, UNREADABLE, Times

_TEXT = ("user", "event", "app", "screen", "category", "time_zone", "task")
_LONGEST = (2**31 - 1) // SECOND  # A duration must fit an int32 of milliseconds.
_KINDS = {kind.name.lower().replace("_", ""): kind for kind in Kind}
_KINDS[""] = Kind.APP_OPEN  # A row that names no event is an open.
_NO_KIND = 0
_DEVICE_KINDS = [
    Kind.SCREEN_ON,
    Kind.SCREEN_OFF,
    Kind.UNLOCK,
    Kind.LOCK,
    Kind.SHUTDOWN,
    Kind.STARTUP,
]
_IS_DEVICE_KIND = np.isin(np.arange(max(Kind) + 1), _DEVICE_KINDS)


class _Block(NamedTuple):
    """Some rows of a file."""

    table: Table
    frame: pl.DataFrame
    codes: dict[str, Ints]  # Each of the text columns, as numbered by its `Names`.


class Assembler:
    """Collects the rows of several files. A bad row fails its own person, and no one else."""

    def __init__(self, time_zone: str, date_order: DateOrder | None) -> None:
        self._default_zone = time_zone
        self._date_order = date_order
        self._names = {column: Names() for column in _TEXT}
        self._blocks: dict[str, list[Ints]] = defaultdict(list)
        self._failed: dict[int, str] = {}
        self._categories: dict[str, str] = {}
        self.has_times_without_zone = False

    def add(self, table: Table, frames: Iterable[pl.DataFrame], user: str) -> bool:
        """Take one file's frames. Returns whether its rows named their person."""
        parser = TimeParser(self._date_order)
        named = False
        for frame in _read_ahead(iter(frames)):
            named |= "user" in frame
            self._add_block(table, frame, parser, user)
        if doubt := parser.finish():
            raise table.error(doubt.row, doubt.cause)
        return named

    def _add_block(self, table: Table, frame: pl.DataFrame, parser: TimeParser, user: str) -> None:
        text = frame.select(_as_text(frame, column) for column in _TEXT if column in frame)
        block = _Block(table=table, frame=frame, codes=self._encode(text, frame.height, user))

        # A person is told of the first fault that these checks find, so their order matters.
        times = parser.parse(frame["time"], frame[ROW])
        unreadable = times.offset == UNREADABLE
        self._refuse(block, unreadable, lambda row: why_unreadable(frame["time"][row]))
        self._refuse(block, block.codes["user"] == 0, lambda _: "the user is empty")
        kind = self._kinds(block)
        self._check_apps(block, kind)
        self._check_zones(block, times)
        duration = self._durations(block, kind)

        if "category" in text:
            for app, category in text["app", "category"].unique(maintain_order=True).rows():
                if tidy(category):
                    self._categories[tidy(app)] = tidy(category)
        self._blocks["stamp"].append(times.stamp)
        self._blocks["offset"].append(times.offset)
        self._blocks["kind"].append(kind)
        self._blocks["duration"].append(duration)
        for column in ("user", "app", "screen", "time_zone", "task"):
            self._blocks[column].append(self._names[column].narrowed(block.codes[column]))

    def _encode(self, text: pl.DataFrame, rows: int, user: str) -> dict[str, Ints]:
        """Every text column as numbers. One that the file lacks is empty, except for the user."""
        codes: dict[str, Ints] = {}
        for column, names in self._names.items():
            if column in text:
                codes[column] = names.encode(text[column])
            elif column == "user":
                codes[column] = np.full(rows, names.code(user), np.int32)
            else:
                codes[column] = np.zeros(rows, np.int32)
        return codes

    def _refuse(self, block: _Block, bad: Bools, cause: Callable[[int], str]) -> None:
        """Fail each person who has a bad row. `cause` is given the index of their first."""
        if not bad.any():
            return
        bad_rows = np.flatnonzero(bad)
        people, first = np.unique(block.codes["user"][bad_rows], return_index=True)
        for person, row in zip(people.tolist(), bad_rows[first].tolist(), strict=True):
            error = block.table.error(block.frame[ROW][row], cause(row))
            self._failed.setdefault(person, str(error))

    def _kinds(self, block: _Block) -> Ints:
        spellings = [plain_name(name).replace("_", "") for name in self._names["event"].codes]
        by_code = np.array([_KINDS.get(name, _NO_KIND) for name in spellings], np.uint8)
        kinds = by_code.take(block.codes["event"])

        def cause(row: int) -> str:
            allowed = ", ".join(kind.name.lower() for kind in Kind)
            return f"event {block.frame['event'][row]!r:.40} is not one of {allowed}"

        self._refuse(block, kinds == _NO_KIND, cause)
        return kinds

    def _check_apps(self, block: _Block, kind: Ints) -> None:
        """Opens and closes need an app. Names on events that cannot have them are cleared."""
        opens_or_closes = kind <= Kind.APP_CLOSE.value
        app = block.codes["app"]
        self._refuse(block, opens_or_closes & (app == 0), lambda _: "the app is empty")
        app[_IS_DEVICE_KIND.take(kind)] = 0
        block.codes["screen"][~opens_or_closes] = 0

    def _check_zones(self, block: _Block, times: Times) -> None:
        def cause(row: int) -> str:
            zone = block.frame["time_zone"][row]
            return f"time zone {zone!r:.40} is unknown; use an IANA name such as Europe/London"

        codes = block.codes["time_zone"]
        names = self._names["time_zone"].codes
        unknown = np.array([bool(name) and find_zone(name) is None for name in names])
        if unknown.any():
            self._refuse(block, unknown[codes], cause)
        if not self._default_zone and not self.has_times_without_zone:
            unplaced = (times.offset == INSTANT) & (codes == 0) & (times.stamp > 0)
            self.has_times_without_zone = bool(unplaced.any())

    def _durations(self, block: _Block, kind: Ints) -> Ints:
        """In milliseconds. Only opens have one."""
        duration = np.full(len(kind), UNKNOWN_DURATION, np.int32)
        if "duration" not in block.frame:
            return duration
        cells = block.frame["duration"]

        def cause(row: int) -> str:
            return f"duration {cells[row]!r:.40} is not a number of seconds from 0 to {_LONGEST:,}"

        seconds, unreadable = read_seconds(cells)
        bad = unreadable | (seconds < 0) | (seconds > _LONGEST)
        self._refuse(block, bad, cause)
        given = (kind == Kind.APP_OPEN.value) & ~bad & ~np.isnan(seconds)
        duration[given] = np.round(seconds[given] * SECOND)
        return duration

    @property
    def failures(self) -> dict[str, str]:
        users = self._names["user"].table()
        return {users[person] or "(no name)": cause for person, cause in self._failed.items()}

    def people(self) -> Iterator[Events]:
        """Everyone whose rows could all be read, by name."""
        if not self._blocks:
            return
        # Each list is dropped as it is joined, so that the log is never held twice.
        columns = {name: np.concatenate(self._blocks.pop(name)) for name in list(self._blocks)}
        labelled = len(self._names["task"].codes) > 1
        users = self._names["user"].table()
        apps = self._names["app"].table()
        screens = self._names["screen"].table()
        zones = tuple(zone or self._default_zone for zone in self._names["time_zone"].table())
        rows_of = rows_by_code(columns.pop("user"))
        for person in sorted(rows_of, key=lambda code: users[code]):
            if person in self._failed:
                continue
            own = {name: column[rows_of[person]] for name, column in columns.items()}
            written = Times(stamp=own["stamp"], offset=own["offset"])
            local = localise(written, zone_codes=own["time_zone"], zones=zones)
            app, own_apps = compact(own["app"], apps)
            screen, own_screens = compact(own["screen"], screens)
            yield Events(
                time=local.time,
                kind=own["kind"],
                app=app,
                screen=screen,
                duration=own["duration"],
                apps=own_apps,
                screens=own_screens,
                categories=self._categories_of(own_apps),
                time_zone=local.time_zone,
                utc_offsets=local.utc_offsets,
                user=users[person],
                task=own["task"].astype(np.int32) if labelled else None,
            )

    def _categories_of(self, apps: Iterable[str]) -> dict[str, str]:
        return {app: self._categories[app] for app in apps if app in self._categories}


def _read_ahead(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Parses the next blocks on another core while this one is being checked."""
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, frames, None) for _ in range(2))
        while (frame := coming.popleft().result()) is not None:
            coming.append(reader.submit(next, frames, None))
            yield frame


def _as_text(frame: pl.DataFrame, column: str) -> pl.Expr:
    if frame[column].dtype.is_nested() or frame[column].dtype in (pl.Binary, pl.Object):
        raise InputError(f"column {column} must hold text")
    return pl.col(column).cast(pl.String).cast(pl.Categorical).fill_null("")
