"""From times as written to real times and the person's clock."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.clock import Clock
from dayloom.events.events import DAY, HOUR, MINUTE
from dayloom.tables.written_times import INSTANT, WALL_TIME, Times

_PLAUSIBLE = (365 * DAY, 129 * 365 * DAY)


class Localised(NamedTuple):
    time: Ints
    time_zone: str
    utc_offsets: tuple[tuple[int, int], ...]


def localise(times: Times, zone: Ints, zones: tuple[str, ...]) -> Localised:
    """One person's rows in UTC. A row's own offset comes first, then its zone in `zones`."""
    stamp, marks = times
    if not len(stamp):
        return Localised(stamp, "", ())
    written = marks > INSTANT
    offset = np.where(written, marks, 0).astype(np.int32) * np.int32(MINUTE)
    time = stamp - offset
    known = written.copy()
    only_zone = zones[zone[0]] if (zone == zone[0]).all() else ""
    fits_zone = True
    for code in [zone[0]] if only_zone else np.flatnonzero(np.bincount(zone)):
        if not zones[code]:
            continue
        clock = Clock.of_zone(zones[code], int(stamp.min()), int(stamp.max()))
        here = zone == code
        wall = here & (marks == WALL_TIME)
        if wall.any():
            time[wall] = _real_times(stamp[wall], clock)
        if only_zone and not written.any():
            return Localised(time, only_zone, ())
        in_zone = clock.offset_at(time[here])
        fits_zone &= bool((in_zone == offset[here])[written[here]].all())
        offset[here] = np.where(written[here], offset[here], in_zone)
        known |= here
    if only_zone and fits_zone:
        return Localised(time, only_zone, ())
    if not known.any():
        return Localised(time, "", ())

    clock_steps = _steps(time, offset, known)
    bare = ~known & (marks == WALL_TIME)
    if bare.any():  # Rows that lost their offset keep the clock of the rows around them.
        time[bare] = _real_times(stamp[bare], Clock.of_offsets(clock_steps))
    return Localised(time, "", clock_steps)


def _steps(time: Ints, offset: Ints, known: Bools) -> tuple[tuple[int, int], ...]:
    known = known & (time > _PLAUSIBLE[0]) & (time < _PLAUSIBLE[1])
    if not known.all():
        time, offset = time[known], offset[known]
    if (time[1:] < time[:-1]).any():
        order = np.argsort(time, kind="stable")
        time, offset = time[order], offset[order]
    changes = np.flatnonzero(np.append(len(time) > 0, offset[1:] != offset[:-1]))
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
