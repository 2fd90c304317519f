"""Commands that write logs."""

import inspect
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from dayloom.cli import options
from dayloom.cli.options import Paths, with_groups
from dayloom.cli.output import Output, exit_on_failures, note, notes
from dayloom.errors import InputError
from dayloom.events.data import ReadOptions, read
from dayloom.events.events import Events
from dayloom.events.frames import own_table
from dayloom.runtime import registry
from dayloom.simulation.people import simulate as simulate_people

_SIMULATION = inspect.signature(simulate_people).parameters  # For their defaults.


def _write_log(people: Iterable[Events], output: Output) -> None:
    tables = [own_table(person) for person in people]
    if not tables:
        raise InputError("the log has no events")
    table = pl.concat(tables, how="diagonal")
    if table.height:
        empty = [column.name for column in table if column.null_count() == table.height]
        table = table.drop(name for name in empty if name != "app")  # Every log needs `app`.
    output.write(table, default="csv")


@with_groups(options.reading, options.output)
def convert(paths: Paths, reading: ReadOptions, output: Output) -> None:
    """Write logs of any format as one table of Dayloom's own: in order, and without repeats."""
    from dayloom.events.timeline.cleaning import clean

    log = read(paths, **reading)
    cleaned = [clean(person) for person in log]
    _write_log((events for events, _ in cleaned), output)
    repairs = (
        f"{events.user}: {fault}: {count:,}"
        for events, faults in cleaned
        for fault, count in faults.items()
    )
    notes([*log.notes, *repairs])
    exit_on_failures(log.failures)


def _write_examples(plugin: str, folder: Path | None) -> None:
    from dayloom.training import demos

    if folder is None or folder.is_file() or any(folder.glob("*")):
        raise InputError("--plugin needs --output with a new or empty folder")
    files = demos.write_files(registry.plugin(plugin), folder)
    for purpose, paths in (("training", files.training), ("the command", files.data)):
        if paths:
            note(f"for {purpose}: {' '.join(map(str, paths))}")


@with_groups(options.output)
def simulate(
    output: Output,
    people: Annotated[int, typer.Option(min=1, help="How many.")] = _SIMULATION["people"].default,
    days: Annotated[int, typer.Option(min=1, max=700, help="For each.")] = _SIMULATION[
        "days"
    ].default,
    seed: Annotated[int, typer.Option(help="The same seed gives the same people.")] = _SIMULATION[
        "seed"
    ].default,
    fault: Annotated[
        list[str] | None,
        typer.Option(help="Add a fault of real logs, such as logger-gap. May be repeated."),
    ] = None,
    plugin: Annotated[
        str | None,
        typer.Option(help="Write this plugin's example files into the --output folder instead."),
    ] = None,
) -> None:
    """Write a log of simulated people. Its `task` column holds their true tasks."""
    if plugin:
        _write_examples(plugin, output.path)
    else:
        _write_log(simulate_people(people=people, days=days, seed=seed, faults=fault or ()), output)
