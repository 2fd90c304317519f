"""Turns the frames that readers yield into checked columns, and those into each person's events."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from dayloom.arrays import Bools, Ints
from dayloom.errors import InputError
from dayloom.events.clock import find_zone
from dayloom.events.data.localising import localise
from dayloom.events.events import SECOND, UNKNOWN_DURATION, Events, Kind, compact
from dayloom.tables import ROW, Table, plain_name, tidy
from dayloom.tables.cells import read_seconds
from dayloom.tables.dates import DateOrder
from dayloom.tables.times import TimeParser, why_unreadable
from dayloom.tables.written_times import INSTANT, UNREADABLE, Times

_TEXT = ("user", "event", "app", "screen", "category", "time_zone", "task")
_LONGEST = (2**31 - 1) // SECOND
_KINDS = {kind.name.lower().replace("_", ""): kind for kind in Kind} | {"": Kind.APP_OPEN}
_DEVICE_KINDS = [*range(Kind.SCREEN_ON, Kind.LOCK + 1), Kind.SHUTDOWN, Kind.STARTUP]
_NAMES_AN_APP = ~np.isin(np.arange(max(Kind) + 1), _DEVICE_KINDS)


class Names:
    """Numbers the distinct values of a text column across blocks. The empty name is 0."""

    def __init__(self) -> None:
        self.codes = {"": 0}

    def code(self, name: str) -> int:
        return self.codes.setdefault(tidy(name), len(self.codes))

    def encode(self, column: pl.Series) -> Ints:
        """From a categorical column. Only its distinct values are looked at in Python."""
        physical = column.to_physical().to_numpy().astype(np.intp)
        example = np.full(physical.max(initial=0) + 1, -1)
        example[physical] = np.arange(len(physical))
        present = np.flatnonzero(example >= 0)
        lookup = np.zeros(len(example), np.int32)
        lookup[present] = [self.code(name) for name in column.gather(example[present]).to_list()]
        return lookup.take(physical)

    def table(self) -> tuple[str, ...]:
        return tuple(self.codes)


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
            raise table.error(*doubt)
        return named

    def _add_block(self, table: Table, frame: pl.DataFrame, parser: TimeParser, user: str) -> None:
        text = frame.select(_as_text(frame, column) for column in _TEXT if column in frame)
        codes = {
            column: self._names[column].encode(text[column])
            if column in text
            else np.zeros(frame.height, np.int32)
            for column in _TEXT
        }
        if "user" not in text:
            codes["user"][:] = self._names["user"].code(user)

        def refuse(bad: Bools, cause: Callable[[int], str]) -> None:
            if not bad.any():
                return
            at = np.flatnonzero(bad)
            people, first = np.unique(codes["user"][at], return_index=True)
            for person, row in zip(people.tolist(), at[first].tolist(), strict=True):
                self._failed.setdefault(person, str(table.error(frame[ROW][row], cause(row))))

        times = parser.parse(frame["time"], frame[ROW])
        refuse(times.offset == UNREADABLE, lambda row: why_unreadable(frame["time"][row]))
        refuse(codes["user"] == 0, lambda _: "the user is empty")

        spelled = [plain_name(name).replace("_", "") for name in self._names["event"].codes]
        kind = np.array([_KINDS.get(name, 0) for name in spelled], np.uint8).take(codes["event"])
        allowed = ", ".join(kind.name.lower() for kind in Kind)
        refuse(kind == 0, lambda row: f"event {frame['event'][row]!r:.40} is not one of {allowed}")
        foreground = kind <= Kind.APP_CLOSE.value
        refuse(foreground & (codes["app"] == 0), lambda _: "the app is empty")
        codes["app"] *= _NAMES_AN_APP.take(kind)
        codes["screen"] *= foreground

        zones = np.array(
            [not name or bool(find_zone(name)) for name in self._names["time_zone"].codes]
        )
        if not zones.all():
            cause = "time zone {!r:.40} is unknown; use an IANA name such as Europe/London"
            refuse(~zones[codes["time_zone"]], lambda row: cause.format(frame["time_zone"][row]))
        if not self._default_zone and not self.has_times_without_zone:
            unplaced = (times.offset == INSTANT) & (codes["time_zone"] == 0) & (times.stamp > 0)
            self.has_times_without_zone = bool(unplaced.any())

        duration = np.full(frame.height, UNKNOWN_DURATION, np.int32)
        if "duration" in frame:
            seconds, unreadable = read_seconds(frame["duration"])
            unreadable = unreadable | (seconds < 0) | (seconds > _LONGEST)
            cause = f"duration {{!r:.40}} is not a number of seconds from 0 to {_LONGEST:,}"
            refuse(unreadable, lambda row: cause.format(frame["duration"][row]))
            given = (kind == Kind.APP_OPEN.value) & ~unreadable & ~np.isnan(seconds)
            duration[given] = np.round(seconds[given] * SECOND)
        if "category" in text:
            pairs = text["app", "category"].unique(maintain_order=True).rows()
            self._categories |= {tidy(app): tidy(name) for app, name in pairs if tidy(name)}

        columns = {"stamp": times.stamp, "offset": times.offset, "kind": kind, "duration": duration}
        for name in ("user", "app", "screen", "time_zone", "task"):
            columns[name] = codes[name].astype(np.min_scalar_type(len(self._names[name].codes)))
        for name, values in columns.items():
            self._blocks[name].append(values)

    @property
    def failures(self) -> dict[str, str]:
        users = self._names["user"].table()
        return {users[person] or "(no name)": cause for person, cause in self._failed.items()}

    def people(self) -> Iterator[Events]:
        """Everyone whose rows could all be read, by name."""
        if not self._blocks:
            return
        # Each list is dropped as it is joined.
        columns = {name: np.concatenate(self._blocks.pop(name)) for name in list(self._blocks)}
        labelled = len(self._names["task"].codes) > 1
        users, apps, screens, zones = (
            self._names[name].table() for name in ("user", "app", "screen", "time_zone")
        )
        zones = tuple(zone or self._default_zone for zone in zones)
        for person, at in sorted(rows_by_code(columns.pop("user")), key=lambda p: users[p[0]]):
            if person in self._failed:
                continue
            own = {name: column[at] for name, column in columns.items()}
            local = localise(Times(own["stamp"], own["offset"]), own["time_zone"], zones)
            app, own_apps = compact(own["app"], apps)
            screen, own_screens = compact(own["screen"], screens)
            yield Events(
                *(local.time, own["kind"], app, screen, own["duration"], own_apps, own_screens),
                categories={a: self._categories[a] for a in own_apps if a in self._categories},
                time_zone=local.time_zone,
                utc_offsets=local.utc_offsets,
                user=users[person],
                task=own["task"].astype(np.int32) if labelled else None,
            )


def _read_ahead(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Parses the next blocks on another core while this one is being checked."""
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, frames, None) for _ in range(2))
        while (frame := coming.popleft().result()) is not None:
            coming.append(reader.submit(next, frames, None))
            yield frame


def rows_by_code(codes: Ints) -> list[tuple[int, Ints | slice]]:
    """Each distinct code with its rows in order: a slice, which copies nothing, where possible."""
    if not len(codes):
        return []
    order = None
    starts = np.append(0, np.flatnonzero(codes[1:] != codes[:-1]) + 1)
    if len(starts) > int(codes.max()) + 1 or len(np.unique(codes[starts])) < len(starts):
        order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
        codes = codes[order]
        starts = np.append(0, np.flatnonzero(codes[1:] != codes[:-1]) + 1)
    spans = map(slice, starts.tolist(), [*starts[1:].tolist(), len(codes)])
    return [(int(codes[span.start]), span if order is None else order[span]) for span in spans]


def _as_text(frame: pl.DataFrame, column: str) -> pl.Expr:
    if frame[column].dtype.is_nested() or frame[column].dtype in (pl.Binary, pl.Object):
        raise InputError(f"column {column} must hold text")
    return pl.col(column).cast(pl.String).cast(pl.Categorical).fill_null("")
