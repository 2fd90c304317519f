"""Keys, TLS, limits and what the server keeps to itself."""

import json
import signal
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import grpc
import polars as pl
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from grpc import StatusCode

import dayloom
from dayloom.client.commands import run_command
from dayloom.errors import (
    AccessError,
    BusyError,
    DayloomError,
    InputError,
    LimitError,
    UnavailableError,
)
from dayloom.events.wire import encode
from dayloom.serving.security.keys import create_key
from dayloom.serving.statuses import MAX_REQUEST_BYTES
from dayloom.v1.usage_pb2 import CountUsageRequest, CountUsageResponse
from support import events, free_port, health, metrics_page, misbehave, rows, run, serving, wait_for

LOG = events((0, "app_open", "a"))


def accepted(address, **options):
    with (
        dayloom.Client(address, timeout=5, **options) as client,
        suppress(AccessError, UnavailableError),
    ):
        return client.usage(LOG).table.height == 1
    return False


def self_signed(folder, name):
    key = ec.generate_private_key(ec.SECP256R1())
    subject, now = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.now(UTC)
    builder = x509.CertificateBuilder(
        subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    )
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
    pem, paths = serialization.Encoding.PEM, (folder / f"{name}.crt", folder / f"{name}.key")
    paths[0].write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    paths[1].write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return paths


def test_keys_are_hashed_scoped_limited_and_reloaded(home):
    token = run("keys", "create", "acme", "--scope", "usage").stdout.strip()
    assert token not in (home / "keys.json").read_text()
    assert rows("keys", "list")["scopes"].to_list() == [["usage"]]
    with serving("--plugin", "usage,routines") as server:
        assert accepted(server.address, key=token)
        assert not accepted(server.address)
        assert not accepted(server.address, key=token + "x")
        with pytest.raises(AccessError, match="no scope for routines"):
            dayloom.Client(server.address, key=token).routines(LOG)

        slow = run("keys", "create", "slow", "--rate", 0.01).stdout.strip()
        wait_for(lambda: accepted(server.address, key=slow))
        with pytest.raises(BusyError, match="calls a second"):
            accepted(server.address, key=slow)

        run("keys", "revoke", "acme")
        wait_for(lambda: not accepted(server.address, key=token))
        # Losing the file must lock callers out, not let everyone in.
        (home / "keys.json").unlink()
        time.sleep(1.2)
        assert not accepted(server.address)
        assert health(server.address) == "SERVING"


def test_a_command_pauses_for_as_long_as_the_server_asks(monkeypatch):
    pauses, local = [], dayloom.Local()
    monkeypatch.setattr(time, "sleep", pauses.append)

    def call(request, response):
        if len(pauses) < 6:
            raise BusyError("busy", retry_seconds=5)
        return local.call(request, response)

    assert run_command(call, "usage", LOG).table.height == 1
    assert all(5 <= pause <= 6 for pause in pauses)


def test_a_key_has_no_sensitive_scope_unless_asked(home):
    run("keys", "create", "acme")
    assert {"stress", "demographics"}.isdisjoint(rows("keys", "list")["scopes"][0])


def test_listening_beyond_loopback_needs_keys_and_tls(home):
    assert "dayloom keys create" in run("serve", "--host", "0.0.0.0", status=2).stderr
    run("keys", "create", "acme")
    assert "--tls-ends-at-proxy" in run("serve", "--host", "0.0.0.0", status=2).stderr


def test_certificates_reload_and_clients_can_be_required_to_have_one(tmp_path):
    first, second, partner = (
        self_signed(tmp_path, name) for name in ("first", "second", "partner")
    )
    live = [tmp_path / "live.crt", tmp_path / "live.key"]

    def install(pair):
        for source, target in zip(pair, live, strict=True):
            target.write_bytes(source.read_bytes())

    install(first)
    probe = free_port()
    flags = [
        "--tls-certificate",
        live[0],
        "--tls-private-key",
        live[1],
        "--tls-client-ca",
        partner[0],
    ]
    with serving("--plugin", "usage", "--health-port", probe, *flags) as server:
        address = server.address.replace("127.0.0.1", "localhost")
        mine = {"certificate": partner[0], "private_key": partner[1]}
        assert accepted(address, ca=first[0], **mine)
        assert not accepted(address, ca=first[0])
        assert not accepted(address)
        assert health(f"127.0.0.1:{probe}") == "SERVING"
        install([second[0], first[1]])  # Half of a rotation changes nothing.
        assert accepted(address, ca=first[0], **mine)
        install(second)
        assert accepted(address, ca=second[0], **mine)


