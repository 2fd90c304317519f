"""The journal's tables, without a server."""

import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st

from dayloom.errors import InputError, LimitError, NotReadyError, UnknownPersonError
from dayloom.events.events import DAY
from dayloom.events.frames import own_table
from dayloom.events.wire import encode
from dayloom.journal import encoding, schema, store
from dayloom.journal.batches import batch_of
from dayloom.journal.database import Database
from dayloom.journal.pieces import by_week, events_of, merge, piece_of
from dayloom.simulation.people import simulate
from support import events

[PERSON] = simulate(days=16, seed=3)
PERSON = replace(PERSON, user="", task=None)
ROOMY = store.Limits(retention_days=30, people_per_partner=100, rows_per_person=10**6)


def opened(url, limits=ROOMY):
    return store.Store(Database(url, secret_check=b"one"), limits)


def batch(log, person=b"ann", partner="acme", **fields):
    message = encode(log)
    message.MergeFrom(type(message)(**fields))
    return batch_of(message, partner=partner, person=person)[0]


def same(piece, log):
    return own_table(events_of(piece)).equals(own_table(replace(log, user="")))


def overlapping_batches(log, draw, count):
    """Together they hold every event. Some start earlier than they need to, and some come twice."""
    cuts = sorted(draw.sample(np.unique(log.time).tolist(), count))
    edges = [0, *log.time.searchsorted(cuts).tolist(), len(log)]
    spans = [
        (draw.choice([start, start, edges[max(index - 2, 0)]]), stop)
        for index, (start, stop) in enumerate(pairwise(edges))
        if start < stop
    ]
    spans += draw.sample(spans, len(spans) // 3)
    draw.shuffle(spans)
    return [log.take(slice(start, stop)) for start, stop in spans]


@settings(max_examples=60)
@given(st.randoms(use_true_random=False), st.integers(1, 12))
def test_any_batches_in_any_order_merge_into_the_whole_log(draw, count):
    # Times to the minute give many ties, and rows that are alike.
    log = replace(PERSON, time=PERSON.time // 60_000 * 60_000).take(slice(600))
    pieces = []
    for part in overlapping_batches(log, draw, count):
        pieces += [encoding.from_bytes(encoding.to_bytes(week)) for week in by_week(piece_of(part))]
        if draw.random() < 0.3:
            pieces = list(by_week(merge(pieces)))
    assert same(merge(pieces), log)


def test_an_instant_that_two_batches_share_keeps_its_order():
    log = events((0, "app_open", "a"), (9, "app_close", "a"), (9, "app_open", "b"), (12, "lock"))
    late, early = piece_of(log.take(slice(2, None))), piece_of(log.take(slice(2)))
    assert same(merge([late, early]), log)


def test_each_batch_keeps_its_own_time_zone():
    def sent(second, time_zone):
        return replace(events((second, "app_open", "a")), time_zone=time_zone, utc_offsets=())

    home, away, unknown = sent(0, "Europe/London"), sent(86_400, "Asia/Tokyo"), sent(90_000, "")
    merged = events_of(merge([piece_of(each) for each in (away, unknown, home)]))
    assert [time[-6:] for time in own_table(merged)["time"]] == ["+01:00", "+09:00", "+09:00"]


def test_the_migrations_give_todays_tables(url):
    with Database(url, secret_check=b"one").reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "dayloom_version"})
        assert compare_metadata(context, schema.metadata) == []


def test_another_secret_or_a_newer_database_is_refused(url):
    database = Database(url, secret_check=b"one")
    database.prepare()
    with pytest.raises(NotReadyError, match="another secret"):
        Database(url, secret_check=b"two").prepare()
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE dayloom_version SET version_num = '99'")
    with pytest.raises(NotReadyError, match="newer Dayloom"):
        Database(url, secret_check=b"one").prepare()


@pytest.mark.parametrize("wrong", ["mysql://me:hunter2@host/db", "sqlite://", "x://me:hunter2@:y"])
def test_a_wrong_url_is_refused_without_its_password(wrong):
    with pytest.raises(InputError, match="must be sqlite") as refusal:
        Database(wrong, secret_check=b"one")
    assert "hunter2" not in str(refusal.value)


def test_gateways_that_append_and_merge_at_once_store_the_whole_log(url):
    gateways = [opened(url) for _ in range(3)]

    def send(numbered):
        number, part = numbered
        gateway = gateways[number % len(gateways)]
        assert gateway.append([batch(part), batch(part, b"bob")]).refusals == [None, None]
        if number % 4 == 0:
            gateway.settle([b"bob", b"ann"])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, enumerate(overlapping_batches(PERSON, random.Random(1), 30))))
    assert same(gateways[0].read(b"ann").events, PERSON)
    gateways[0].settle([b"bob"])
    settled = gateways[1].read(b"bob")
    assert settled.loose_pieces == 0
    assert same(settled.events, PERSON)


