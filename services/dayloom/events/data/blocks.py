"""Checks the frames that a reader yields, and turns them into columns of numbers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import InputError
from dayloom.events.clock import find_zone
from dayloom.events.data.localising import elapsed
from dayloom.events.data.numbering import Names
from dayloom.events.events import HOUR, LAST_SOURCE, MINUTE, SECOND, UNKNOWN_DURATION, Kind
from dayloom.tables import ROW, plain_name
from dayloom.tables.cells import is_blank, read_numbers, read_seconds
from dayloom.tables.times import TimeParser, why_unreadable
from dayloom.tables.written_times import INSTANT, UNREADABLE, WALL_TIME, Times

TEXT = ("user", "event", "app", "screen", "category", "time_zone", "task", "device")
_LONGEST = (2**31 - 1) // SECOND  # A duration must fit an int32 of milliseconds.
_WIDEST_OFFSET = 18 * HOUR // SECOND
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


class BadRow(NamedTuple):
    row: int
    cause: str


class Block:
    """Some rows of a file. Call `finish` once the parser has settled the file's dates."""

    def __init__(
        self, frame: pl.DataFrame, *, names: dict[str, Names], parser: TimeParser, user: str
    ) -> None:
        self._names = names
        self._rows = frame[ROW]
        self.columns = self._encode(frame, user)
        self.bad = np.zeros(frame.height, np.bool_)
        self.first_bad: dict[int, BadRow] = {}  # By the code of its user.

        # A person is told of the first fault that these checks find, so their order matters.
        self._times = parser.parse(frame["time"], self._rows)
        unreadable = self._times.offset == UNREADABLE
        self._refuse(unreadable, lambda row: why_unreadable(frame["time"][row]))
        self._refuse(self.columns["user"] == 0, lambda _: "the user is empty")
        self.columns["kind"] = self._kinds(frame)
        self._check_apps()
        self._check_zones(frame)
        self.columns["duration"] = self._durations(frame)
        self._ends = self._parse_ends(frame["end"], parser) if "end" in frame else None
        self._utc_offsets = None
        if "utc_offset" in frame:
            self._utc_offsets = self._numbers(frame["utc_offset"], -_WIDEST_OFFSET, _WIDEST_OFFSET)
        if "source_number" in frame:
            sources = self._numbers(frame["source_number"], 0, LAST_SOURCE)
            self.columns["source"] = np.nan_to_num(sources).astype(np.uint8)

    def finish(self, default_zone: str) -> None:
        """Work out what needs whole times: offsets from UTC, and durations from ends."""
        if self._utc_offsets is not None:
            self._apply_utc_offsets(self._utc_offsets)
        if self._ends is not None:
            self._durations_from(self._ends, default_zone)
        self.columns["stamp"] = self._times.stamp
        self.columns["offset"] = self._times.offset

    def _encode(self, frame: pl.DataFrame, user: str) -> dict[str, Ints]:
        """The text columns as numbers. The user, event and app are there even if it lacks them."""
        text = frame.select(_as_text(frame, column) for column in TEXT if column in frame)
        users = self._names["user"]
        codes: dict[str, Ints] = {
            "user": users.narrowed(np.array([users.code(user)])).repeat(frame.height),
            "event": np.zeros(frame.height, np.uint8),
            "app": np.zeros(frame.height, np.uint8),
        }
        return codes | {column.name: self._names[column.name].encode(column) for column in text}

    def _refuse(self, bad: Bools, cause: Callable[[int], str]) -> None:
        """Mark these rows as bad. `cause` is given the index of each person's first."""
        if not bad.any():
            return
        self.bad |= bad
        bad_rows = np.flatnonzero(bad)
        people, first = np.unique(self.columns["user"][bad_rows], return_index=True)
        for person, row in zip(people.tolist(), bad_rows[first].tolist(), strict=True):
            self.first_bad.setdefault(person, BadRow(row=self._rows[row], cause=cause(row)))

    def _kinds(self, frame: pl.DataFrame) -> Ints:
        spellings = [plain_name(name).replace("_", "") for name in self._names["event"].codes]
        by_code = np.array([_KINDS.get(name, _NO_KIND) for name in spellings], np.uint8)
        kinds = by_code.take(self.columns.pop("event"))

        def cause(row: int) -> str:
            allowed = ", ".join(kind.name.lower() for kind in Kind)
            return f"event {frame['event'][row]!r:.40} is not one of {allowed}"

        self._refuse(kinds == _NO_KIND, cause)
        return kinds

    def _check_apps(self) -> None:
        """Opens and closes need an app. Names on events that cannot have them are cleared."""
        kind = self.columns["kind"]
        app = self.columns["app"]
        opens_or_closes = kind <= Kind.APP_CLOSE.value
        self._refuse(opens_or_closes & (app == 0), lambda _: "the app is empty")
        app *= ~_IS_DEVICE_KIND.take(kind)  # Several times faster than assigning through a mask.
        if "screen" in self.columns:
            self.columns["screen"] *= opens_or_closes

    def _check_zones(self, frame: pl.DataFrame) -> None:
        def cause(row: int) -> str:
            zone = frame["time_zone"][row]
            return f"time zone {zone!r:.40} is unknown; use an IANA name such as Europe/London"

        names = self._names["time_zone"].codes
        unknown = np.array([bool(name) and find_zone(name) is None for name in names])
        if unknown.any() and "time_zone" in self.columns:
            self._refuse(unknown[self.columns["time_zone"]], cause)

    def _durations(self, frame: pl.DataFrame) -> Ints:
        """In milliseconds. Only opens have one."""
        duration = np.full(frame.height, UNKNOWN_DURATION, np.int32)
        if "duration" not in frame:
            return duration
        cells = frame["duration"]

        def cause(row: int) -> str:
            return f"duration {cells[row]!r:.40} is not a number of seconds from 0 to {_LONGEST:,}"

        seconds, unreadable = read_seconds(cells)
        bad = unreadable | (seconds < 0) | (seconds > _LONGEST)
        self._refuse(bad, cause)
        given = (self.columns["kind"] == Kind.APP_OPEN.value) & ~bad & ~np.isnan(seconds)
        duration[given] = np.round(seconds[given] * SECOND)
        return duration

    def _numbers(self, cells: pl.Series, low: int, high: int) -> Floats:
        """NaN where a cell is blank or bad."""
        values, unreadable = read_numbers(cells)
        bad = unreadable | (values < low) | (values > high)
        allowed = f"a number from {low:,} to {high:,}"
        self._refuse(bad, lambda row: f"{cells.name} {cells[row]!r:.40} is not {allowed}")
        return np.where(bad, np.nan, values)

    def _needs_end(self) -> Bools:
        """A row that has both a duration and an end goes by its duration."""
        return (self.columns["kind"] == Kind.APP_OPEN.value) & (self.columns["duration"] < 0)

    def _parse_ends(self, cells: pl.Series, parser: TimeParser) -> Times:
        ends = parser.parse(cells, self._rows)
        unreadable = (ends.offset == UNREADABLE) & self._needs_end()
        if unreadable.any():
            unreadable &= ~is_blank(cells).to_numpy()
            self._refuse(unreadable, lambda row: f"end: {why_unreadable(cells[row])}")
        return ends

    def _apply_utc_offsets(self, seconds: Floats) -> None:
        """An offset that is written in the time itself comes first."""
        stamp, offset = self._times
        instant = offset == INSTANT
        rows = (instant | (offset == WALL_TIME)) & ~np.isnan(seconds)
        minutes = np.round(np.nan_to_num(seconds) * SECOND / MINUTE).astype(np.int64)
        self._times = Times(
            stamp=np.where(rows & instant, stamp + minutes * MINUTE, stamp),
            offset=np.where(rows, minutes, offset).astype(offset.dtype),
        )

    def _durations_from(self, ends: Times, default_zone: str) -> None:
        given = self._needs_end() & (ends.offset != UNREADABLE) & ~self.bad
        zones = [zone or default_zone for zone in self._names["time_zone"].codes]
        zone_codes = self.columns.get("time_zone", np.zeros(len(given), np.uint8))
        duration = np.zeros(len(given), np.int64)
        for code in np.unique(zone_codes[given]).tolist():
            rows = given & (zone_codes == code)
            duration[rows] = elapsed(
                start=Times(stamp=self._times.stamp[rows], offset=self._times.offset[rows]),
                end=Times(stamp=ends.stamp[rows], offset=ends.offset[rows]),
                zone=zones[code],
            )
        self._refuse(duration < 0, lambda _: "the end is before the time")
        too_long = duration > _LONGEST * SECOND
        self._refuse(too_long, lambda _: f"the end is over {_LONGEST:,} seconds after the time")
        given &= ~self.bad
        self.columns["duration"][given] = duration[given]


def _as_text(frame: pl.DataFrame, column: str) -> pl.Expr:
    if frame[column].dtype.is_nested() or frame[column].dtype in (pl.Binary, pl.Object):
        raise InputError(f"column {column} must hold text")
    return pl.col(column).cast(pl.String).cast(pl.Categorical).fill_null("")
