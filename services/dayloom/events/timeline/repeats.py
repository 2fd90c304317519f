"""Finds rows that are copies of an earlier row, as overlapping exports leave them."""

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import Kind
from dayloom.events.timeline.columns import EventColumns
from dayloom.kernels import kernel

_SCRAMBLER = 0x61C8864680B583EB  # From the golden ratio, as in Fibonacci hashing.


@kernel
def find_originals(events: EventColumns) -> tuple[Bools, int]:
    """Which rows of a log in time order are not copies of an earlier row, and how many are."""
    time = events.time
    kind = events.kind
    keep = np.ones(len(time), np.bool_)
    seen = np.full(64, -1, np.int64)
    repeats = 0
    # A copy has its original's time and kind. Few instants hold a kind twice, so one pass with a
    # bit for each kind finds those that need a closer look.
    kinds_at_instant = 0
    row = 0
    while row < len(time):
        kinds_at_instant *= time[row] == time[max(row - 1, 0)]
        bit = 1 << np.int64(kind[row])
        if not kinds_at_instant & bit:
            kinds_at_instant |= bit
            row += 1
            continue
        first = stop = row
        while first > 0 and time[first - 1] == time[row]:
            first -= 1
        while stop < len(time) and time[stop] == time[row]:
            stop += 1
        while len(seen) < 2 * (stop - first):
            seen = np.full(4 * len(seen), -1, np.int64)
        copies = _drop_copies(events, keep, seen, first, stop)
        if copies:
            repeats += copies - _keep_real_returns(events, keep, first, stop)
        row = stop
    return keep, repeats


@kernel
def _drop_copies(events: EventColumns, keep: Bools, seen: Ints, first: int, stop: int) -> int:
    """Clear `keep` for the copies within one instant, and count them.

    `seen` is a hash set of rows, so that a huge instant takes linear time. Its size is a power
    of two. A slot that holds a row before `first` counts as free, so it never needs clearing.
    """
    mask = len(seen) - 1
    copies = 0
    for row in range(first, stop):
        slot = _hash(events, row) & mask
        while seen[slot] >= first and not _same_event(events, seen[slot], row):
            slot = (slot + 1) & mask
        if seen[slot] >= first:
            keep[row] = False
            copies += 1
        else:
            seen[slot] = row
    return copies


@kernel
def _hash(events: EventColumns, row: int) -> int:
    key = int(events.app[row]) * 1_000_003 + int(events.screen[row])
    key = (key * 31 + int(events.kind[row])) * 8191 + int(events.duration[row])
    return (key * _SCRAMBLER) >> 24


@kernel
def _same_screen(events: EventColumns, row: int, other: int) -> bool:
    return events.app[row] == events.app[other] and events.screen[row] == events.screen[other]


@kernel
def _same_event(events: EventColumns, row: int, other: int) -> bool:
    return (
        events.kind[row] == events.kind[other]
        and events.duration[row] == events.duration[other]
        and _same_screen(events, row, other)
    )


# Each pair enters a state and leaves it.
_ROUND_TRIPS = (
    (Kind.APP_OPEN.value, Kind.APP_CLOSE.value),
    (Kind.SCREEN_OFF.value, Kind.SCREEN_ON.value),
    (Kind.SCREEN_ON.value, Kind.SCREEN_OFF.value),
)


@kernel
def _keep_real_returns(events: EventColumns, keep: Bools, first: int, stop: int) -> int:
    """Keep the second open of "open, close, open" in one instant, if a close comes next.

    Logs stamped to the second hold such returns, and dropping one would lose a whole use. The
    screen's going on and off is treated alike. Returns how many rows were kept after all.
    """
    kind = events.kind
    restored = 0
    for enter, leave in _ROUND_TRIPS:
        last = stop - 1
        while last >= first and kind[last] != enter and kind[last] != leave:
            last -= 1
        if last < first or keep[last] or kind[last] != enter:
            continue

        following = stop
        while following < len(kind) and kind[following] != enter and kind[following] != leave:
            following += 1
        if following == len(kind) or kind[following] != leave:
            continue
        if not _same_screen(events, following, last):
            continue

        # It is a return only if the rows that are kept had left that screen.
        for row in range(last - 1, first - 1, -1):
            if keep[row] and _same_screen(events, row, last):
                if kind[row] == enter:
                    break
                if kind[row] == leave:
                    keep[last] = True
                    restored += 1
                    break
    return restored
