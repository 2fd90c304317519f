"""Every command through each interface, on real phones and on ten times their size.

DAYLOOM_TEST_DATA names the folder of public data, as for the tests. Without it, or with
`--simulated`, the input is a month of one simulated person.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl
from common import DAYLOOM, repeated, report, require_isolation, timed

import dayloom
from dayloom.events.data import Log
from dayloom.events.events import Events
from dayloom.events.frames import dates, own_table
from dayloom.events.timeline import Timeline
from dayloom.models import store
from dayloom.runtime import registry
from dayloom.simulation.people import simulate
from dayloom.training import demos

AS_IT_IS, TENFOLD = "as it is", "ten times"
INTERFACES = ("Python", "gRPC", "By person", "gRPC on Ray", "Command line")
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
READ_A_FILE = ("label", "time-killing")
# Each takes a second or more, so these run on the first phone alone.
SLOW_COMMANDS = ("time-killing",)
SLOW_INTERFACES = ("Command line",)


class Phone(NamedTuple):
    id: str
    size: str
    file: Path
    log: Log
    reports: Path
    patterns: Path


class Case(NamedTuple):
    name: str  # Its first word is the command.
    phone: Phone
    file: Path
    options: dict

    @property
    def command(self) -> str:
        return self.name.split()[0]


@contextmanager
def served(*flags: str) -> Iterator[dayloom.Client]:
    start = [DAYLOOM, "serve", "--port", "0", "--enable", "stress,demographics", *flags]
    with subprocess.Popen(start, stderr=subprocess.PIPE, text=True) as server:
        try:
            listening = next(line for line in server.stderr if '"listening"' in line)
            with dayloom.Client(json.loads(listening)["address"], timeout=600) as client:
                yield client
        finally:
            server.terminate()


def exports(folder: Path) -> list[Path]:
    public = Path(os.environ.get("DAYLOOM_TEST_DATA", ""), "phones")
    if public.is_dir() and "--simulated" not in sys.argv:
        return sorted(public.glob("*.csv.gz"))
    print("The person is simulated. For real phones, set DAYLOOM_TEST_DATA.")
    own_table(simulate(days=36, seed=123)[0]).write_csv(folder / "simulated.csv")
    return [folder / "simulated.csv"]


def phones(folder: Path) -> Iterator[Phone]:
    """Each export as it is, and its days ten times over in Dayloom's own table."""
    for number, export in enumerate(exports(folder)):
        [person] = dayloom.read(export)
        tenfold = folder / f"tenfold-{number}.csv"
        own_table(repeated(person, 10 * len(person))).write_csv(tenfold)
        for size, file in ((AS_IT_IS, export), (TENFOLD, tenfold)):
            name = f"{number} {size}"
            log = dayloom.read(file)
            reports, patterns = folder / f"{name} reports.csv", folder / f"{name} patterns.csv"
            made_up_reports(next(iter(log))).write_csv(reports)
            dayloom.Local().routines(log).table.select("pattern").write_csv(patterns)
            yield Phone(id=name, size=size, file=file, log=log, reports=reports, patterns=patterns)


def made_up_reports(person: Events) -> pl.DataFrame:
    observed = Timeline(person).observed_days
    return pl.DataFrame({"date": dates(observed), "stress": observed * 7 % 5 + 1})


def cases_of(phone: Phone) -> Iterator[Case]:
    for name in (*NEED_ONLY_A_LOG, "time-killing"):
        yield Case(name, phone, phone.file, {})
    yield Case("next-app at unlock", phone, phone.file, {"at": "unlock"})
    yield Case("label", phone, phone.patterns, {})
    yield Case("stress", phone, phone.file, {"reports": phone.reports})


def with_events(client: dayloom.Client | dayloom.Local, case: Case) -> Callable[[], object]:
    data = case.file if case.command in READ_A_FILE else case.phone.log
    return partial(client.run, case.command, data, **case.options)


def by_person(client: dayloom.Client, case: Case) -> Callable[[], object]:
    return partial(client.run, case.command, person=case.phone.id, **case.options)


