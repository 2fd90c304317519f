"""What was read from each file, and for each person, before any analysis is trusted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from dayloom.errors import InputError, LimitError
from dayloom.events.catalogue import describe
from dayloom.events.data import Data, formats
from dayloom.events.data.formats.not_logs import what_it_is
from dayloom.events.events import HOUR, MINUTE, SECOND, Events
from dayloom.events.frames import explain, local_times
from dayloom.events.timeline import Periods, Signal, Timeline, clean
from dayloom.report.doubts import doubts_about
from dayloom.tables import Table

ALL_FILES = "(all files)"
_SIGNALS = {
    "durations": Signal.DURATIONS,
    "screen": Signal.SCREEN,
    "unlocks": Signal.UNLOCKS,
    "notifications": Signal.NOTIFICATIONS,
    "keys": Signal.KEYS,
}
APP_OPENS = "apps"
CAN_SHOW = (APP_OPENS, *_SIGNALS)


@dataclass(frozen=True)
class Gap:
    start: str
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Reading:
    """One person's part of one file, or of all their files. What is not known is None or empty."""

    file: str
    format: str | None = None
    user: str | None = None
    devices: list[str] = field(default_factory=list)
    events: int | None = None
    first: str | None = None
    last: str | None = None
    time_zone: str | None = None
    days: int | None = None  # Those with an event.
    shows: dict[str, float] = field(default_factory=dict)  # For what share of the logged time.
    app_seconds: float | None = None
    screen_seconds: float | None = None
    gaps: list[Gap] = field(default_factory=list)  # Longest first.
    apps: int | None = None
    unknown_apps: list[str] = field(default_factory=list)  # Most used first.
    unknown_share: float | None = None  # Of the time in apps, or else of the opens.
    repairs: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    error: str | None = None  # Why analyses refuse it.


def check_log(data: Data) -> list[Reading]:
    """Each file read alone, and then each person who is in several of them."""
    readings = [reading for table in data.tables for reading in _check_file(data, table)]
    if not any(each.format or each.error for each in readings):
        given = ", ".join(map(str, data.paths))
        return [*readings, Reading(file=given, error="it holds no log in a known format")]
    files_by_user = Counter(each.user for each in readings if each.user is not None)
    in_several = {user for user, files in files_by_user.items() if files > 1}
    if in_several:
        read = {each.file for each in readings if each.user is not None}
        joined = data.with_tables(table for table in data.tables if str(table) in read)
        told = {note for each in readings for note in each.notes}
        for reading in _check_people(joined, Reading(file=ALL_FILES), only=in_several):
            readings.append(replace(reading, notes=[n for n in reading.notes if n not in told]))
    return readings


def _check_file(data: Data, table: Table) -> Iterator[Reading]:
    file = data.with_tables([table])
    try:
        reader = file.log_tables().get(table)
    except (InputError, LimitError) as error:
        yield Reading(file=str(table), error=str(error))
        return
    if reader is None:
        yield Reading(file=str(table), notes=[f"passed over: it {_what_else(table)}"])
    else:
        yield from _check_people(file, Reading(file=str(table), format=formats.name_of(reader)))


def _what_else(table: Table) -> str:
    try:
        return what_it_is(table) or "is not a log in a known format"
    except (InputError, LimitError):
        return "is not a table"


def _check_people(data: Data, file: Reading, only: set[str] | None = None) -> Iterator[Reading]:
    try:
        log = data.log
    except (InputError, LimitError) as error:
        causes = error.failures.items() if error.failures else [(None, str(error))]
        yield from (replace(file, user=user, error=cause) for user, cause in causes)
        return
    file = replace(file, notes=list(log.notes))
    if not log.people:
        yield replace(file, events=0, notes=[*file.notes, "it holds no events"])
    for user, events in log.people.items():
        if only is None or user in only:
            yield _check_person(events, replace(file, user=user))
    for user, cause in log.failures.items():
        if only is None or user in only:
            yield replace(file, user=user, error=cause)


def _check_person(events: Events, reading: Reading) -> Reading:
    try:
        timeline = Timeline(events)
    except (InputError, LimitError) as error:
        cleaned, repairs = clean(events)
        refusal = explain(str(error), events)
        return replace(_with_extent(reading, cleaned), repairs=repairs, error=refusal)
    reading = replace(_with_extent(reading, timeline.logged_events), repairs=timeline.repairs)
    if not reading.events:
        return reading
    uses = timeline.uses
    is_timed = timeline.timed and len(uses.app) > 0
    return replace(
        _with_apps(reading, timeline),
        days=len(timeline.observed_days),
        shows=_shows(timeline),
        app_seconds=int((uses.end - uses.start).sum()) / SECOND if is_timed else None,
        screen_seconds=_length(timeline.screen_on) / SECOND if timeline.has_screen_events else None,
        gaps=_gaps(timeline),
        doubts=doubts_about(timeline),
    )


def _with_extent(reading: Reading, events: Events) -> Reading:
    if not len(events):
        return replace(reading, events=0)
    first, last = local_times(events, [events.time[0], events.time[-1]])
    return replace(
        reading,
        devices=list(events.devices[1:]),
        events=len(events),
        first=first,
        last=last,
        time_zone=events.time_zone or _offsets(events),
    )


def _offsets(events: Events) -> str | None:
    spelled = []
    for offset in dict.fromkeys(offset for _, offset in events.utc_offsets):
        hours, rest = divmod(abs(offset), HOUR)
        spelled.append(f"UTC{'-' if offset < 0 else '+'}{hours:02}:{rest // MINUTE:02}")
    return ", ".join(spelled) or None


def _with_apps(reading: Reading, timeline: Timeline) -> Reading:
    uses = timeline.uses
    opens = np.bincount(uses.app, minlength=len(timeline.apps))
    time = np.bincount(uses.app, weights=uses.end - uses.start, minlength=len(opens))
    weight = time if time.any() else opens
    used = [app for app in np.argsort(-weight, kind="stable").tolist() if opens[app]]
    unknown = [
        app
        for app in used
        if describe(timeline.apps[app]).guessed
        and timeline.apps[app] not in timeline.events.categories
    ]
    return replace(
        reading,
        apps=len(used),
        unknown_apps=[timeline.apps[app] for app in unknown],
        unknown_share=float(weight[unknown].sum() / weight.sum()) if used else None,
    )


def _shows(timeline: Timeline) -> dict[str, float]:
    shares = {APP_OPENS: 1.0} if len(timeline.uses.app) else {}
    logged = _length(timeline.logged)
    for name, signal in _SIGNALS.items():
        shown = timeline.shows(signal)
        # Screen events would end uses, but there may be none to end.
        if len(shown.start) and (signal is not Signal.DURATIONS or APP_OPENS in shares):
            shares[name] = _length(shown) / logged if logged else 1.0
    return shares


def _gaps(timeline: Timeline) -> list[Gap]:
    logged = timeline.logged
    start, length = logged.end[:-1], logged.start[1:] - logged.end[:-1]
    order = [gap for gap in np.argsort(-length, kind="stable").tolist() if length[gap] > 0]
    if not order:
        return []
    starts = local_times(timeline.events, start[order])
    return [
        Gap(start=time, seconds=int(length[gap]) / SECOND)
        for time, gap in zip(starts, order, strict=True)
    ]


def _length(periods: Periods) -> int:
    return int((periods.end - periods.start).sum())
