"""What is done to the journal's tables: append, read, erase, merge and expire.

Every writer first locks the rows of the people whom it changes, in sorted order. So several
gateways can share one database.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from dayloom.errors import DayloomError, LimitError, UnknownPersonError
from dayloom.events.events import DAY, SECOND
from dayloom.journal import encoding
from dayloom.journal.database import Database
from dayloom.journal.pieces import WEEK, Piece, merge
from dayloom.journal.schema import partners, people, pieces, reports
from dayloom.limits import check_limit

FOREVER = 2**53  # Later than any event, and longer than any history.

_UNKNOWN = "the journal has no such person; append their events first"
_PEOPLE_EXPIRED_AT_ONCE = 200

_last_in_span = (
    sa.select(sa.func.max(pieces.c.last))
    .where(pieces.c.person == sa.bindparam("who"), pieces.c.first <= sa.bindparam("until"))
    .scalar_subquery()
)
_READ_PIECES = (
    sa.select(pieces.c.data, pieces.c.settled)
    .where(
        pieces.c.person == sa.bindparam("who"),
        pieces.c.first <= sa.bindparam("until"),
        pieces.c.last >= sa.bindparam("since"),
        pieces.c.last >= _last_in_span - sa.bindparam("reach", type_=sa.BigInteger),
        pieces.c.stored_at >= sa.bindparam("expiry"),
    )
    .order_by(pieces.c.id)
)
_READ_CLOCKS = (
    sa.select(pieces.c.clock)
    .where(pieces.c.person == sa.bindparam("who"), pieces.c.stored_at >= sa.bindparam("expiry"))
    .distinct()
)
_LOCK_PEOPLE = (
    sa.select(people.c.person, people.c.rows, people.c.loose_pieces)
    .where(people.c.person.in_(sa.bindparam("who", expanding=True)))
    .order_by(people.c.person)
    .with_for_update()
)
_UPDATE_PERSON = people.update().where(people.c.person == sa.bindparam("who"))


@dataclass(frozen=True)
class Limits:
    retention_days: float
    people_per_partner: int
    rows_per_person: int


class EncodedPiece(NamedTuple):
    first: int
    last: int
    rows: int
    clock: str | None
    data: bytes

    @classmethod
    def of(cls, piece: Piece) -> "EncodedPiece":
        return cls(
            first=int(piece.time[0]),
            last=int(piece.time[-1]),
            rows=len(piece.time),
            clock=piece.only_clock,
            data=encoding.to_bytes(piece),
        )


class Report(NamedTuple):
    date: str
    outcome: str
    time: int
    value: float


class Batch(NamedTuple):
    partner: str
    person: bytes
    pieces: Sequence[EncodedPiece]
    reports: Sequence[Report]

    @property
    def rows(self) -> int:
        return sum(piece.rows for piece in self.pieces) + len(self.reports)


class Appended(NamedTuple):
    refusals: list[DayloomError | None]  # For each batch; None where it was stored.
    loose_pieces: dict[bytes, int]  # For each person.


class Stored(NamedTuple):
    events: Piece | None  # None where the span holds none.
    loose_pieces: int


@dataclass
class _Tally:
    """A person's row, while a transaction adds to it."""

    rows: int
    loose_pieces: int


def now() -> int:
    return int(time.time() * SECOND)


