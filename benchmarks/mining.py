"""The miner beside a Python n-gram counter and SPMF, and the whole command beside a script."""

import io
import re
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from common import DAYLOOM, HERE, RIVALS, command, crowd, medians, report
from plain_routines import count_ngrams

from dayloom.events.events import DAY, Events, Kind
from dayloom.events.timeline import Timeline
from dayloom.simulation.people import live, random_person
from dayloom_routines.api import END, mine, screen_sequence

DAYS = 120
MIN_DAYS = DAYS // 2
MAX_LENGTH = 8


def heavy_user() -> Events:
    """200,000 screens in 120 days: simulated days, squeezed in time."""
    person = random_person(3, seed=21)
    needs = {name: need._replace(per_day=need.per_day * 3) for name, need in person.needs.items()}
    log = live(replace(person, needs=needs), days=600)
    launchers = [code for code, app in enumerate(log.apps) if "launcher" in app]
    opens_app = (log.kind == Kind.APP_OPEN) & ~np.isin(log.app, launchers)
    turns_screen = np.isin(log.kind, [Kind.SCREEN_ON, Kind.SCREEN_OFF])
    log = log.take(opens_app | turns_screen).take(slice(200_000))
    elapsed = (log.time - log.time[0]) * ((DAYS * DAY - 1) / np.ptp(log.time))
    return replace(log, time=log.time[0] // DAY * DAY + elapsed.astype(np.int64), time_zone="")


def spmf(sessions: list, folder: Path) -> tuple[float, int]:
    """Its own report of its time, and its patterns of two or more. A day is one sequence."""
    days: dict[int, list[int]] = {}
    for day, screens in sessions:
        # A separator that occurs on one day only is never frequent, and breaks contiguity.
        days.setdefault(day, []).extend([*screens, 1_000 + day % 1_000])
    (folder / "in").write_text(
        "".join(" -1 ".join(map(str, day)) + " -1 -2\n" for day in days.values())
    )
    jar = next((RIVALS / "spmf").rglob("spmf.jar"))
    parameters = {
        "support": 0.5,
        "min_length": 2,
        "max_length": MAX_LENGTH,
        "required": "",
        "max_gap": 1,
    }
    printed = command(
        "java", "-jar", jar, "run", "CM-SPAM", folder / "in", folder / "out", *parameters.values()
    )
    milliseconds = int(re.search(r"Total time ~ (\d+) ms", printed)[1])
    patterns = (folder / "out").read_text().splitlines()
    return milliseconds / 1e3, len(patterns)


def kernels(folder: Path) -> None:
    log = heavy_user()
    sequence = screen_sequence(Timeline(log))
    ends = np.flatnonzero(sequence.token == END)
    runs = np.split(sequence.token, ends + 1)
    sessions = [
        (day, tuple(run[:-1].tolist()))
        for day, run in zip(sequence.day[ends].tolist(), runs, strict=False)
    ]
    ours = mine(sequence, min_days=MIN_DAYS, max_length=MAX_LENGTH, closed=False)
    theirs = count_ngrams(sessions, MIN_DAYS, MAX_LENGTH)
    assert {each.screens: each.days for each in ours} == {
        tuple(sequence.names[token] for token in run): days for run, days in theirs.items()
    }
    seconds = medians(
        {
            "kernel": lambda: mine(
                sequence, min_days=MIN_DAYS, max_length=MAX_LENGTH, closed=False
            ),
            "from events": lambda: mine(
                screen_sequence(Timeline(log)),
                min_days=MIN_DAYS,
                max_length=MAX_LENGTH,
                closed=False,
            ),
            "counter": lambda: count_ngrams(sessions, MIN_DAYS, MAX_LENGTH),
        },
        9,
    )
    report(f"Mining {len(log):,} events, {len(ours)} patterns", seconds["kernel"] * 1e3, "ms")
    report("  with the timeline built first", seconds["from events"] * 1e3, "ms")
    report(
        "  against a pruned n-gram counter",
        seconds["counter"] / seconds["kernel"],
        "times",
        least=25,
    )
    if not any((RIVALS / "spmf").rglob("spmf.jar")):
        print("  SPMF is not installed; put spmf.jar under benchmarks/.rivals/spmf")
        return
    times, patterns = zip(*(spmf(sessions, folder) for _ in range(3)), strict=True)
    assert set(patterns) == {len(ours)}, patterns
    report(
        "  against SPMF's CM-SPAM, gap 1",
        statistics.median(times) / seconds["kernel"],
        "times",
        least=100,
    )


def whole_command(folder: Path) -> None:
    path = folder / "log.csv"
    pl.concat(crowd(2_000_000, events_each=200_000)).sink_csv(path)
    runs = {
        "dayloom": lambda: command(DAYLOOM, "routines", path, "--all-patterns", "--format", "csv"),
        "script": lambda: command(sys.executable, HERE / "plain_routines.py", path),
    }
    ours, theirs = (
        pl.read_csv(io.StringIO(run()))["user", "pattern", "days"] for run in runs.values()
    )
    assert set(ours.rows()) == set(theirs.rows())
    seconds = medians(runs)
    report("`dayloom routines`, 2 million events", seconds["dayloom"], "s")
    report(
        "  against a plain Python script", seconds["script"] / seconds["dayloom"], "times", least=5
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        kernels(Path(name))
        whole_command(Path(name))