def test_overload_is_shed_and_a_quiet_key_is_not_held_up(home, outside_plugins):
    def new_caller(name):
        token = create_key(home / "keys.json", name, scopes=["faulty"], calls_per_second=1e4)
        return {"metadata": [("authorization", f"Bearer {token}")]}

    busy, quiet = new_caller("busy"), new_caller("quiet")
    env = outside_plugins | {"DAYLOOM_MAX_WAITING_CALLS": "20"}
    with (
        serving("--plugin", "faulty", env=env) as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        misbehave(channel, "sleep 0.4", **quiet).result()  # It now knows that calls are slow.
        flood = [misbehave(channel, "sleep 0.2", **busy) for _ in range(60)]
        wait_for(lambda: sum(call.done() for call in flood) >= 30)
        assert misbehave(channel, "nothing", **quiet).code() == StatusCode.OK
        assert sum(not call.done() for call in flood) > 5
        assert {call.code() for call in flood} == {StatusCode.OK, StatusCode.RESOURCE_EXHAUSTED}


def test_a_floods_refusals_come_late_but_before_their_deadline(outside_plugins, home):
    create_key(home / "keys.json", "acme", scopes=["faulty"], calls_per_second=1)
    env = outside_plugins | {"DAYLOOM_MAX_WAITING_SECONDS": "600"}
    with (
        serving("--plugin", "faulty", env=env) as server,
        grpc.insecure_channel(server.address) as channel,
    ):

        def held_call():
            calls = [misbehave(channel, "nothing", timeout=8) for _ in range(99)]
            time.sleep(0.5)
            return next((call for call in reversed(calls) if not call.done()), None)

        assert wait_for(held_call).code() == StatusCode.UNAUTHENTICATED


def test_a_plugin_that_hangs_fails_its_own_health_check(outside_plugins):
    env = outside_plugins | {"DAYLOOM_HANG_SECONDS": "0.5", "DAYLOOM_DRAIN_SECONDS": "0.1"}
    with (
        serving("--plugin", "faulty,usage", env=env) as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        stuck = misbehave(channel, "sleep 600")
        wait_for(lambda: health(server.address, "faulty.v1.FaultyService") == "NOT_SERVING")
        assert health(server.address, "dayloom.v1.UsageService") == "SERVING"
        assert not stuck.done()
    assert server.process.returncode == 0


def test_shutdown_and_connection_age_let_calls_finish(outside_plugins):
    env = outside_plugins | {"DAYLOOM_MAX_CONNECTION_AGE_SECONDS": "1"}
    with (
        serving("--plugin", "faulty", env=env) as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        states = []
        channel.subscribe(states.append, try_to_connect=True)
        assert misbehave(channel, "sleep 2").code() == StatusCode.OK
        assert (
            grpc.ChannelConnectivity.IDLE in states[states.index(grpc.ChannelConnectivity.READY) :]
        )
        under_way = misbehave(channel, "sleep 1")
        time.sleep(0.4)
        server.process.send_signal(signal.SIGTERM)
        assert under_way.code() == StatusCode.OK
        assert server.process.wait(30) == 0


def test_the_client_refuses_an_oversized_request_without_sending_it():
    request = CountUsageRequest(events={"apps": ["a" * MAX_REQUEST_BYTES]})
    with pytest.raises(LimitError, match="limit of 64 MB; send fewer days"):
        dayloom.Client(f"127.0.0.1:{free_port()}").call(request, CountUsageResponse)


def test_a_second_server_does_not_share_the_port():
    with serving("--plugin", "usage") as server:
        port = server.address.rpartition(":")[2]
        assert "in use" in run("serve", "--plugin", "usage", "--port", port, status=2).stderr


def test_marked_personal_data_reaches_no_log_metric_error_or_sample(tmp_path):
    records = [
        {
            "user": "MARK-id",
            "time": f"2024-05-0{day}T12:00:0{n}Z",
            "app": app,
            "screen": f"MARK.Screen{n}",
        }
        | {"category": "MARK-kind", "duration": 1}
        for day in range(1, 5)
        for n, app in enumerate(["com.MARK.app", "com.whatsapp", "com.MARK.other"])
    ]
    port, said = free_port(), []
    flags = ["--metrics-port", port, "--drift-location", tmp_path]
    with (
        serving(*flags, env={"DAYLOOM_LOG_CALLS": "1"}) as server,
        dayloom.Client(server.address) as client,
    ):
        for command in ("usage", "tasks", "routines", "next-app", "next-task"):
            assert client.run(command, records).table.height
        for fault in ({"time_zone": "MARK/zone"}, {"apps": ["MARK" * 999]}):
            request = CountUsageRequest(events=encode(dayloom.read(records).people["MARK-id"]))
            request.events.MergeFrom(type(request.events)(**fault))
            with pytest.raises((InputError, LimitError)) as raised:
                client.call(request, CountUsageResponse)
            said.append(str(raised.value))
        with suppress(DayloomError):
            dayloom.Client(server.address, key="MARK").stress(records, reports=[])
        metrics = metrics_page(port)
        log = server.log()
    samples = [pl.read_parquet(path).write_json() for path in tmp_path.rglob("*.parquet")]

    assert len(samples) >= 5
    assert 'method="Segment"' in metrics
    assert 'stage="plugin"' in metrics
    assert any("request_id" in json.loads(line) for line in log.splitlines())
    for text in (*said, metrics, log, *samples):
        assert "MARK" not in text
        assert "whatsapp" not in text
