"""From times as written to real times and the person's clock."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.clock import Clock
from dayloom.events.events import DAY, HOUR, MINUTE
from dayloom.tables.written_times import INSTANT, WALL_TIME, Times

# A time outside the years 1971 to 2098 is wrong, so its offset says nothing about the clock.
_EARLIEST = 365 * DAY
_LATEST = 129 * 365 * DAY


class Localised(NamedTuple):
    """Times in UTC, and the person's clock as a zone, as offsets, or neither if unknown."""

    time: Ints
    time_zone: str = ""
    utc_offsets: tuple[tuple[int, int], ...] = ()


def localise(times: Times, zone_codes: Ints, zones: tuple[str, ...]) -> Localised:
    """One person's rows in UTC. A row's own offset comes first, then its zone in `zones`."""
    if not len(times.stamp):
        return Localised(time=times.stamp)
    has_offset = times.offset > INSTANT
    offset = np.where(has_offset, times.offset, 0).astype(np.int32) * np.int32(MINUTE)
    time = times.stamp - offset

    # The usual case: one zone, which no written offset contradicts.
    zone = zones[zone_codes[0]]
    if zone and (zone_codes == zone_codes[0]).all():
        clock = _zone_clock(zone, times)
        _place_wall_times(time, times, rows=times.offset == WALL_TIME, clock=clock)
        if np.array_equal(clock.offset_at(time[has_offset]), offset[has_offset]):
            return Localised(time=time, time_zone=zone)

    # Otherwise the person's clock is pieced together from the offset of each row.
    known = has_offset.copy()
    for code in np.flatnonzero(np.bincount(zone_codes)):
        if zones[code]:
            clock = _zone_clock(zones[code], times)
            rows = (zone_codes == code) & ~has_offset
            _place_wall_times(time, times, rows=rows & (times.offset == WALL_TIME), clock=clock)
            offset[rows] = clock.offset_at(time[rows])
            known |= rows
    if not known.any():
        return Localised(time=time)

    # Rows that lost their offset keep the clock of the rows around them.
    steps = _steps(time, offset, known)
    unplaced = ~known & (times.offset == WALL_TIME)
    _place_wall_times(time, times, rows=unplaced, clock=Clock.of_offsets(steps))
    return Localised(time=time, utc_offsets=steps)


def elapsed(*, start: Times, end: Times, zone: str) -> Ints:
    """The milliseconds from each start to its end, across any change of the clocks."""
    clock = _zone_clock(zone, start) if zone else Clock.of_offsets(())
    began, _ = _readings(start, clock)
    if not zone:
        # An end with no offset of its own was read off the same clock as its start.
        borrows = (end.offset == WALL_TIME) & (start.offset > INSTANT)
        end = Times(stamp=end.stamp, offset=np.where(borrows, start.offset, end.offset))
    earlier, later = _readings(end, clock)
    return np.where(earlier >= began, earlier, later) - began


def _readings(times: Times, clock: Clock) -> tuple[Ints, Ints]:
    """The earlier and later real time of each. They differ for wall times in a repeated hour."""
    offset = np.where(times.offset > INSTANT, times.offset, 0).astype(np.int64) * MINUTE
    stated = times.stamp - offset
    earlier, later = clock.readings(times.stamp)
    wall = times.offset == WALL_TIME
    return np.where(wall, earlier, stated), np.where(wall, later, stated)


def _zone_clock(zone: str, times: Times) -> Clock:
    return Clock.of_zone(zone, first=int(times.stamp.min()), last=int(times.stamp.max()))


def _place_wall_times(time: Ints, written: Times, *, rows: Bools, clock: Clock) -> None:
    """Set these rows of `time` to when the clock showed what was written."""
    if rows.any():
        time[rows] = _real_times(written.stamp[rows], clock)


def _steps(time: Ints, offset: Ints, known: Bools) -> tuple[tuple[int, int], ...]:
    """Each offset of the known rows, with the time from which it holds."""
    known = known & (time > _EARLIEST) & (time < _LATEST)
    if not known.all():
        time = time[known]
        offset = offset[known]
    if (time[1:] < time[:-1]).any():
        order = np.argsort(time, kind="stable")
        time = time[order]
        offset = offset[order]
    if not len(time):
        return ()
    changes = np.flatnonzero(np.append(True, offset[1:] != offset[:-1]))
    return tuple(zip(time[changes].tolist(), offset[changes].tolist(), strict=True))


def _real_times(wall: Ints, clock: Clock) -> Ints:
    """When the clocks go back an hour repeats; a step back in the file shows where."""
    earlier, later = clock.readings(wall)
    repeated = np.flatnonzero(later > earlier)
    new_night = np.flatnonzero(np.abs(np.diff(wall[repeated])) > 2 * HOUR) + 1
    for night in np.split(repeated, new_night):
        back = np.flatnonzero(np.diff(wall[night]) < 0)
        if len(back) == 1:
            second_pass = night[back[0] + 1 :]
            earlier[second_pass] = later[second_pass]
    return earlier
