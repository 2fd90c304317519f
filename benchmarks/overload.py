"""Five times a server's capacity from one key beside a quiet key."""

import asyncio
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import grpc
import numpy as np
from common import DAYLOOM, report
from load import h2load, running, wait_until_answering

from dayloom.events.events import Events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.serving.security.keys import create_key
from dayloom.simulation.people import simulate
from dayloom.v1.next_app_pb2 import ReplayNextAppRequest

PORT, PATH = 21_200, "/dayloom.v1.NextAppService/ReplayNextApp"
METRICS_PORT = PORT + 1
SECONDS, CONNECTIONS, SAMPLED_PER_SECOND = 15, 32, 40


def uses_only(log: Events) -> Events:
    return log.take(Timeline(log).uses.row)


async def offer(
    key: str, payload: bytes, per_second: float, seconds: float
) -> tuple[list, Counter]:
    """Calls on a fixed schedule: the latencies of those answered, and the statuses of the rest."""
    latencies, refused = [], Counter()

    async def call(channel: grpc.aio.Channel) -> None:
        started, metadata = time.perf_counter(), [("authorization", f"Bearer {key}")]
        try:
            await channel.unary_unary(PATH)(payload, metadata=metadata, timeout=10)
            latencies.append(time.perf_counter() - started)
        except grpc.RpcError as error:
            refused[error.code().name] += 1

    own = [("grpc.use_local_subchannel_pool", 1)]  # Or the two keys would share a connection.
    start = time.perf_counter()
    async with (
        grpc.aio.insecure_channel(f"127.0.0.1:{PORT}", own) as channel,
        asyncio.TaskGroup() as calls,
    ):
        for number in range(int(per_second * seconds)):
            await asyncio.sleep(max(start + number / per_second - time.perf_counter(), 0))
            calls.create_task(call(channel))
    return latencies, refused


def answered_so_far() -> float:
    page = build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{METRICS_PORT}").read().decode()
    return sum(map(float, re.findall(r'^dayloom_calls_total{code="OK".*} (.+)$', page, re.M)))


async def flood(pid: int, keys: list[str], payload: bytes, capacity: float) -> None:
    """h2load sends most of the flood, since a Python client would take a core from the server.

    It cannot read gRPC statuses, so the server counts its answers, and the rest of the flood is a
    sample of what the busy key sees.
    """
    alone, _ = await offer(keys[1], payload, 2, 5)
    rate = (5 * capacity - SAMPLED_PER_SECOND) / CONNECTIONS
    options = ("--rps", rate, "-m", 100, "-H", f"authorization: Bearer {keys[0]}")
    before = answered_so_far()
    sending = asyncio.gather(
        asyncio.to_thread(h2load, pid, PORT, PATH, payload, CONNECTIONS, SECONDS, *options),
        offer(keys[0], payload, SAMPLED_PER_SECOND, SECONDS),
        offer(keys[1], payload, 2, SECONDS),
    )
    await asyncio.sleep(SECONDS)
    answered = (await asyncio.to_thread(answered_so_far) - before) / SECONDS
    sent, (busy, shed), (quiet, refused) = await sending
    report("  answered or refused", (sent.per_second + SAMPLED_PER_SECOND) / capacity, "times")
    report("  answered at five times that", 100 * answered / capacity, "%", least=80)
    report("  p99 of the busy key", np.percentile(busy, 99), "s", most=3)
    report(
        "  the quiet key's calls answered",
        100 * len(quiet) / (len(quiet) + refused.total()),
        "%",
        least=100,
    )
    report("  the quiet key's p50, alone", np.median(alone) * 1e3, "ms")
    report("  the quiet key's p50, beside the flood", np.median(quiet) * 1e3, "ms")
    report("  one over the other", np.median(quiet) / np.median(alone), "times", most=3)
    print("  not answered:", dict(shed))


if __name__ == "__main__":
    serve = [DAYLOOM, "serve", "--port", PORT, "--metrics-port", METRICS_PORT]
    for days, workers in ((30, 2), (3, 1), (3, 2)):
        request = ReplayNextAppRequest(events=encode(uses_only(simulate(days=days, seed=4)[0])))
        payload = request.SerializeToString()
        with (
            tempfile.TemporaryDirectory() as home,
            running([*serve, "--workers", workers], {"DAYLOOM_HOME": home}) as server,
        ):
            wait_until_answering(server, PORT, PATH, payload, least_bytes=100)
            capacity = h2load(server.pid, PORT, PATH, payload, 32, 4).per_second
            report(f"Capacity, replaying {days} days on {workers} workers", capacity, "calls/s")
            keys = [
                create_key(Path(home, "keys.json"), name, ["next-app"], 1e6)
                for name in ("busy", "quiet")
            ]
            time.sleep(1)
            asyncio.run(flood(server.pid, keys, payload, capacity))