def on_the_command_line(case: Case) -> Callable[[], object]:
    flags = [word for option, value in case.options.items() for word in (f"--{option}", value)]
    words = [DAYLOOM, case.command, case.file, *flags, "--format", "csv"]
    return partial(subprocess.run, words, capture_output=True, check=True)


def once(run: Callable[[], object]) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def traced_peak(run: Callable[[], object]) -> int:
    tracemalloc.start()
    run()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


class Timings:
    def __init__(self, everyone: list[Phone]) -> None:
        self.first_phone = [phone.id for phone in everyone[:2]]
        self.cases = [
            case
            for phone in everyone
            for case in cases_of(phone)
            if case.name not in SLOW_COMMANDS or phone.id in self.first_phone
        ]
        # By name, size and interface, a figure for each phone.
        self.seconds: dict[tuple[str, str, str], list[float]] = defaultdict(list)

    def measure(self, interface: str, runner: Callable[[Case], Callable[[], object]]) -> None:
        is_slow = interface in SLOW_INTERFACES
        for case in self.cases:
            if is_slow and case.phone.id not in self.first_phone:
                continue
            if interface == "By person" and case.command in READ_A_FILE:
                continue
            run = runner(case)
            if is_slow or (case.name in SLOW_COMMANDS and case.phone.size == TENFOLD):
                seconds = once(run)  # An earlier case has warmed it up.
            else:
                seconds = timed(run, 1 if case.name in SLOW_COMMANDS else 3)
            self.seconds[case.name, case.phone.size, interface].append(seconds)

    def mean(self, name: str, size: str, interface: str) -> float:
        return statistics.fmean(self.seconds[name, size, interface] or [math.nan])

    def show(self) -> None:
        print(f"| Command, in ms | Input | {' | '.join(INTERFACES)} |")
        print("|---" * (2 + len(INTERFACES)) + "|")
        for name in sorted({case.name for case in self.cases}):
            for size in (AS_IT_IS, TENFOLD):
                means = [self.mean(name, size, interface) for interface in INTERFACES]
                cells = ["" if math.isnan(s) else f"{1e3 * s:,.{int(s < 0.01)}f}" for s in means]
                print(f"| {name} | {size} | {' | '.join(cells)} |")


def show_growth(timings: Timings, local: dayloom.Local) -> None:
    memory = {
        (case.name, case.phone.size): traced_peak(with_events(local, case))
        for case in timings.cases
        if case.phone.id in timings.first_phone
    }
    for name in sorted({name for name, _ in memory}):
        growth = timings.mean(name, TENFOLD, "Python") / timings.mean(name, AS_IT_IS, "Python")
        report(f"{name}: time for ten times the input", growth, "times", most=12)
        growth = memory[name, TENFOLD] / memory[name, AS_IT_IS]
        report(f"{name}: traced memory likewise", growth, "times", most=12)


def main(folder: Path) -> None:
    for plugin in registry.plugins().values():
        if plugin.needs_model and not plugin.bundled:
            model = demos.small_model(plugin, demos.write_files(plugin, folder / plugin.name))
            store.save(model)
            store.pin(plugin, model.version)
    everyone = list(phones(folder))
    sizes = [len(person) for phone in everyone[::2] for person in phone.log]
    print(f"Means over {len(sizes)} phone(s) of {', '.join(f'{size:,}' for size in sizes)} events.")
    timings, local = Timings(everyone), dayloom.Local()

    timings.measure("Python", partial(with_events, local))
    with served("--journal", str(folder / "journal.db")) as client:
        timings.measure("gRPC", partial(with_events, client))
        for phone in everyone:
            client.upload(phone.log, person=phone.id)
        timings.measure("By person", partial(by_person, client))
    with served("--ray") as client:
        timings.measure("gRPC on Ray", partial(with_events, client))
    timings.measure("Command line", on_the_command_line)
    timings.show()
    show_growth(timings, local)


if __name__ == "__main__":
    require_isolation()
    with tempfile.TemporaryDirectory() as name:
        os.environ["DAYLOOM_HOME"] = name
        main(Path(name))
