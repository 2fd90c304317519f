"""JournalService, and the filling in of requests that name a person. Every method blocks."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from google.protobuf.message import Message

from dayloom.errors import DayloomError, InputError
from dayloom.events.events import DAY
from dayloom.events.wire import encode, encode_repairs, milliseconds, timestamp
from dayloom.journal.batches import batch_of
from dayloom.journal.identity import Digests
from dayloom.journal.pieces import clock_alone, events_of
from dayloom.journal.store import FOREVER, Batch, Store
from dayloom.plugin import Plugin
from dayloom.v1 import events_pb2
from dayloom.v1 import journal_pb2 as v1

# A person's pieces are merged once this many are loose. Reading them is what costs time, so
# someone who is asked about is merged sooner.
_MOST_LOOSE_AFTER_APPEND = 24
_MOST_LOOSE_AFTER_READ = 3
_PEOPLE_SETTLED_AT_ONCE = 32


class Prepared(NamedTuple):
    batch: Batch
    response: v1.AppendEventsResponse  # To send once the batch is durable.


class JournalService:
    def __init__(self, store: Store, digests: Digests) -> None:
        self._store = store
        self._digests = digests
        self._unsettled: set[bytes] = set()
        self._lock = threading.Lock()

    def prepare_append(self, partner: str, request: v1.AppendEventsRequest) -> Prepared:
        person = self._digests.of(partner, request.person_id)
        batch, repairs = batch_of(request.events, partner=partner, person=person)
        response = v1.AppendEventsResponse(
            events=sum(piece.rows for piece in batch.pieces), repairs=encode_repairs(repairs)
        )
        return Prepared(batch=batch, response=response)

    def append(self, prepared: Sequence[Prepared]) -> list[Message | DayloomError]:
        """Many callers' batches share one commit, which is most of an append's cost."""
        appended = self._store.append([each.batch for each in prepared])
        for person, loose in appended.loose_pieces.items():
            if loose > _MOST_LOOSE_AFTER_APPEND:
                self._settle_later(person)
        return [
            refusal or each.response
            for refusal, each in zip(appended.refusals, prepared, strict=True)
        ]

    def export_person(
        self, partner: str, request: v1.ExportPersonRequest
    ) -> v1.ExportPersonResponse:
        person = self._digests.of(partner, request.person.id)
        if request.clock_only and (clock := self._store.only_clock(person)) is not None:
            return v1.ExportPersonResponse(events=encode(clock_alone(clock)))
        since, until = _span(request.person)
        stored = self._store.read(person, since=since, until=until).events
        response = v1.ExportPersonResponse()
        if stored is not None:
            events = events_of(stored)
            if request.clock_only:
                events = replace(events.take(slice(0)), apps=("",), screens=("",), device=None)
            response.events.CopyFrom(encode(events))
        if not request.clock_only:
            self._add_reports(response.events, person)
        return response

    def erase_person(self, partner: str, request: v1.ErasePersonRequest) -> v1.ErasePersonResponse:
        self._store.erase(self._digests.of(partner, request.person_id))
        return v1.ErasePersonResponse()

    def fill(self, partner: str, request: Any, *, plugin: Plugin, method: str) -> bytes:
        """The request with the named person's events in place of their name."""
        asked: events_pb2.Events = request.events
        if asked.times_unix_ms or asked.apps:
            raise InputError("events must either name a person or hold events, not both")
        person = self._digests.of(partner, asked.person.id)
        since, until = _span(asked.person)
        if asked.HasField("as_of"):
            until = min(until, milliseconds(asked.as_of, "events.as_of"))
        if asked.HasField("cursor"):
            since = max(since, milliseconds(asked.cursor.resend_from, "events.cursor.resend_from"))
        history = FOREVER
        if not since and method in plugin.history_days:
            history = plugin.history_days[method] * DAY

        stored = self._store.read(person, since=since, until=until, history=history)
        if stored.loose_pieces > _MOST_LOOSE_AFTER_READ:
            self._settle_later(person)
        asked.ClearField("person")
        if stored.events is not None:
            events = events_of(stored.events)
            if events.time_zone or events.utc_offsets:  # Else the request's own clock applies.
                asked.ClearField("time_zone")
                asked.ClearField("utc_offsets")
            asked.MergeFrom(encode(events))
        if plugin.reads_self_reports:
            self._add_reports(asked, person)
        return request.SerializeToString()

    def _add_reports(self, events: events_pb2.Events, person: bytes) -> None:
        for report in self._store.read_reports(person):
            events.self_reports.add(
                date=report.date,
                outcome=report.outcome,
                value=report.value,
                time=timestamp(report.time) if report.time else None,
            )

    def _settle_later(self, person: bytes) -> None:
        with self._lock:
            self._unsettled.add(person)

    def settle_some(self) -> bool:
        """Merge a few people's loose pieces. Returns whether there were any."""
        with self._lock:
            count = min(len(self._unsettled), _PEOPLE_SETTLED_AT_ONCE)
            who = [self._unsettled.pop() for _ in range(count)]
        if who:
            self._store.settle(who)
        return bool(who)

    def expire_some(self) -> bool:
        return self._store.expire()


def _span(person: events_pb2.Person) -> tuple[int, int]:
    """The first and last millisecond wanted."""
    since = milliseconds(person.since, "person.since")
    until = FOREVER
    if person.HasField("until"):
        until = milliseconds(person.until, "person.until") - 1
    if until < since:
        raise InputError("person.until must be after person.since")
    return since, until
