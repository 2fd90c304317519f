"""Tables that people keep beside a log, such as labels or self-reports: whose rows, and when."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.clock import clock_of
from dayloom.events.data.log import DEFAULT_USER, Log
from dayloom.events.events import DAY, HOUR, MINUTE, Events
from dayloom.tables import ROW, Rows
from dayloom.tables.written_times import INSTANT, WALL_TIME, Times

_STRANGERS_NAMED = 10


@dataclass(frozen=True)
class MatchedRows:
    people: Mapping[str, list[Rows]]  # For everyone in the log, their rows from each table.
    strangers: Mapping[str, list[Rows]]  # The rows of users whom the log does not have.
    notes: list[str]


def match_people(tables: Iterable[Rows], log: Log, *, what: str) -> MatchedRows:
    """Give each person of a log their rows. `what` names the rows in messages, as "reports"."""
    by_user: dict[str | None, list[Rows]] = {}
    notes: list[str] = []
    known = {*log.people, *log.failures, *log.elsewhere}
    for rows in tables:
        notes += rows.table.notes
        for user, own in rows.by_user().items():
            if user is None and len(known) > 1:
                cause = "the log holds several people, so each row needs its user"
                own.refuse(np.ones(len(own), np.bool_), cause)
            by_user.setdefault(user, []).append(own)

    unnamed = by_user.pop(None, [])
    if DEFAULT_USER in log.people and len(by_user) == 1 and len(log) + len(log.elsewhere) == 1:
        # A log that names nobody belongs to the one person whom the table names.
        by_user = {DEFAULT_USER: next(iter(by_user.values()))}
    people = {name: [*by_user.get(name, ()), *unnamed] for name in log.people}
    strangers = {
        user: rows for user, rows in by_user.items() if user is not None and user not in known
    }

    if strangers and len(strangers) == len(by_user) and not unnamed:
        raise InputError(
            f"the {what} are of nobody in the log: it has users such as "
            f"{next(iter(log.people), '')!r}, and they have users such as {min(strangers)!r}"
        )
    if strangers:
        notes.append(_describe_strangers(strangers, what))
    return MatchedRows(people=people, strangers=strangers, notes=notes)


def _describe_strangers(strangers: Mapping[str, list[Rows]], what: str) -> str:
    count = sum(len(rows) for own in strangers.values() for rows in own)
    names = ", ".join(repr(user) for user in list(strangers)[:_STRANGERS_NAMED])
    if len(strangers) > _STRANGERS_NAMED:
        names += " and others"
    first = next(iter(strangers.values()))[0]
    return (
        f"{count:,} {what} of {len(strangers)} people match no one in the log: {names}; "
        f"see {first.table}, row {first.frame[ROW][0]}"
    )


def real_times(times: Times, person: Events) -> Ints:
    """Written times in UTC. One with no offset is taken to be on this person's clock."""
    utc = _without_offsets(times)
    if not len(utc):
        return utc
    clock = clock_of(person.time_zone, person.utc_offsets, int(utc.min()), int(utc.max()))
    earlier_reading, _ = clock.readings(times.stamp)
    return np.where(times.offset == WALL_TIME, earlier_reading, utc)


def local_days(times: Times, person: Events, *, are_dates: bool) -> Ints:
    """The person's day of each written time, as days since 1970. A bare date is that day.

    With `are_dates`, so is any value that is not an instant in UTC, whatever time it shows.
    """
    local = times.stamp
    if len(local) and (person.time_zone or person.utc_offsets):
        utc = _without_offsets(times)
        clock = clock_of(person.time_zone, person.utc_offsets, int(utc.min()), int(utc.max()))
        local = np.where(times.offset == WALL_TIME, times.stamp, clock.local(utc))
    is_date = (times.offset == WALL_TIME) & (times.stamp % DAY == 0)
    if are_dates:
        is_date |= times.offset != INSTANT
    return np.where(is_date, times.stamp, local - person.day_start_hour * HOUR) // DAY


def _without_offsets(times: Times) -> Ints:
    minutes = np.where(times.offset > INSTANT, times.offset, 0).astype(np.int64)
    return times.stamp - minutes * MINUTE
