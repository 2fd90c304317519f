"""Several in-process gateways on one port."""

import os
import signal
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest
from grpc import StatusCode

from dayloom.serving.security.keys import create_key
from support import free_port, health, metrics_page, misbehave, run, serving, wait_for


def connection(server):
    return grpc.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1)])


@contextmanager
def two_workers(env, *arguments, **call):
    """The server, and its workers' process ids once each has answered."""
    with serving("--plugin", "faulty", "--workers", 2, *arguments, env=env) as server:
        answered = set()

        def both_answered():
            with connection(server) as channel:
                answered.add(int(misbehave(channel, "nothing", **call).result()))
            return len(answered) == 2

        wait_for(both_answered)
        yield server, answered


def has_ended(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def test_workers_share_the_ports_and_keys_and_drain(home, outside_plugins):
    token = create_key(home / "keys.json", "acme", ["faulty"], 1e4)
    key = {"metadata": [("authorization", f"Bearer {token}")]}
    # Below the range that the kernel gives out, so that the next port is free too.
    probe, metrics = free_port(), 20_000 + free_port() % 10_000
    ports = ("--health-port", probe, "--metrics-port", metrics)
    with two_workers(outside_plugins, *ports, **key) as (server, workers):
        assert health(f"127.0.0.1:{probe}") == "SERVING"
        for port in (metrics, metrics + 1):
            assert 'dayloom_calls_total{code="OK",key="acme"' in metrics_page(port)
        taken = server.address.rpartition(":")[2]
        second = run("serve", "--plugin", "usage", "--workers", 2, "--port", taken, status=2)
        assert "in use" in second.stderr

        with connection(server) as channel:
            under_way = misbehave(channel, "sleep 0.5", **key)
            # Calls on a connection arrive in order, so the slow one is in once this is refused.
            assert misbehave(channel, "nothing").code() == StatusCode.UNAUTHENTICATED
            server.process.terminate()
            assert under_way.code() == StatusCode.OK
        assert server.process.wait(30) == 0
        assert all(map(has_ended, workers))
        assert "Traceback" not in server.log()


@pytest.mark.parametrize("killed", ["parent", "worker"])
def test_no_process_outlives_one_that_is_killed(outside_plugins, killed):
    with two_workers(outside_plugins) as (server, workers):
        os.kill(server.process.pid if killed == "parent" else min(workers), signal.SIGKILL)
        wait_for(lambda: all(map(has_ended, workers)))
        assert server.process.wait(30) == (-signal.SIGKILL if killed == "parent" else 1)
        assert ("a worker ended with status -9" in server.log()) == (killed == "worker")


def test_a_workers_error_is_told_once():
    port = free_port()
    options = ("--plugin", "usage", "--workers", 2, "--port", port, "--metrics-port", port)
    assert run("serve", *options, status=2).stderr.count("in use") == 1
    assert "not both" in run("serve", "--workers", 2, "--ray", status=2).stderr
