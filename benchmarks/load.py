"""Starts servers on loopback, and calls them with h2load for a bounded time."""

import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import HERE, command, cpu_seconds, family


@dataclass
class Result:
    per_second: float
    p50_ms: float
    p99_ms: float
    cpu_ms: float
    reply_bytes: float


def framed(message: bytes) -> bytes:
    return b"\0" + len(message).to_bytes(4, "big") + message


@contextmanager
def running(arguments: list, env: dict | None = None) -> Iterator[subprocess.Popen]:
    environment = os.environ | {"PYTHONPATH": str(HERE), "OMP_NUM_THREADS": "1"} | (env or {})
    quiet = None if os.environ.get("BENCH_VERBOSE") else subprocess.DEVNULL
    server = subprocess.Popen(
        list(map(str, arguments)), env=environment, cwd=HERE, stdout=quiet, stderr=quiet
    )
    try:
        yield server
    finally:
        everyone = family(server.pid) if server.poll() is None else []
        for process in everyone:
            with suppress(Exception):
                process.send_signal(signal.SIGKILL)
        server.wait()


def h2load(
    pid: int,
    port: int,
    path: str,
    body: bytes,
    callers: int,
    seconds: float,
    *options: object,
    grpc: bool = True,
) -> Result:
    with tempfile.TemporaryDirectory() as name:
        request, log = Path(name, "request"), Path(name, "log")
        request.write_bytes(framed(body) if grpc else body)
        protocol = (
            ["-H", "content-type: application/grpc", "-H", "te: trailers"] if grpc else ["--h1"]
        )
        before = cpu_seconds(pid)
        said = command(
            *(
                "h2load",
                "-c",
                callers,
                "-D",
                f"{int(seconds * 1000)}ms",
                "-d",
                request,
                "--log-file",
                log,
            ),
            *(*protocol, *options, f"http://127.0.0.1:{port}{path}"),
        )
        cpu = cpu_seconds(pid) - before
        micros = [int(line.split()[2]) for line in log.read_text().splitlines()] or [0]
    data = int(re.search(r"\((\d+)\) data", said)[1])
    p50, p99 = np.percentile(micros, [50, 99]) / 1e3
    return Result(len(micros) / seconds, p50, p99, cpu / len(micros) * 1e3, data / len(micros))


def wait_until_answering(
    server: subprocess.Popen, *call: object, least_bytes: float, **options: bool
) -> None:
    for _ in range(240):
        assert server.poll() is None, f"{server.args} stopped; set BENCH_VERBOSE=1 to see why"
        with suppress(RuntimeError, TypeError):
            if h2load(server.pid, *call, 1, 0.5, **options).reply_bytes >= least_bytes:
                return
        time.sleep(0.5)
    raise TimeoutError(f"{server.args} did not answer")
