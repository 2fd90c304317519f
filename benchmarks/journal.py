"""The journal's targets: `python benchmarks/journal.py [LOG] [--url URL]`.

LOG is replayed as hourly uploads; without it, a simulated person is. The default URL is SQLite.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DAYLOOM, report
from load import framed

import dayloom
from dayloom.errors import InputError
from dayloom.events.events import DAY, HOUR, Events, compact
from dayloom.events.timeline import clean
from dayloom.events.wire import encode, timestamp
from dayloom.journal.batches import batch_of
from dayloom.journal.database import Database
from dayloom.journal.identity import Digests
from dayloom.journal.schema import pieces
from dayloom.journal.store import Limits, Store
from dayloom.simulation.people import simulate
from dayloom.v1 import journal_pb2, next_app_pb2, routines_pb2, usage_pb2

PEOPLE = 10_000
UNLOCKS_AN_HOUR = 6
SECRET = "a secret for the benchmark alone, of no worth"


@contextmanager
def served(url: str, *flags: str) -> Iterator[str]:
    command = [DAYLOOM, "serve", "--port=0", "--plugin=usage,routines,next-app", *flags]
    environment = os.environ | {"DAYLOOM_JOURNAL": url, "DAYLOOM_JOURNAL_SECRET": SECRET}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield json.loads(next(line for line in server.stderr if "listening" in line))["address"]
        finally:
            server.terminate()


def hours_of(log: Events) -> list[Events]:
    """Each hour's events, with only the names that they use."""
    edges = np.flatnonzero(np.diff(log.time // HOUR)) + 1
    return [only_used_names(log.take(rows)) for rows in np.split(np.arange(len(log)), edges)]


def only_used_names(events: Events) -> Events:
    app, apps = compact(events.app, events.apps)
    screen, screens = compact(events.screen, events.screens)
    return replace(events, app=app, apps=apps, screen=screen, screens=screens)


def replay(log: Events, folder: Path) -> None:
    """Each hour: an upload, today's summary, the habits that are due, and some next apps."""
    path = folder / "replay.db"
    sent = received = 0
    with served(str(path)) as address, dayloom.Client(address) as client:
        for hour in hours_of(log):
            now = timestamp(int(hour.time[-1]))
            events = {"person": {"id": "someone"}, "as_of": now}
            since = timestamp(int(hour.time[-1]) - 2 * DAY)
            recent = {"person": {"id": "someone", "since": since}, "as_of": now}
            calls = [
                (journal_pb2, "AppendEvents", {"person_id": "someone", "events": encode(hour)}, 1),
                (usage_pb2, "CountUsage", {"events": recent}, 1),
                (routines_pb2, "FindHabits", {"events": events}, 1),
                (next_app_pb2, "PredictNextApp", {"events": events}, UNLOCKS_AN_HOUR),
            ]
            for protocol, method, fields, times in calls:
                request = getattr(protocol, f"{method}Request")(**fields)
                sent += request.ByteSize() * times
                with suppress(InputError):  # The first hours are too few for some answers.
                    response = client.call(request, getattr(protocol, f"{method}Response"))
                    received += response.ByteSize() * times
    database = Database(str(path), secret_check=Digests(SECRET).check)
    database.forget_deleted()
    days = len(np.unique(log.time // DAY))
    report(f"Sent, {len(log):,} events over {days} days", sent / days / 1e3, "KB/day", most=60)
    report("  received", received / days / 1e3, "KB/day")
    report(
        "  stored, the whole SQLite file", path.stat().st_size / len(log), "bytes/event", most=10
    )


def fill(url: str, month: Events, ten_months: Events) -> None:
    """Straight into the store: 10,000 uploads of a month would take longer than the benchmark."""
    digests = Digests(SECRET)
    database = Database(url, secret_check=digests.check)
    limits = Limits(retention_days=180, people_per_partner=10**6, rows_per_person=10**7)
    store = Store(database, limits)

    def batches(log: Events, ids: list[str]) -> list:
        batch, _ = batch_of(encode(log), partner="anonymous", person=b"")
        return [batch._replace(person=digests.of("anonymous", each)) for each in ids]

    for first in range(0, PEOPLE, 500):
        store.append(batches(month, [f"p{number}" for number in range(first, first + 500)]))
    store.append(batches(ten_months, [f"long{number}" for number in range(50)]))
    with database.writing() as connection:
        connection.execute(pieces.update().values(settled=True))  # Each is a whole week already.


def next_app(url: str, month: Events) -> None:
    def by_person(person: str) -> next_app_pb2.PredictNextAppRequest:
        return next_app_pb2.PredictNextAppRequest(events={"person": {"id": person}})

    whole = next_app_pb2.PredictNextAppRequest(events=encode(month))
    seconds = {"events": [], "person": [], "long": []}
    with served(url) as address, dayloom.Client(address) as client:
        for turn in range(600):
            person, long = by_person(f"p{turn * 16}"), by_person(f"long{turn % 50}")
            for name, request in (("events", whole), ("person", person), ("long", long)):
                started = time.perf_counter()
                client.call(request, next_app_pb2.PredictNextAppResponse)
                seconds[name].append(time.perf_counter() - started)
    with_events, person, long = (statistics.median(each) * 1e3 for each in seconds.values())
    report(f"Next app with {len(month):,} events in the request", with_events, "ms")
    report(f"  more by person, among {PEOPLE:,}", person - with_events, "ms", most=1)
    report("  by person with ten times the history", long / person, "times", most=1.1)


def appends(url: str, hour: Events, folder: Path) -> None:
    """h2load repeats one body, so each of several runs of it is a person."""

    def load(number: int) -> float:
        request = journal_pb2.AppendEventsRequest(person_id=f"p{number}", events=encode(hour))
        body = folder / f"body-{number}"
        body.write_bytes(framed(request.SerializeToString()))
        command = ["h2load", "-c1", "-m8", f"-n{calls}", "-d", body, "-H", "te: trailers"]
        command += ["-H", "content-type: application/grpc"]
        command.append(f"http://{address}/dayloom.v1.JournalService/AppendEvents")
        # A refusal is HTTP 200 too, but has no body.
        said = subprocess.check_output(command, text=True)
        return int(re.search(r"\((\d+)\) data", said)[1]) / len(framed(reply.SerializeToString()))

    calls, people = 1_000, 16
    with served(url, "--workers=2") as address, ThreadPoolExecutor(people) as pool:
        with dayloom.Client(address) as client:
            first = journal_pb2.AppendEventsRequest(person_id="p0", events=encode(hour))
            reply = client.call(first, journal_pb2.AppendEventsResponse)
        started = time.perf_counter()
        answered = sum(pool.map(load, range(people)))
        seconds = time.perf_counter() - started
    report(
        f"Appends of {len(hour)} events, two workers", answered / seconds, "a second", least=2_000
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", nargs="?")
    parser.add_argument("--url")
    given = parser.parse_args()
    [person] = dayloom.read(given.log) if given.log else simulate(days=120)
    person, _ = clean(person)
    month = only_used_names(person.take(person.time >= person.time[-1] - 30 * DAY))
    ten_months = month.take(np.tile(np.arange(len(month)), 10))
    shifts = np.repeat(np.arange(-9, 1) * 31 * DAY, len(month))
    ten_months = replace(ten_months, time=ten_months.time + shifts)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["DAYLOOM_HOME"] = name
        if not given.url:
            replay(person, folder)
        url = given.url or str(folder / "many.db")
        fill(url, month, ten_months)
        next_app(url, month)
        typical = sorted(hours_of(month), key=len)
        appends(url, typical[len(typical) // 2], folder)
