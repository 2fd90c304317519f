"""What real phones and loggers do to a log, applied to a simulated one."""

import zlib
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.events import HOUR, MINUTE, SECOND, Events, Kind

_SHARE = 0.05  # Of the sessions or screens that a fault could strike.
_GAP = 14 * HOUR
_CLOCK_STEP = 20 * MINUTE


def with_faults(events: Events, faults: Collection[str], seed: int = 0) -> Events:
    """The log with these of FAULTS. Their order does not matter."""
    if unknown := sorted(set(faults) - FAULTS.keys()):
        raise InputError(f"there is no fault {unknown[0]!r}; choose from {', '.join(FAULTS)}")
    for name, fault in FAULTS.items():
        if name in faults and len(events):
            events = fault(events, np.random.default_rng(zlib.crc32(f"{seed}/{name}".encode())))
    return events


def _some(rows: Ints, rng: Generator) -> Ints:
    return rows[rng.random(len(rows)) < _SHARE]


def _with_rows(events: Events, *, like: Ints, time: Ints, kind: Ints) -> Events:
    """The log with more rows, each with the app and screen of a row in `like`."""
    more = events.take(np.append(np.arange(len(events)), like))
    more.time[len(events) :] = time
    more.kind[len(events) :] = kind
    return more.take(np.argsort(more.time, kind="stable"))


def _long_screens(events: Events) -> tuple[Ints, Ints]:
    """The open and close of each screen that was shown for over half a minute."""
    rows = np.flatnonzero(events.kind <= Kind.APP_CLOSE)
    opens, closes = rows[:-1], rows[1:]
    long = (events.kind[opens] == Kind.APP_OPEN) & (events.kind[closes] == Kind.APP_CLOSE)
    long &= events.app[opens] == events.app[closes]
    long &= events.time[closes] - events.time[opens] > 30 * SECOND
    return opens[long], closes[long]


def _pop_ups(events: Events, rng: Generator) -> Events:
    """Another app opens for five seconds over one that is never paused."""
    opens, _ = _long_screens(events)
    covered = _some(opens, rng)
    pop_up = rng.permutation(opens)[: len(covered)]
    differs = events.app[pop_up] != events.app[covered]
    start = events.time[covered[differs]] + 10 * SECOND
    return _with_rows(
        events,
        like=np.tile(pop_up[differs], 2),
        time=np.append(start, start + 5 * SECOND),
        kind=np.repeat([Kind.APP_OPEN, Kind.APP_CLOSE], len(start)),
    )


def _screen_off_uses(events: Events, rng: Generator) -> Events:
    """The screen goes off in the middle of a use, as it does in a call."""
    opens, closes = _long_screens(events)
    calls = _some(np.arange(len(opens)), rng)
    off = events.time[opens[calls]] + 20 * SECOND
    on = events.time[closes[calls]] - 5 * SECOND
    return _with_rows(
        events,
        like=np.full(2 * len(calls), np.argmax(events.kind == Kind.SCREEN_ON)),
        time=np.append(off, on),
        kind=np.repeat([Kind.SCREEN_OFF, Kind.SCREEN_ON], len(calls)),
    )


def _missed_locks(events: Events, rng: Generator) -> Events:
    locks = _some(np.flatnonzero(events.kind == Kind.LOCK), rng)
    offs = locks[events.kind[locks - 1] == Kind.SCREEN_OFF] - 1
    return events.take(np.delete(np.arange(len(events)), np.append(offs, locks)))


def _logger_gap(events: Events, rng: Generator) -> Events:
    start = events.time[rng.integers(len(events) // 2 + 1)]
    return events.take((events.time <= start) | (events.time >= start + _GAP))


def _opens_only_start(events: Events, _: Generator) -> Events:
    """In the first third of the log, the logger records only opens."""
    return events.take((events.kind == Kind.APP_OPEN) | (np.arange(len(events)) > len(events) // 3))


def _second_device(events: Events, _: Generator) -> Events:
    """A tablet on which the same things are done ten minutes later."""
    rows = np.arange(len(events))
    both = replace(
        events.take(np.tile(rows, 2)),
        time=np.append(events.time, events.time + 10 * MINUTE),
        device=np.repeat(np.array([1, 2], np.int32), len(rows)),
        devices=("", "phone", "tablet"),
    )
    return both.take(np.argsort(both.time, kind="stable"))


def _whole_seconds(events: Events, _: Generator) -> Events:
    return replace(events, time=events.time // SECOND * SECOND)


def _clock_set_back(events: Events, rng: Generator) -> Events:
    """The clock is set back while an app is open."""
    _, closes = _long_screens(events)
    if not len(closes):
        return events
    after = np.arange(len(events)) >= rng.choice(closes)
    return replace(events, time=events.time - after * _CLOCK_STEP)


def _overlapping_pieces(events: Events, rng: Generator) -> Events:
    first, last = np.sort(rng.integers(len(events), size=2))
    return events.take(np.append(np.arange(last + 1), np.arange(first, len(events))))


def _newest_first(events: Events, _: Generator) -> Events:
    return events.take(np.arange(len(events))[::-1])


# In the order in which they are applied: those that leave the rows out of order come last.
FAULTS: dict[str, Callable[[Events, Generator], Events]] = {
    "pop-ups": _pop_ups,
    "screen-off-uses": _screen_off_uses,
    "missed-locks": _missed_locks,
    "logger-gap": _logger_gap,
    "opens-only-start": _opens_only_start,
    "second-device": _second_device,
    "whole-seconds": _whole_seconds,
    "clock-set-back": _clock_set_back,
    "overlapping-pieces": _overlapping_pieces,
    "newest-first": _newest_first,
}
