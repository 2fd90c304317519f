"""Several in-process gateways on one port."""

import os
import re
import signal
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import grpc
import joblib
import pytest
from grpc import StatusCode

from dayloom.serving.security.keys import create_key
from dayloom.serving.workers import default_workers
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


def over_new_connections(server, count, **call):
    """How many calls had each status. The kernel spreads connections over the workers."""
    codes = Counter()
    for _ in range(count):
        with connection(server) as channel:
            codes[misbehave(channel, "nothing", **call).code()] += 1
    return codes


def answered_calls(port):
    [count] = re.findall(
        r'^dayloom_calls_total{code="OK",key="acme".* (.+)$', metrics_page(port), re.M
    )
    return float(count)


def has_ended(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def test_workers_share_the_ports_keys_rates_and_metrics_and_drain(home, outside_plugins):
    token = create_key(home / "keys.json", "acme", ["faulty"], 1e4)
    once = create_key(home / "keys.json", "once", ["faulty"], 1e-4)
    key = {"metadata": [("authorization", f"Bearer {token}")]}
    probe, metrics = free_port(), free_port()
    ports = ("--health-port", probe, "--metrics-port", metrics)
    with two_workers(outside_plugins, *ports, **key) as (server, workers):
        assert health(f"127.0.0.1:{probe}") == "SERVING"
        before = answered_calls(metrics)
        assert over_new_connections(server, 20, **key) == {StatusCode.OK: 20}
        assert answered_calls(metrics) == before + 20
        assert 'dayloom_plugin_healthy{plugin="faulty"} 1.0' in metrics_page(metrics)
        limited = {"metadata": [("authorization", f"Bearer {once}")]}
        assert over_new_connections(server, 20, **limited) == {
            StatusCode.OK: 1,
            StatusCode.RESOURCE_EXHAUSTED: 19,
        }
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


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have one worker by default")
@pytest.mark.parametrize(("cores", "workers"), [(1, 1), (2, 2), (64, 4)])
def test_the_default_is_a_worker_for_each_core_up_to_four(monkeypatch, cores, workers):
    monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
    assert default_workers() == workers
