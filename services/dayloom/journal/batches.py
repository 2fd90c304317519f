"""Checks what a partner appends, and readies it for the store."""

import math
from dataclasses import replace
from datetime import date

from dayloom.errors import InputError
from dayloom.events.events import Events
from dayloom.events.timeline import clean
from dayloom.events.timeline.cleaning import CLOCK_SKEW, EARLIEST
from dayloom.events.wire import decode, milliseconds
from dayloom.journal.pieces import by_week, piece_of
from dayloom.journal.store import Batch, EncodedPiece, Report, now
from dayloom.limits import check_limit
from dayloom.v1 import events_pb2

MAX_REPORTS = 10_000
MAX_OUTCOME_LENGTH = 120
MAX_WEEKS = 600


def batch_of(
    message: events_pb2.Events, *, partner: str, person: bytes
) -> tuple[Batch, dict[str, int]]:
    """The batch, and a count of each fault that was repaired in it."""
    if message.HasField("person"):
        raise InputError("events.person must be unset in an append; give the id in person_id")
    events, repairs = _in_order(decode(message))
    check_limit("events.self_reports", len(message.self_reports), most=MAX_REPORTS, unit="values")
    reports = [_report(each, index) for index, each in enumerate(message.self_reports)]
    weeks = list(by_week(piece_of(events))) if len(events) else []
    check_limit("events", len(weeks), most=MAX_WEEKS, unit="weeks", advice="send fewer at once")
    pieces = [EncodedPiece.of(week) for week in weeks]
    return Batch(partner=partner, person=person, pieces=pieces, reports=reports), repairs


def _in_order(events: Events) -> tuple[Events, dict[str, int]]:
    """Repeats stay in a batch that is in order: whether one is real can depend on the next."""
    time = events.time
    if not len(time):
        return events, {}
    is_possible = time[0] >= EARLIEST and time[-1] <= now() + CLOCK_SKEW
    if is_possible and not (time[1:] < time[:-1]).any():
        return events, {}
    cleaned, repairs = clean(replace(events, as_of=None, cursor=None))
    if not len(cleaned):
        raise InputError(
            "events.times_unix_ms are all before 1971 or in the future; check the clock"
        )
    return cleaned, repairs


def _report(sent: events_pb2.SelfReport, index: int) -> Report:
    field = f"events.self_reports[{index}]"
    try:
        day = date.fromisoformat(sent.date)
    except ValueError:
        raise InputError(f"{field}.date must be a date written as YYYY-MM-DD") from None
    if not sent.HasField("value") or not math.isfinite(sent.value):
        raise InputError(f"{field}.value must be a number")
    check_limit(f"{field}.outcome", len(sent.outcome), most=MAX_OUTCOME_LENGTH, unit="characters")
    if not sent.outcome or not sent.outcome.isprintable():
        raise InputError(f"{field}.outcome must name what was rated")
    return Report(
        date=day.isoformat(),
        outcome=sent.outcome,
        time=milliseconds(sent.time, f"{field}.time"),
        value=sent.value,
    )
