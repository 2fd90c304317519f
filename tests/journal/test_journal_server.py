"""The journal as partners use it, through a real server."""

import asyncio
import json
import os
import resource
import subprocess
import threading
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import polars as pl
import pytest

import dayloom
from dayloom.errors import (
    AccessError,
    DayloomError,
    InputError,
    NotReadyError,
    UnavailableError,
    UnknownPersonError,
)
from dayloom.events.events import DAY
from dayloom.events.frames import own_table
from dayloom.events.wire import decode, encode, timestamp
from dayloom.runtime import registry
from dayloom.serving.security.keys import create_key, revoke_key
from dayloom.simulation.people import simulate
from dayloom.v1 import journal_pb2 as v1
from dayloom.v1 import stress_pb2, usage_pb2
from dayloom_stress.demo import simulate_stress
from support import ROOT, free_port, invoke, metrics_page, rows, run, serving, tool, wait_for

SECRET_ID = "ann.private@example.org"
[PERSON] = simulate(days=16, seed=3)
PERSON = replace(PERSON, user=SECRET_ID, task=None)
local = dayloom.Local()


@pytest.fixture(scope="module")
def site(tmp_path_factory, outside_plugins):
    """A server with keys and a journal, to which the partner acme has uploaded one person."""
    home = tmp_path_factory.mktemp("journal")
    scopes = [*registry.plugins(), "night-owl"]
    keys = {
        name: create_key(home / "keys.json", name, [*scopes, *more], 10_000)
        for name, more in (("acme", ["journal"]), ("rival", ["journal"]), ("stateless", []))
    }
    port = free_port()
    flags = ("--journal", home / "journal.db", "--enable", "stress", "--metrics-port", port)
    env = {"DAYLOOM_HOME": str(home), "DAYLOOM_LOG_CALLS": "1", **outside_plugins}
    with serving(*flags, env=env) as server:
        clients = {name: dayloom.Client(server.address, key=key) for name, key in keys.items()}
        clients["acme"].upload(PERSON)
        yield SimpleNamespace(server=server, home=home, keys=keys, metrics_port=port, **clients)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("usage", {}),
        ("usage", {"by": "day", "day_start_hour": 4, "as_of": "2025-01-12 21:00"}),
        ("usage", {"exclude": ["com.whatsapp"], "first_day": "2025-01-08"}),
        ("sessions", {}),
        ("measures", {"tasks": True}),
        ("usual", {}),
        ("tasks", {"by": "task"}),
        ("routines", {}),
        ("habits", {}),
        ("next-app", {}),
        ("next-app", {"replay": True, "at": "unlock"}),
        ("long-session", {"replay": True}),
        ("next-task", {"replay": True}),
    ],
)
def test_asking_by_person_gives_the_logs_own_answer(site, command, options):
    by_person = site.acme.run(command, person=SECRET_ID, **options)
    assert by_person.table.equals(local.run(command, PERSON, **options).table)


def test_the_commands_upload_ask_export_and_erase(site, tmp_path, outside_plugins):
    log = tmp_path / "log.csv"
    own_table(replace(PERSON, user="bob")).write_csv(log)
    env = {"DAYLOOM_SERVER": site.server.address, "DAYLOOM_KEY": site.keys["acme"]}
    assert rows("upload", log, env=env)["events"].to_list() == [len(PERSON)]
    # A stranger's plugin knows nothing of the journal.
    env |= outside_plugins
    assert rows("night-owl", "--person", "bob", env=env).equals(rows("night-owl", log, env=env))
    run("export", "--person", "bob", "-o", tmp_path / "back.csv", env=env)
    assert local.tasks(tmp_path / "back.csv").table.equals(local.tasks(log).table)
    run("report", "--person", "bob", "-o", tmp_path / "by-person.html", env=env)
    assert "Phone use of bob" in (tmp_path / "by-person.html").read_text()
    run("erase", "--person", "bob", env=env)
    assert "no such person" in run("usage", "--person", "bob", env=env, status=2).stderr


