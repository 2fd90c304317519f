"""Daily app counts and durations, and screen counts and durations, beside Niimpy."""

import json
import statistics
import tempfile
from pathlib import Path

import polars as pl
from common import HERE, RIVALS, command, report, timed

import dayloom
from dayloom.events.frames import own_table
from dayloom.simulation.people import simulate

if __name__ == "__main__":
    # What both read: an open for each use, and the screen's states. Each starts from a DataFrame.
    log = pl.concat(own_table(person) for person in simulate(10, 120, seed=31))
    opens = (pl.col("event") == "app_open") & ~pl.col("app").str.contains("launcher")
    states = pl.col("event").is_in(["screen_on", "screen_off", "lock", "unlock"])
    log = log.filter(opens | states).filter(
        states | pl.col("app").ne_missing(pl.col("app").shift())
    )
    log = log.select("user", pl.col("time").str.to_datetime("%+", time_unit="ms"), "event", "app")
    local = dayloom.Local()

    def features() -> int:
        read = dayloom.read(log)
        local.usage(read, by="day")
        return local.usage(read).table["opens"].sum()

    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as name:
        log.write_parquet(path := Path(name, "log.parquet"))
        for _ in range(3):
            said = command(RIVALS / "niimpy/bin/python", HERE / "niimpy_features.py", path)
            seconds, counted = json.loads(said.splitlines()[-1])
            assert counted == features(), (counted, features())
            theirs.append(seconds)
            ours.append(timed(features, 1))
    report(
        f"Daily features of {log.height:,} events, 10 people", statistics.median(ours) * 1e3, "ms"
    )
    report(
        "  against Niimpy", statistics.median(theirs) / statistics.median(ours), "times", least=10
    )
