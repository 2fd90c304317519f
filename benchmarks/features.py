"""Measures of phone use: a year of days, 10,000 windows, and those that Niimpy has, beside it."""

import json
import statistics
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import HERE, RIVALS, command, medians, report, timed

import dayloom
from dayloom.events.events import HOUR, Events
from dayloom.events.frames import own_table
from dayloom.events.wire import encode, pack
from dayloom.simulation.people import simulate
from dayloom.v1.usage_pb2 import MeasureUsageRequest, MeasureUsageResponse

WINDOWS = 10_000
# Niimpy has each of these for the screen's "on" and "use" states, and counts and time by app.
SHARED = ",".join(
    [
        *("sessions", "screen_seconds", "unlocks", "unlocked_seconds", "first_unlocked"),
        *(
            f"{period}_{statistic}_seconds"
            for period in ("session", "unlocked")
            for statistic in ("mean", "median", "min", "max", "sd")
        ),
    ]
)


def shared_log() -> pl.DataFrame:
    """What both tools can read: an open for each use, and the screen's states."""
    log = pl.concat(own_table(person) for person in simulate(10, 120, seed=31))
    is_open = (pl.col("event") == "app_open") & ~pl.col("app").str.contains("launcher")
    is_state = pl.col("event").is_in(["screen_on", "screen_off", "lock", "unlock"])
    changes_app = pl.col("app").ne_missing(pl.col("app").shift())
    log = log.filter(is_open | is_state).filter(is_state | changes_app)
    return log.select("user", pl.col("time").str.to_datetime("%+", time_unit="ms"), "event", "app")


def beside_niimpy() -> None:
    log = shared_log()
    local = dayloom.Local()

    def features() -> pl.DataFrame:
        """Starts from a DataFrame, as Niimpy does."""
        return local.measures(log, only=SHARED, apps="all").table

    # The opens show that both counted the same.
    our_opens = features().select(pl.col("^app:.*/opens$").sum()).sum_horizontal().item()
    our_seconds, their_seconds = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.parquet")
        log.write_parquet(path)
        for _ in range(3):
            output = command(RIVALS / "niimpy/bin/python", HERE / "niimpy_features.py", path)
            seconds, opens = json.loads(output.splitlines()[-1])
            assert opens == our_opens, (opens, our_opens)
            their_seconds.append(seconds)
            our_seconds.append(timed(features, 1))
    ours = statistics.median(our_seconds)
    theirs = statistics.median(their_seconds)
    report(f"Daily measures shared with Niimpy, {log.height:,} events", ours * 1e3, "ms")
    report("  against Niimpy", theirs / ours, "times", least=30)


def a_year(person: Events) -> None:
    local = dayloom.Local()
    seconds = medians(
        {"measures": lambda: local.measures(person), "usual": lambda: local.usual(person)}, 15
    )
    what = f"All daily measures of a year, {len(person):,} events"
    report(what, seconds["measures"] * 1e3, "ms", most=50)
    report("  what is usual, from that year", seconds["usual"] * 1e3, "ms")


def many_windows(person: Events) -> None:
    """One window over the whole log is one pass."""
    local = dayloom.Local()
    ends = np.random.default_rng(0).integers(person.time[0], person.time[-1], WINDOWS)

    def run(start: np.ndarray, end: np.ndarray) -> None:
        request = MeasureUsageRequest(events=encode(person))
        pack(request.windows, starts_unix_ms=start, ends_unix_ms=end)
        local.call(request, MeasureUsageResponse)

    seconds = medians(
        {
            "one pass": lambda: run(person.time[:1], person.time[-1:]),
            "2 hours": lambda: run(ends - 2 * HOUR, ends),
            "1 day": lambda: run(ends - 24 * HOUR, ends),
            "90 days": lambda: run(ends - 90 * 24 * HOUR, ends),
        },
        9,
    )
    one_pass = seconds.pop("one pass")
    report("All measures of that year as one window", one_pass * 1e3, "ms")
    for length, taken in seconds.items():
        report(
            f"  {WINDOWS:,} windows of {length}, against that", taken / one_pass, "times", most=2
        )


if __name__ == "__main__":
    [someone] = simulate(1, 365, seed=31)
    a_year(someone)
    many_windows(someone)
    beside_niimpy()
