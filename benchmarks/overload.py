"""Five times a server's capacity from one key beside a quiet key."""

import asyncio
import tempfile
import time
from pathlib import Path

import grpc
import numpy as np
from common import DAYLOOM, report
from load import h2load, running, wait_until_answering

from dayloom.events.wire import encode
from dayloom.serving.keys import create_key
from dayloom.simulation.people import simulate
from dayloom.v1.routines_pb2 import MineRoutinesRequest

PORT, PATH = 21_200, "/dayloom.v1.RoutinesService/MineRoutines"


async def offer(
    key: str, payload: bytes, per_second: float, seconds: float
) -> tuple[list[float], int]:
    """Calls on a fixed schedule: the latencies of those answered, and how many were not."""
    latencies, refused = [], []

    async def call(channel: grpc.aio.Channel) -> None:
        started = time.perf_counter()
        try:
            await channel.unary_unary(PATH)(
                payload, metadata=[("authorization", f"Bearer {key}")], timeout=10
            )
            latencies.append(time.perf_counter() - started)
        except grpc.RpcError as error:
            refused.append(error.code())

    # Connections of their own, so that one's limit on streams does not hold the flood back.
    channels = [
        grpc.aio.insecure_channel(f"127.0.0.1:{PORT}", [("grpc.use_local_subchannel_pool", 1)])
        for _ in range(8)
    ]
    start = time.perf_counter()
    async with asyncio.TaskGroup() as calls:
        for number in range(int(per_second * seconds)):
            await asyncio.sleep(max(start + number / per_second - time.perf_counter(), 0))
            calls.create_task(call(channels[number % len(channels)]))
    await asyncio.gather(*(channel.close() for channel in channels))
    assert set(refused) <= {grpc.StatusCode.RESOURCE_EXHAUSTED}, set(refused)
    return latencies, len(refused)


async def flood(keys: list[str], payload: bytes, capacity: float) -> None:
    alone, _ = await offer(keys[1], payload, 5, 4)
    started = time.perf_counter()
    (busy, shed), (quiet, refused) = await asyncio.gather(
        offer(keys[0], payload, 5 * capacity, 20), offer(keys[1], payload, 5, 20)
    )
    answered = (len(busy) + len(quiet)) / (time.perf_counter() - started)
    report(
        f"Answered at five times capacity, {shed:,} calls shed",
        100 * answered / capacity,
        "%",
        least=80,
    )
    report("  p99 of the busy key", np.percentile(busy, 99), "s", most=3)
    report(
        "  the quiet key's calls answered",
        100 * len(quiet) / (len(quiet) + refused),
        "%",
        least=100,
    )
    report("  the quiet key's p50, alone", np.median(alone) * 1e3, "ms")
    report("  the quiet key's p50, beside the flood", np.median(quiet) * 1e3, "ms")


if __name__ == "__main__":
    # Heavy enough that the client, which shares the cores, can offer five times the capacity.
    request = MineRoutinesRequest(
        events=encode(simulate(days=14, seed=4)[0]), min_support=0.1, all_patterns=True
    )
    payload = request.SerializeToString()
    with tempfile.TemporaryDirectory() as home:
        start = [DAYLOOM, "serve", "--port", PORT]
        with running(start, {"DAYLOOM_HOME": home}) as server:
            wait_until_answering(server, PORT, PATH, payload, least_bytes=100)
            capacity = h2load(server.pid, PORT, PATH, payload, 8, 5).per_second
            report("Capacity, mining two weeks", capacity, "calls/s")

            keys = [
                create_key(Path(home, "keys.json"), name, ["routines"], 1e6)
                for name in ("busy", "quiet")
            ]
            time.sleep(1)
            asyncio.run(flood(keys, payload, capacity))
