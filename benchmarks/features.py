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


def shared_log() -> pl.DataFrame:
    """What both tools can read: an open for each use, and the screen's states."""
    log = pl.concat(own_table(person) for person in simulate(10, 120, seed=31))
    is_open = (pl.col("event") == "app_open") & ~pl.col("app").str.contains("launcher")
    is_state = pl.col("event").is_in(["screen_on", "screen_off", "lock", "unlock"])
    changes_app = pl.col("app").ne_missing(pl.col("app").shift())
    log = log.filter(is_open | is_state).filter(is_state | changes_app)
    return log.select("user", pl.col("time").str.to_datetime("%+", time_unit="ms"), "event", "app")


def main() -> None:
    log = shared_log()
    local = dayloom.Local()

    def features() -> int:
        """Starts from a DataFrame, as Niimpy does. The opens show that both counted the same."""
        people = dayloom.read(log)
        local.usage(people, by="day")
        return local.usage(people).table["opens"].sum()

    our_seconds, their_seconds = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.parquet")
        log.write_parquet(path)
        for _ in range(3):
            output = command(RIVALS / "niimpy/bin/python", HERE / "niimpy_features.py", path)
            seconds, opens = json.loads(output.splitlines()[-1])
            assert opens == features(), (opens, features())
            their_seconds.append(seconds)
            our_seconds.append(timed(features, 1))
    ours = statistics.median(our_seconds)
    theirs = statistics.median(their_seconds)
    report(f"Daily features of {log.height:,} events, 10 people", ours * 1e3, "ms")
    report("  against Niimpy", theirs / ours, "times", least=10)


if __name__ == "__main__":
    main()