class Store:
    def __init__(self, database: Database, limits: Limits) -> None:
        self._database = database
        self._limits = limits

    @property
    def _expiry(self) -> int:
        """What was stored before this time is no longer read, and is deleted soon."""
        return now() - int(self._limits.retention_days * DAY)

    def append(self, batches: Sequence[Batch]) -> Appended:
        """Store many callers' batches in one transaction. A batch past a quota fails alone."""
        refusals: list[DayloomError | None] = []
        taken = []
        with self._database.writing() as connection:
            tallies = self._lock_or_create(connection, batches)
            for batch in batches:
                refusals.append(self._count(batch, tallies))
                if refusals[-1] is None:
                    taken.append(batch)
            if taken:
                self._insert(connection, taken, tallies)
        return Appended(refusals, {person: each.loose_pieces for person, each in tallies.items()})

    def _lock_or_create(
        self, connection: sa.Connection, batches: Sequence[Batch]
    ) -> dict[bytes, _Tally]:
        """Each batch's person, but for new ones of a partner that has no room."""
        partner_of = {batch.person: batch.partner for batch in batches}
        tallies = _lock(connection, list(partner_of))
        newcomers = defaultdict(list)
        for person in sorted(partner_of.keys() - tallies.keys()):
            newcomers[partner_of[person]].append(person)

        for partner in sorted(newcomers):
            room = self._limits.people_per_partner - self._add_people(connection, partner, 0)
            # Another gateway may have added some of them while this one waited for the partner.
            tallies |= _lock(connection, newcomers[partner])
            new = [person for person in newcomers[partner] if person not in tallies][: max(room, 0)]
            if new:
                blank = {"partner": partner, "rows": 0, "loose_pieces": 0, "stored_at": now()}
                connection.execute(people.insert(), [{"person": each, **blank} for each in new])
                self._add_people(connection, partner, len(new))
                tallies |= {person: _Tally(rows=0, loose_pieces=0) for person in new}
        return tallies

    def _add_people(self, connection: sa.Connection, partner: str, count: int) -> int:
        """Lock the partner's row, and return how many people it now has."""
        insert = self._database.insert(partners).values(partner=partner, people=count)
        add = insert.on_conflict_do_update(
            index_elements=["partner"], set_={"people": partners.c.people + count}
        )
        return connection.execute(add.returning(partners.c.people)).scalar_one()

    def _count(self, batch: Batch, tallies: dict[bytes, _Tally]) -> LimitError | None:
        """Add a batch to its person's tally, or say which quota it is past."""
        limits = self._limits
        tally = tallies.get(batch.person)
        if tally is None:
            return LimitError(
                f"this partner has the limit of {limits.people_per_partner:,} people in the "
                "journal; erase some, or ask the operator for a larger quota"
            )
        try:
            check_limit(
                "this person's journal",
                tally.rows + batch.rows,
                most=limits.rows_per_person,
                unit="events",
                advice="erase them, or ask the operator for a larger quota",
            )
        except LimitError as error:
            return error
        tally.rows += batch.rows
        tally.loose_pieces += len(batch.pieces)
        return None

    def _insert(
        self, connection: sa.Connection, batches: Sequence[Batch], tallies: dict[bytes, _Tally]
    ) -> None:
        stored_at = now()
        new_pieces = [
            {"person": batch.person, "settled": False, "stored_at": stored_at, **piece._asdict()}
            for batch in batches
            for piece in batch.pieces
        ]
        if new_pieces:
            connection.execute(pieces.insert(), new_pieces)

        # A report that is sent again replaces the earlier one.
        new_reports = {
            (batch.person, report.date, report.outcome, report.time): {
                "person": batch.person,
                "stored_at": stored_at,
                **report._asdict(),
            }
            for batch in batches
            for report in batch.reports
        }
        if new_reports:
            insert = self._database.insert(reports)
            replacing = insert.on_conflict_do_update(
                index_elements=list(reports.primary_key),
                set_={"value": insert.excluded.value, "stored_at": stored_at},
            )
            connection.execute(replacing, list(new_reports.values()))

        changed = {batch.person for batch in batches}
        connection.execute(
            _UPDATE_PERSON,
            [
                {"who": person, "stored_at": stored_at, **vars(tallies[person])}
                for person in changed
            ],
        )

    def read(
        self, person: bytes, *, since: int = 0, until: int = FOREVER, history: int = FOREVER
    ) -> Stored:
        """The events from `since` to `until`, but none over `history` before the last of them."""
        span = {"who": person, "since": since, "until": until, "expiry": self._expiry}
        # The query knows only where the last piece ends, which may be up to a week past `until`.
        span["reach"] = history if until == FOREVER else history + WEEK
        with self._database.reading() as connection:
            rows = connection.execute(_READ_PIECES, span).all()
            if not rows:
                known = (people.c.person == person, people.c.stored_at >= self._expiry)
                if connection.scalar(sa.select(people.c.rows).where(*known)) is None:
                    raise UnknownPersonError(_UNKNOWN)
                return Stored(events=None, loose_pieces=0)
        events = merge([encoding.from_bytes(data) for data, _ in rows]).between(since, until)
        if len(events.time):
            events = events.between(int(events.time[-1]) - history, until)
        return Stored(
            events=events if len(events.time) else None,
            loose_pieces=sum(not settled for _, settled in rows),
        )

    def only_clock(self, person: bytes) -> str | None:
        """The clock of all the person's events, if they have just one. It decodes no piece."""
        with self._database.reading() as connection:
            clocks = connection.scalars(_READ_CLOCKS, {"who": person, "expiry": self._expiry}).all()
        return clocks[0] if len(clocks) == 1 else None

    def read_reports(self, person: bytes) -> list[Report]:
        query = (
            sa.select(*(reports.c[name] for name in Report._fields))
            .where(reports.c.person == person, reports.c.stored_at >= self._expiry)
            .order_by(reports.c.date, reports.c.time, reports.c.outcome)
        )
        with self._database.reading() as connection:
            return [Report(*row) for row in connection.execute(query)]

    def erase(self, person: bytes) -> None:
        with self._database.writing() as connection:
            existed = bool(_lock(connection, [person]))
            self._delete_people(connection, [person])
        # Also for someone unknown: this may be the retry of an erasure that got this far.
        self._database.forget_deleted()
        if not existed:
            raise UnknownPersonError("the journal has no such person")

    def _delete_people(self, connection: sa.Connection, who: Sequence[bytes]) -> None:
        connection.execute(pieces.delete().where(pieces.c.person.in_(who)))
        connection.execute(reports.delete().where(reports.c.person.in_(who)))
        delete = people.delete().where(people.c.person.in_(who)).returning(people.c.partner)
        for partner, count in sorted(Counter(connection.scalars(delete).all()).items()):
            self._add_people(connection, partner, -count)

    def settle(self, who: Sequence[bytes]) -> None:
        """Merge each week's pieces into one, which is smaller and quicker to read."""
        with self._database.writing() as connection:
            locked = list(_lock(connection, who))
            loose = pieces.alias("loose")
            has_loose_piece = sa.exists().where(
                loose.c.person == pieces.c.person,
                ~loose.c.settled,
                loose.c.first // WEEK == pieces.c.first // WEEK,
            )
            query = sa.select(pieces).where(
                pieces.c.person.in_(locked), pieces.c.stored_at >= self._expiry, has_loose_piece
            )
            weeks = defaultdict(list)
            for row in connection.execute(query.order_by(pieces.c.id)):
                weeks[row.person, row.first // WEEK].append(row)
            if weeks:
                old_ids = [{"old": row.id} for rows in weeks.values() for row in rows]
                connection.execute(
                    pieces.delete().where(pieces.c.id == sa.bindparam("old")), old_ids
                )
                connection.execute(pieces.insert(), [_merged(rows) for rows in weeks.values()])
            _count_again(connection, locked)

    def expire(self) -> bool:
        """Delete some of what is past its retention. Returns whether there may be more."""
        expiry = self._expiry
        who: set[bytes] = set()
        with self._database.writing() as connection:
            for table in (people, pieces, reports):
                old = sa.select(table.c.person).where(table.c.stored_at < expiry)
                who.update(connection.scalars(old.limit(_PEOPLE_EXPIRED_AT_ONCE)))
            if not who:
                return False
            _lock(connection, list(who))
            for table in (pieces, reports):
                is_old = (table.c.person.in_(who), table.c.stored_at < expiry)
                connection.execute(table.delete().where(*is_old))
            gone = sa.select(people.c.person).where(
                people.c.person.in_(who), people.c.stored_at < expiry
            )
            self._delete_people(connection, connection.scalars(gone).all())
            _count_again(connection, list(who))
        self._database.forget_deleted()
        return True


def _lock(connection: sa.Connection, who: Sequence[bytes]) -> dict[bytes, _Tally]:
    rows = connection.execute(_LOCK_PEOPLE, {"who": who})
    return {person: _Tally(rows=count, loose_pieces=loose) for person, count, loose in rows}


def _merged(rows: Sequence[Any]) -> dict[str, Any]:
    piece = merge([encoding.from_bytes(row.data) for row in rows])
    return {
        "person": rows[0].person,
        "settled": True,
        "stored_at": max(row.stored_at for row in rows),
        **EncodedPiece.of(piece)._asdict(),
    }


def _count_again(connection: sa.Connection, who: Sequence[bytes]) -> None:
    own_pieces = pieces.c.person == people.c.person
    events = sa.select(sa.func.coalesce(sa.func.sum(pieces.c.rows), 0)).where(own_pieces)
    said = sa.select(sa.func.count()).where(reports.c.person == people.c.person)
    loose = sa.select(sa.func.count()).where(own_pieces, ~pieces.c.settled)
    connection.execute(
        people.update()
        .where(people.c.person.in_(who))
        .values(
            rows=events.scalar_subquery() + said.scalar_subquery(),
            loose_pieces=loose.scalar_subquery(),
        )
    )