def test_a_daily_check_in_is_one_call(site, tmp_path):
    (person,), reports = simulate_stress(people=1, days=24)
    site.acme.upload(person, reports=reports.with_columns(mood=3), person="cat")
    site.acme.upload(person, reports=reports, person="cat")  # Twice is once.
    assert site.acme.export("cat", reports=True).table["stress"].to_list() == list(
        reports["stress"]
    )

    now = int(person.time[0]) + 22 * DAY
    by_person = stress_pb2.PredictTodayRequest(
        events={"person": {"id": "cat"}, "as_of": timestamp(now)}
    )
    said = [{"date": str(date), "stress": stress} for _, date, stress in reports.rows()]
    stateless = stress_pb2.PredictTodayRequest(events=encode(person.upload(now)), reports=said)
    answer = site.acme.call(by_person, stress_pb2.PredictTodayResponse)
    assert answer.reported_days == 22
    assert answer == local.call(stateless, stress_pb2.PredictTodayResponse)
    expected = local.stress(person, reports=reports).table.drop("user")
    assert site.acme.stress(person="cat").table.drop("user").equals(expected)

    page = tmp_path / "report.html"
    calling = ("--server", site.server.address, "--key", site.keys["acme"])
    invoke("report", "--person", "cat", "-o", page, *calling)
    assert f"Self-reports say stressed on {expected['stressed'].sum()} of" in page.read_text()
    # Answers off the scale cost the page only its stress chart.
    done = invoke("report", "--person", "cat", "-o", page, "--scale-high", 1.5, *calling)
    assert "stored self-reports are not shown" in done.stderr


def test_a_partner_cannot_read_erase_or_detect_anothers_person(site):
    def refusals(person):
        found = []
        for attempt in (site.rival.export, site.rival.erase, lambda p: site.rival.usage(person=p)):
            with pytest.raises(UnknownPersonError) as refusal:
                attempt(person)
            found.append(str(refusal.value))
        return found

    assert refusals(SECRET_ID) == refusals("nobody at all")
    site.rival.upload(PERSON.take(slice(10)))
    site.rival.erase(SECRET_ID)
    assert site.acme.export(SECRET_ID).table.height == len(PERSON)


def test_the_journal_needs_a_scope_of_its_own(site):
    assert site.stateless.usage(PERSON).table.height
    request = usage_pb2.CountUsageRequest(events={"person": {"id": SECRET_ID}})
    with pytest.raises(AccessError, match="no scope for the journal"):
        site.stateless.call(request, usage_pb2.CountUsageResponse)
    with pytest.raises(AccessError, match="no scope for journal"):
        site.stateless.upload(PERSON)


def test_a_partner_keeps_its_people_when_its_key_is_replaced(site):
    keys, scopes = site.home / "keys.json", ["journal"]

    def sees_them(key):
        with suppress(AccessError), dayloom.Client(site.server.address, key=key) as client:
            return client.export("dan").table.height == 10

    old = create_key(keys, "beta", scopes, 100)
    with dayloom.Client(site.server.address, key=old) as client:

        def uploaded():
            with suppress(AccessError):
                return client.upload(PERSON.take(slice(10)), person="dan")

        wait_for(uploaded)
    beside = create_key(keys, "beta-2027", scopes, 100, partner="beta")
    revoke_key(keys, "beta")
    same_name = create_key(keys, "beta", scopes, 100)
    assert wait_for(lambda: sees_them(same_name) and sees_them(beside))


def test_ids_are_in_no_file_log_metric_or_error(site):
    both = encode(PERSON.take(slice(3)))
    both.person.id = SECRET_ID
    with pytest.raises(InputError, match="not both") as refusal:
        site.acme.call(usage_pb2.CountUsageRequest(events=both), usage_pb2.CountUsageResponse)
    files = b"".join(file.read_bytes() for file in site.home.glob("journal*"))
    seen = [str(refusal.value), site.server.log(), metrics_page(site.metrics_port), str(files)]
    assert 'plugin="journal"' in seen[2]
    assert not any("private" in text for text in seen)


def test_the_async_client_does_the_same(site):
    async def integrate():
        async with dayloom.AsyncClient(site.server.address, key=site.keys["acme"]) as client:
            await client.upload(PERSON, person="eve")
            days = (await client.usage(person="eve", by="day")).table.height
            events = (await client.export("eve")).table.height
            await client.erase("eve")
            return days, events

    assert asyncio.run(integrate()) == (local.usage(PERSON, by="day").table.height, len(PERSON))