def test_only_the_history_that_is_asked_for_is_read(url):
    journal = opened(url)
    journal.append([batch(PERSON)])
    last = int(PERSON.time[-1])
    assert same(
        journal.read(b"ann", history=3 * DAY).events, PERSON.take(PERSON.time >= last - 3 * DAY)
    )
    earlier = PERSON.take(PERSON.time <= last - 5 * DAY)
    recent = earlier.take(earlier.time >= earlier.time[-1] - 9 * DAY)
    assert same(journal.read(b"ann", until=last - 5 * DAY, history=9 * DAY).events, recent)
    assert journal.read(b"ann", since=last + 1).events is None


def test_a_quota_refuses_its_own_batch_and_erasing_frees_it(url):
    journal = opened(url, replace(ROOMY, people_per_partner=1, rows_per_person=10))
    few, many = PERSON.take(slice(5)), PERSON.take(slice(11))
    sent = [batch(few), batch(many), batch(few, b"bob"), batch(few, b"eve", "other")]
    first, too_many, one_more, stranger = journal.append(sent).refusals
    assert (first, stranger) == (None, None)
    assert isinstance(too_many, LimitError)
    assert "limit of 10 events" in str(too_many)
    assert "limit of 1 people" in str(one_more)
    journal.erase(b"ann")
    assert journal.append([batch(few, b"bob")]).refusals == [None]


def test_events_expire_and_then_the_person_does(url, monkeypatch):
    journal, started = opened(url), store.now()
    old, new = PERSON.take(slice(50)), PERSON.take(slice(-50, None))
    report = {"date": "2025-01-06", "outcome": "stress", "value": 4}
    journal.append([batch(old, self_reports=[report])])
    monkeypatch.setattr(store, "now", lambda: started + 20 * DAY)
    journal.append([batch(new)])

    monkeypatch.setattr(store, "now", lambda: started + 31 * DAY)
    assert same(journal.read(b"ann").events, new)  # Even before anything is deleted.
    assert journal.read_reports(b"ann") == []
    assert (journal.expire(), journal.expire()) == (True, False)

    monkeypatch.setattr(store, "now", lambda: started + 51 * DAY)
    journal.expire()
    monkeypatch.setattr(store, "now", lambda: started)
    with pytest.raises(UnknownPersonError):
        journal.read(b"ann")


def test_erasing_leaves_nothing_in_sqlites_files(tmp_path):
    path = tmp_path / "journal.db"
    journal = opened(str(path))
    person = b"digest-of-ann-16"
    report = {"date": "2025-01-06", "outcome": "hopelessness", "value": 4}
    sent = [
        batch(part, person, self_reports=[report])
        for part in overlapping_batches(PERSON, random.Random(2), 20)
    ]
    for each in sent:
        journal.append([each, batch(events((0, "app_open", "other")), b"bob")])
    journal.settle([person])
    with sqlite3.connect(path) as connection:
        query = "SELECT data FROM dayloom_pieces WHERE person = ?"
        blobs = [data for (data,) in connection.execute(query, [person])]
    blobs += [piece.data for each in sent for piece in each.pieces]
    traces = [person, b"hopelessness", *(blob[40:64] for blob in blobs), *(b[-24:] for b in blobs)]

    def on_disk():
        return b"".join(file.read_bytes() for file in tmp_path.iterdir())

    assert all(trace in on_disk() for trace in traces[:3])
    journal.erase(person)
    left = on_disk()
    assert not any(trace in left for trace in traces if len(trace) >= 12)
    assert journal.read(b"bob").events is not None
    assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"times_unix_ms": [1_746_097_200], "app_indexes": [0], "apps": ["a"]}, "holds seconds"),
        ({"person": {"id": "ann"}}, "must be unset"),
        ({"self_reports": [{"date": "6 May", "outcome": "mood", "value": 1}]}, "YYYY-MM-DD"),
        ({"self_reports": [{"date": "2025-05-06", "outcome": "mood"}]}, "must be a number"),
        ({"self_reports": [{"date": "2025-05-06", "value": 1}]}, "must name what was rated"),
    ],
)
def test_a_bad_batch_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        batch_of(type(encode(PERSON))(**fields), partner="acme", person=b"ann")
