"""Every plugin through each interface, for a day, a month and a year of one simulated person."""

import json
import os
import subprocess
import tempfile
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl
from common import DAYLOOM, report, require_isolation, timed

import dayloom
from dayloom.events.frames import dates, own_table
from dayloom.events.timeline import Timeline
from dayloom.models import store
from dayloom.runtime import registry
from dayloom.simulation.people import simulate
from dayloom.training import demos

SPANS = {"day": 1, "month": 36, "year": 360}
NEED_ONLY_A_LOG = (
    "usage",
    "sessions",
    "measures",
    "usual",
    "tasks",
    "routines",
    "routine-counts",
    "habits",
    "next-app",
    "long-session",
    "next-task",
    "demographics",
)


@contextmanager
def served(*flags: str) -> Iterator[dayloom.Client]:
    start = [DAYLOOM, "serve", "--port", "0", "--enable", "stress,demographics", *flags]
    with subprocess.Popen(start, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = json.loads(next(line for line in server.stderr if '"listening"' in line))[
                "address"
            ]
            with dayloom.Client(address, timeout=600) as client:
                yield client
        finally:
            server.terminate()


def inputs(folder: Path) -> Iterator[tuple[str, str, Path, dict]]:
    """Each case's name, span, file and options. A name's first word is the command."""
    for span, days in SPANS.items():
        [person] = simulate(days=days, seed=123)
        log, reports, patterns = (
            folder / f"{span}-{name}.csv" for name in ("log", "reports", "patterns")
        )
        own_table(person).write_csv(log)
        observed = Timeline(person).observed_days
        pl.DataFrame(
            {"user": person.user, "date": dates(observed), "stress": observed * 7 % 5 + 1}
        ).write_csv(reports)
        dayloom.Local().routines(person, min_days=1).table.select("pattern").write_csv(patterns)
        for name in NEED_ONLY_A_LOG:
            yield name, span, log, {}
        yield "next-app at unlock", span, log, {"at": "unlock"}
        yield "label", span, patterns, {}
        yield "stress", span, log, {"reports": reports}
        yield "time-killing", span, log, {}


def main(folder: Path) -> None:
    for plugin in registry.plugins().values():
        if plugin.needs_model and not plugin.bundled:
            model = demos.small_model(plugin, demos.write_files(plugin, folder / plugin.name))
            store.save(model)
            store.pin(plugin, model.version)
    cases, local = list(inputs(folder)), dayloom.Local()
    seconds = {case[:2]: [] for case in cases}
    memory = {}

    def through(client: dayloom.Client | dayloom.Local) -> None:
        for name, span, path, options in cases:
            data = path if name in ("label", "time-killing") else dayloom.read(path)
            run = partial(client.run, name.split()[0], data, **options)
            try:
                seconds[name, span].append(
                    timed(run, 1 if name in ("stress", "time-killing") else 5)
                )
            except dayloom.DayloomError:  # A day can be too little to go on.
                seconds[name, span].append(float("nan"))
                continue
            if client is local and span != "day":
                tracemalloc.start()
                run()
                memory[name, span] = tracemalloc.get_traced_memory()[1]
                tracemalloc.stop()

    through(local)
    for flags in ((), ("--ray",)):
        with served(*flags) as client:
            through(client)
    for name, span, path, options in cases:
        flags = [word for option, value in options.items() for word in (f"--{option}", value)]
        words = [DAYLOOM, name.split()[0], path, *flags, "--format", "csv"]
        run = partial(subprocess.run, words, capture_output=True)
        seconds[name, span].append(timed(run, 1))

    print(
        "| Command, in ms | Input | Python | gRPC | gRPC on Ray | Command line |\n"
        + "|---" * 6
        + "|"
    )
    for (name, span), each in sorted(seconds.items(), key=lambda item: item[0][0]):
        print(
            f"| {name} | {span} | "
            + " | ".join(f"{1e3 * s:,.{int(s < 0.01)}f}" for s in each)
            + " |"
        )
    for name in sorted({name for name, span in seconds if span == "year"}):
        report(
            f"{name}: time for ten times the input",
            seconds[name, "year"][0] / seconds[name, "month"][0],
            "times",
            most=12,
        )
        report(
            f"{name}: traced memory likewise",
            memory[name, "year"] / memory[name, "month"],
            "times",
            most=12,
        )


if __name__ == "__main__":
    require_isolation()
    with tempfile.TemporaryDirectory() as name:
        os.environ["DAYLOOM_HOME"] = name
        main(Path(name))