def test_the_node_example_integrates(site):
    if not (ROOT / "examples/node/node_modules").exists():
        pytest.skip("run `make examples/node/node_modules`")
    command = [tool("node"), ROOT / "examples/node/journal.js", site.server.address]
    said = json.loads(
        subprocess.check_output(command, env=os.environ | {"DAYLOOM_KEY": site.keys["acme"]})
    )
    assert 0 < said["secondsToday"] <= 240
    assert said["nextApp"] in ("com.whatsapp", "com.android.chrome")


def test_without_a_journal_the_error_says_how_to_get_one():
    request = usage_pb2.CountUsageRequest(events={"person": {"id": "ann"}})
    with pytest.raises(NotReadyError, match="--journal URL"):
        local.call(request, usage_pb2.CountUsageResponse)
    with pytest.raises(InputError, match="kept by a server"):
        local.usage(person="ann")


class Uploaders:
    """Four callers append a log in small batches, each at most once, until they are stopped."""

    def __init__(self, address):
        self.acknowledged, self.failed, self.errors = [], [], set()
        self._batches = iter([PERSON.take(slice(at, at + 5)) for at in range(0, 5_000, 5)])
        self._threads = [threading.Thread(target=self._send, args=[address]) for _ in range(4)]
        for thread in self._threads:
            thread.start()
        wait_for(lambda: len(self.acknowledged) > 60)

    def _send(self, address):
        with dayloom.Client(address, timeout=30) as client:
            for batch in self._batches:
                try:
                    append(client, batch)
                except DayloomError as error:
                    self.errors.add(type(error))
                    self.failed.append(batch)
                    return
                self.acknowledged.append(batch)

    def check(self, client):
        """Nothing acknowledged is lost, and resending the rest doubles nothing."""
        for thread in self._threads:
            thread.join()
        assert self.errors == {UnavailableError}
        stored = client.export("ann").table.drop("user")["time", "event"]
        sent = pl.concat(own_table(batch) for batch in self.acknowledged)["time", "event"]
        assert sent.join(stored, on=["time", "event"], how="anti").is_empty()
        for batch in self.failed:
            append(client, batch)
        response = client.call(
            v1.ExportPersonRequest(person={"id": "ann"}), v1.ExportPersonResponse
        )
        times = sorted(time for each in self.acknowledged + self.failed for time in each.time)
        assert decode(response.events).time.tolist() == times


def append(client, batch):
    request = v1.AppendEventsRequest(person_id="ann", events=encode(batch))
    client.call(request, v1.AppendEventsResponse)


def test_killing_the_server_under_load_loses_and_doubles_nothing(url, home):
    flags = ("--plugin", "usage", "--journal", url)
    with serving(*flags) as server:
        uploaders = Uploaders(server.address)
        server.process.kill()
    with serving(*flags) as server, dayloom.Client(server.address) as client:
        uploaders.check(client)


def test_a_database_that_dies_under_load_fails_only_calls_by_person(postgres, home):
    flags = ("--plugin", "usage", "--journal", postgres.new_database())
    with serving(*flags) as server, dayloom.Client(server.address) as client:
        uploaders = Uploaders(server.address)
        postgres.crash()
        try:
            with pytest.raises(UnavailableError, match="down or full"):
                client.usage(person="ann")
            assert client.usage(PERSON).table.height
            wait_for(lambda: len(uploaders.failed) == 4)
            with serving(*flags) as late, dayloom.Client(late.address) as other:
                assert other.usage(PERSON).table.height  # A server starts without its database.
        finally:
            postgres.start()
        uploaders.check(client)
        assert "hunter2" not in server.log()


def test_a_full_disk_refuses_appends_until_there_is_room(tmp_path, home):
    flags = ("--plugin", "usage", "--journal", tmp_path / "journal.db")
    with serving(*flags) as server, dayloom.Client(server.address) as client:
        uploaders = Uploaders(server.address)
        unlimited = resource.RLIM_INFINITY
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (20_000, unlimited))
        wait_for(lambda: len(uploaders.failed) == 4)
        assert client.usage(PERSON).table.height
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        uploaders.check(client)
