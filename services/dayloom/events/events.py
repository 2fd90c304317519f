"""One person's events, as columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Bools, Ints

SECOND = 1_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

UNKNOWN_DURATION = -1
LAST_SOURCE = 255


class Kind(IntEnum):
    """What happened. The numbers are those of `EventKind` in events.proto."""

    APP_OPEN = 1
    APP_CLOSE = 2
    SCREEN_ON = 3
    SCREEN_OFF = 4
    UNLOCK = 5
    LOCK = 6
    NOTIFICATION = 7
    KEY = 8
    BACKSPACE = 9
    CLICK = 10
    LONG_CLICK = 11
    SCROLL = 12
    FOCUS = 13
    SELECT = 14
    HOVER = 15
    SHUTDOWN = 16
    STARTUP = 17
    SAMPLE = 18


class Cursor(NamedTuple):
    """Where an incremental upload starts; see `Cursor` in events.proto."""

    resend_from: int = 0
    answer_from: int = 0
    signals: int = 0
    method: str = ""
    day_offset: int | None = None
    checksums: tuple[int, int] | None = None
    tracks: tuple[tuple[int, int], ...] = ()

    def signals_by_track(self) -> dict[int, int]:
        """The track of a log that names no device or source has the key 0."""
        return dict(self.tracks) or {0: self.signals}


@dataclass(frozen=True)
class Events:
    """Columns of equal length. Times and durations are milliseconds, and times are UTC.

    `apps[0]`, `screens[0]` and `devices[0]` are the empty name, and no table holds a name twice.
    """

    time: Ints  # int64
    kind: Ints  # uint8
    app: Ints  # int32, into `apps`
    screen: Ints  # int32, into `screens`
    duration: Ints  # int32
    apps: tuple[str, ...]
    screens: tuple[str, ...] = ("",)
    categories: Mapping[str, str] = field(default_factory=dict)  # Overrides the catalogue.
    time_zone: str = ""
    utc_offsets: tuple[tuple[int, int], ...] = ()  # (since, offset), in place of a zone.
    day_start_hour: int = 0
    as_of: int | None = None
    cursor: Cursor | None = None
    device: Ints | None = None  # int32, into `devices`. None where no row names its device.
    devices: tuple[str, ...] = ("",)
    source: Ints | None = None  # int32. Tells apart loggers of one device that record differently.
    journal_id: str = ""  # If set, there are no rows: a request names this person in their place.
    # These stay with the reader: a request's events carry none of them.
    day_start_is_chosen: bool = False  # Tells an hour of 0 that a user gave from the default.
    user: str = ""
    task: Ints | None = None  # Training labels; 0 where a row has none.

    def __len__(self) -> int:
        return len(self.time)

    def take(self, rows: Ints | Bools | slice) -> Self:
        """The same log with only these rows."""
        return replace(
            self,
            time=self.time[rows],
            kind=self.kind[rows],
            app=self.app[rows],
            screen=self.screen[rows],
            duration=self.duration[rows],
            device=None if self.device is None else self.device[rows],
            source=None if self.source is None else self.source[rows],
            task=None if self.task is None else self.task[rows],
        )

    def upload(self, as_of: int, cursor: Cursor | None = None) -> Self:
        """What a phone would send at `as_of`, given the cursor of its last answer."""
        wanted = (self.time <= as_of) & (self.time >= (cursor.resend_from if cursor else 0))
        return replace(self.take(wanted), as_of=as_of, cursor=cursor)


def runs_newest_first(time: Ints) -> bool:
    """Whether nearly every change of time goes backward."""
    backward = np.count_nonzero(time[1:] < time[:-1])
    return bool(backward > 4 * np.count_nonzero(time[1:] > time[:-1]))


def compact(codes: Ints, names: tuple[str, ...]) -> tuple[Ints, tuple[str, ...]]:
    """The same column over a sorted table of only the names that it uses, and the empty name."""
    used = np.zeros(len(names), np.bool_)
    codes = codes.astype(np.intp)  # Once here, or NumPy does it for each use as an index.
    used[codes] = True
    rows = np.flatnonzero(used).tolist()
    table = sorted({"", *(names[row] for row in rows)})
    position = {name: index for index, name in enumerate(table)}
    recode = np.zeros(len(names), np.int32)
    recode[rows] = [position[names[row]] for row in rows]
    return recode.take(codes), tuple(table)
