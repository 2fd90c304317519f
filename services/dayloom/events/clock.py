"""Local time: a phone's offset from UTC as a step function of real time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.events import DAY, HOUR, SECOND

_ALWAYS = -(2**62)
_YEAR = 365 * DAY
_LAST_YEAR = 200  # Counted from 1970. Later times are dropped as wrong anyway.


@lru_cache(maxsize=1024)
def find_zone(name: str) -> ZoneInfo | None:
    """The IANA zone of this name, in any letter case."""
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        spelled = _zones_by_lower_case().get(name.lower())
        return ZoneInfo(spelled) if spelled else None


@lru_cache(maxsize=1)
def _zones_by_lower_case() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _year_of(time: int) -> int:
    return min(max(time // _YEAR, 0), _LAST_YEAR)


def _offset(zone: ZoneInfo, time: int) -> int:
    offset = datetime.fromtimestamp(time // SECOND, UTC).astimezone(zone).utcoffset()
    return (offset or timedelta()) // timedelta(milliseconds=1)


@lru_cache(maxsize=4096)
def _changes(zone: ZoneInfo, year: int) -> tuple[tuple[int, int], ...]:
    """The offset changes in a block of 365 days. zoneinfo does not list them, so bisect."""
    changes = []
    for day in range(year * _YEAR, (year + 1) * _YEAR, 5 * DAY):
        before = day
        after = day + 5 * DAY
        offset = _offset(zone, after)
        if offset != _offset(zone, before):
            while after - before > 1:
                middle = (before + after) // 2
                if _offset(zone, middle) == offset:
                    after = middle
                else:
                    before = middle
            changes.append((after, offset))
    return tuple(changes)


@dataclass(frozen=True)
class Clock:
    """`offset[i]` holds from `since[i]` on. Both are milliseconds."""

    since: Ints
    offset: Ints

    @classmethod
    def of_offsets(cls, steps: tuple[tuple[int, int], ...]) -> Self:
        since, offset = np.array(steps or ((0, 0),), np.int64).T.copy()
        since[0] = _ALWAYS
        return cls(since=since, offset=offset)

    @staticmethod
    def of_zone(name: str, first: int, last: int) -> "Clock":
        """A zone's clock, valid from a few days before `first` to a few days after `last`."""
        zone = find_zone(name)
        if zone is None:
            raise InputError("time_zone is unknown; use an IANA name such as Europe/London")
        return _zone_clock(zone, _year_of(first - 3 * DAY), _year_of(last + 3 * DAY))

    def offset_at(self, time: Ints) -> Ints:
        return self.offset[self.since.searchsorted(time, "right") - 1]

    def local(self, time: Ints) -> Ints:
        """What the phone's clock showed, as milliseconds since 1970."""
        if len(self.offset) == 1:
            return time + self.offset[0]
        return time + self.offset_at(time)

    def readings(self, local: Ints) -> tuple[Ints, Ints]:
        """The earlier and later real time of each wall time. They differ in a repeated hour."""
        before = self.offset[:-1]
        after = self.offset[1:]
        # For each change, the wall times from which it surely has, and may have, happened.
        surely_after = self.since[1:] + np.maximum(before, after)
        maybe_after = self.since[1:] + after
        return (
            local - self.offset[surely_after.searchsorted(local, "right")],
            local - self.offset[maybe_after.searchsorted(local, "right")],
        )

    def days(self, first: int, last: int, start_hour: int) -> tuple[Ints, Ints]:
        """When each local day from `first` to past `last` starts, and its days since 1970.

        Someone who flies west over midnight enters one date twice, so dates may repeat.
        """
        first -= 2 * DAY
        last += 2 * DAY
        dates = np.arange(first // DAY - 1, last // DAY + 2) * DAY + start_hour * HOUR
        changes = self.since[(self.since > first) & (self.since < last)]
        # A day can start at its usual hour, or when the clock jumps. Keep those where one does.
        starts = np.sort(np.concatenate([changes, *self.readings(dates)]))
        date = (self.local(starts) - start_hour * HOUR) // DAY
        new = np.append(True, date[1:] != date[:-1])
        return starts[new], date[new]


@lru_cache(maxsize=1024)
def _zone_clock(zone: ZoneInfo, first_year: int, last_year: int) -> Clock:
    changes = (step for year in range(first_year, last_year + 1) for step in _changes(zone, year))
    return Clock.of_offsets(((0, _offset(zone, first_year * _YEAR)), *changes))


def clock_of(time_zone: str, offsets: tuple[tuple[int, int], ...], first: int, last: int) -> Clock:
    """A person's clock: from their offsets, else their zone, else UTC."""
    if offsets:
        return Clock.of_offsets(offsets)
    if time_zone:
        return Clock.of_zone(time_zone, first, last)
    return _UTC


_UTC = Clock.of_offsets(())
