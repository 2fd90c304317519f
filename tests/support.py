"""What tests share: the real command, a real server, and short ways to write a log."""

import io
import json
import os
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import grpc
import polars as pl
import pytest
import yaml
from grpc_health.v1 import health_pb2, health_pb2_grpc
from typer.testing import CliRunner

import dayloom
from dayloom.cli.main import app

ROOT = Path(__file__).parent.parent
CHART = ROOT / "helm/dayloom"
DAYLOOM = str(Path(sys.executable).with_name("dayloom"))
RELEASE = "38836a8"
NOON = datetime(2024, 5, 6, 12, tzinfo=UTC)


def run(*arguments, status=0, env=None, **options):
    """Run `dayloom` and check its exit status."""
    command = [DAYLOOM, *map(str, arguments)]
    environment = os.environ | (env or {})
    done = subprocess.run(command, capture_output=True, text=True, env=environment, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def invoke(*arguments, status=0):
    """Run a command in this process, which saves a second or more. An error is raised as it is."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def rows(*arguments, env=None):
    """The table that a command prints. With `env`, the command gets a process of its own."""
    arguments = (*arguments, "--format", "json")
    done = run(*arguments, env=env) if env else invoke(*arguments)
    return pl.DataFrame(json.loads(done.stdout), infer_schema_length=None)


def events(*lines, start=NOON, **options):
    """One person's events from rows of (seconds after `start`, event, app, screen, duration)."""
    names = ("event", "app", "screen", "duration")
    records = [
        {
            "time": start + timedelta(seconds=second),
            "app": "",
            **dict(zip(names, rest, strict=False)),
        }
        for second, *rest in lines
    ]
    return dayloom.read(records, **options).people["me"]


def wait_for(condition, seconds=60):
    """The condition's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


@dataclass
class Server:
    process: subprocess.Popen
    log_file: Path
    address: str = ""

    def log(self):
        return self.log_file.read_text()


@contextmanager
def serving(*arguments, env=None):
    """A `dayloom serve` process on a free port."""
    with tempfile.NamedTemporaryFile("w") as log:
        command = [DAYLOOM, "serve", "--port", "0", *map(str, arguments)]
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | (env or {}))
        server = Server(process, Path(log.name))

        def announcement():
            assert process.poll() is None, server.log()
            return next((line for line in server.log().splitlines() if '"listening"' in line), None)

        try:
            server.address = json.loads(wait_for(announcement, 300))["address"]
            yield server
        finally:
            process.terminate()
            process.wait(90)


def tool(name):
    """The path of a program that `make tools` or the system provides; else skip the test."""
    path = shutil.which(name, path=f"{ROOT / '.tools/cli/bin'}{os.pathsep}{os.environ['PATH']}")
    if path is None:
        assert not os.environ.get("DAYLOOM_TEST_REQUIRE_TOOLS"), f"{name} is missing"
        pytest.skip(f"{name} is not installed; see CONTRIBUTING.md")
    return path


def released_files(folder):
    """A folder's files as they were released, by path. Empty where git lacks that history."""
    done = subprocess.run(["git", "archive", RELEASE, folder], cwd=ROOT, capture_output=True)
    if done.returncode:
        assert not os.environ.get("DAYLOOM_TEST_REQUIRE_TOOLS"), done.stderr
        return {}
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        return {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def health(address, service=""):
    with grpc.insecure_channel(address) as channel:
        request = health_pb2.HealthCheckRequest(service=service)
        status = health_pb2_grpc.HealthStub(channel).Check(request, timeout=10).status
    return health_pb2.HealthCheckResponse.ServingStatus.Name(status)


def metrics_page(port):
    return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}").read().decode()


def misbehave(channel, order, **options):
    """Give the faulty plugin an order. Its messages hold one short string, encoded here by hand."""
    call = channel.unary_unary(
        "/faulty.v1.FaultyService/Obey", response_deserializer=lambda b: b[2:].decode()
    )
    return call.future(bytes([10, len(order)]) + order.encode(), **options)


def render(*settings):
    """The chart's manifests by "Kind/name"."""
    command = [tool("helm"), "template", "dayloom", CHART, *(f"--set={each}" for each in settings)]
    documents = filter(None, yaml.safe_load_all(subprocess.check_output(command)))
    return {f"{each['kind']}/{each['metadata']['name']}": each for each in documents}
