"""Reading, segmentation and start-up against their targets."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from common import DAYLOOM, command, crowd, repeated, report, timed

import dayloom
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.simulation.people import simulate
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse

# A process of its own, so that its peak memory is the reading's.
READER = """
import json, sys, time
import dayloom
from dayloom.events.timeline import Timeline
[Timeline(person) for person in dayloom.read(sys.argv[1])]
started = time.perf_counter()
timelines = [Timeline(person) for person in dayloom.read(sys.argv[2])]
seconds = time.perf_counter() - started
peak = next(line for line in open("/proc/self/status") if "VmHWM" in line)
print(json.dumps([seconds, int(peak.split()[1]) * 1024]))
"""


def reading(folder: Path) -> None:
    seconds, tiny = {}, folder / "tiny.csv"
    pl.concat(crowd(1_000)).sink_csv(tiny)
    for events in (1_000_000, 10_000_000):
        pl.concat(crowd(events)).sink_csv(path := folder / "log.csv")
        runs = sorted(
            json.loads(command(sys.executable, "-c", READER, tiny, path)) for _ in range(3)
        )
        seconds[events], peak = runs[1]
    size = path.stat().st_size / events
    report(
        f"CSV to timeline, 10 million events of {size:.0f} bytes",
        10 / seconds[events],
        "million/s",
        least=3,
    )
    report("  peak memory, the libraries included", peak / events, "bytes/event", most=100)
    report(
        "  time for ten times the input", seconds[events] / seconds[events // 10], "times", most=12
    )


def segmentation() -> None:
    local = dayloom.Local()
    request = SegmentRequest(events=encode(repeated(simulate(days=60, seed=5)[0], 3_000_000)))
    uses = len(local.call(request, SegmentResponse).uses.task_ids)
    seconds = timed(lambda: local.call(request, SegmentResponse))
    report(
        "Segmentation, request to response, one core",
        uses / seconds / 1e3,
        "thousand uses/s",
        least=200,
    )


def first_answer() -> float:
    [person] = simulate(days=1)
    Timeline(person)
    started = time.perf_counter()
    with subprocess.Popen([DAYLOOM, "serve", "--port", "0"], stderr=subprocess.PIPE) as server:
        with dayloom.Client(json.loads(server.stderr.readline())["address"]) as client:
            client.call(SegmentRequest(events=encode(person)), SegmentResponse)
        seconds = time.perf_counter() - started
        server.terminate()
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        reading(Path(name))
    segmentation()
    report(
        "`dayloom serve` to its first answer",
        sorted(first_answer() for _ in range(6))[2],
        "s",
        most=2,
    )
    report("`dayloom --help`", timed(lambda: command(DAYLOOM, "--help"), 9), "s", most=0.3)
