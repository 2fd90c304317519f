"""What the benchmarks share: timing, large logs, and a table of figures beside their targets."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from dayloom.events.events import DAY, Events
from dayloom.events.frames import own_table
from dayloom.simulation.people import simulate

HERE = Path(__file__).parent
RIVALS = HERE / ".rivals"
DAYLOOM = str(Path(sys.executable).with_name("dayloom"))


def medians(
    runs: dict[str, Callable[[], object]],
    repeats: int = 5,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Median seconds of interleaved repeats, after one round to warm up."""
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(repeats + 1):
        for name, run in runs.items():
            started = clock()
            run()
            seconds[name].append(clock() - started)
    return {name: statistics.median(each[1:]) for name, each in seconds.items()}


def timed(run: Callable[[], object], repeats: int = 5) -> float:
    return medians({"": run}, repeats)[""]


def cpu_timed(run: Callable[[], object], repeats: int = 1) -> float:
    return medians({"": run}, repeats, clock=time.process_time)[""]


def command(*arguments: object) -> str:
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def report(what: str, figure: float, unit: str, *, least: float = 0, most: float = 0) -> None:
    target = f"at least {least:,g}" if least else f"at most {most:,g}" if most else ""
    verdict = "" if not target else "met" if least <= figure <= (most or figure) else "MISSED"
    print(f"{what:<62} {figure:>12,.2f} {unit:<12} {target:<20} {verdict}", flush=True)


def repeated(person: Events, events: int) -> Events:
    """The person's days over and over, going back in time, up to this many events."""
    span = (np.ptp(person.time) // DAY + 1) * DAY
    rows = np.arange(-events, 0)
    log = person.take(rows % len(person))
    return replace(log, time=log.time + (rows // len(person)) * span)


def crowd(events: int, events_each: int = 100_000, seed: int = 11) -> list[pl.LazyFrame]:
    """Tables of ten simulated people under as many names as it takes."""
    people = [repeated(person, min(events_each, events)) for person in simulate(10, 14, seed)]
    tables = [own_table(each).lazy().select("time", "event", "app", "screen") for each in people]
    return [
        tables[number % 10].select(pl.lit(f"simulated-{number:05}").alias("user"), pl.all())
        for number in range(max(events // events_each, 1))
    ]


def cpu_seconds(pid: int) -> float:
    """The CPU time of a process and all below it."""
    return sum(sum(each.cpu_times()[:2]) for each in family(pid))


def family(pid: int) -> list:
    import psutil

    root = psutil.Process(pid)
    return [each for each in (root, *root.children(recursive=True)) if each.is_running()]


def require_isolation() -> None:
    """Some rivals listen on every interface, and Ray's own set-ups probe the network."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if routes:
        sys.exit(f"run {sys.argv[0]} through `make bench`, which cuts the network")
