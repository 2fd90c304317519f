"""The memory of a server's processes over ten minutes of calls, with drift sampling on."""

import tempfile

from common import DAYLOOM, family, report
from load import h2load, running, wait_until_answering

from dayloom.runtime import registry
from serving import METHODS, requests

PORT, MINUTES = 21_210, 10

if __name__ == "__main__":
    work = [
        (PORT, f"/{registry.plugin(plugin).service}/{METHODS[plugin]}", body)
        for plugin, body in requests().values()
    ]
    with (
        tempfile.TemporaryDirectory() as samples,
        running([DAYLOOM, "serve", "--port", PORT, "--drift-location", samples]) as server,
    ):
        wait_until_answering(server, *work[0], least_bytes=100)
        memory, calls, seconds = [], 0.0, 60 / len(work)
        for _ in range(MINUTES):
            calls += seconds * sum(
                h2load(server.pid, *each, 16, seconds).per_second for each in work
            )
            memory.append(sum(each.memory_full_info().pss for each in family(server.pid)) / 1e6)
    print(f"MB after each minute of {calls:,.0f} calls:", *(f"{each:.0f}" for each in memory))
    # The first samples are written after a minute, which loads Polars and Arrow.
    report("Growth after the second minute", max(memory) / max(memory[:2]), "times", most=1.05)
