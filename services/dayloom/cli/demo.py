"""`demo`."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from dayloom.cli import options
from dayloom.cli.options import with_groups
from dayloom.cli.output import Output, note, notes, printable, progress
from dayloom.client import Client
from dayloom.errors import DayloomError, NotReadyError
from dayloom.events.data import Data, ReadOptions
from dayloom.models import remote
from dayloom.plugin import Answer, Demo, Plugin
from dayloom.runtime import registry
from dayloom.simulation.people import simulate
from dayloom.training import demos

_ROWS = 10


@contextmanager
def _server(folder: Path, *arguments: str) -> Iterator[Client]:
    """A real server with a home and settings of its own, so that the user's are left alone."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("DAYLOOM_")
    }
    environment |= {"DAYLOOM_HOME": str(folder), "DAYLOOM_MODEL_SOURCE": str(folder)}
    command = [sys.executable, "-m", "dayloom", "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            said = []
            with progress("starting a server") as show:
                show("the first start compiles some code, which takes up to a minute")
                for line in server.stderr or ():
                    said.append(line)
                    if '"listening"' in line:
                        break
                else:
                    raise DayloomError(f"the server did not start: {said[-1:]}")
            address = json.loads(said[-1])["address"]
            note(f"calling {address} over gRPC")
            with Client(address) as client:
                yield client
        finally:
            server.terminate()


def _show(title: str, answer: Answer, rows: pl.DataFrame) -> None:
    print(f"\n{printable(title)}: {rows.height} of {answer.table.height:,} rows", flush=True)
    Output().write(
        rows.drop("user", strict=False) if "user" in rows and rows["user"].n_unique() == 1 else rows
    )
    notes([*answer.notes, *(f"left out {who}: {why}" for who, why in answer.failures.items())])


def _prepared(plugin: Plugin, folder: Path) -> tuple[Demo, str | None]:
    """The plugin's simulated files, and the tag of a small model if it needs one."""
    with progress(plugin.name) as show:
        show("simulating people, and training a small model if it needs one")
        files = demos.write_files(plugin, folder / "simulated" / plugin.name)
        model = demos.small_model(plugin, files)
    if model is None:
        return files, None
    remote.publish(model, str(folder))
    return files, f"{plugin.name}:{model.version}"


@with_groups(options.reading)
def demo(
    reading: ReadOptions,
    log: Annotated[list[Path] | None, typer.Argument(help="Default: a simulated person.")] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Train small models on simulated people and show every plugin."),
    ] = False,
) -> None:
    """Start a server, send it a log through gRPC, and show the tasks and routines."""
    data = Data(log or simulate(days=21), **reading)
    source = ", ".join(path.name for path in log) if log else "a simulated person"
    note(f"read {sum(map(len, data.log)):,} events of {source}")
    with tempfile.TemporaryDirectory() as name:
        folder, arguments, prepared = Path(name), [], {}
        shown = list(registry.plugins().values()) if everything else []
        for plugin in [each for each in shown if each.demo]:
            try:
                prepared[plugin.name], tag = _prepared(plugin, folder)
                arguments += ["--enable", plugin.name, *(["--model", tag] if tag else [])]
            except NotReadyError as error:
                note(f"leaving out {plugin.name}: {error}")
                shown.remove(plugin)
        only = [] if everything else ["--plugin", "segmentation,routines,labeler"]
        with _server(folder, *arguments, *only) as client:
            tasks = client.tasks(data, by="task")
            _show(
                f"The latest tasks of {source}",
                tasks,
                tasks.table.drop("task", "ongoing").tail(_ROWS),
            )
            routines = client.routines(data)
            _show(f"Routines of {source}", routines, routines.table.head(_ROWS))
            for plugin in shown:
                command = next((c for c in plugin.commands if c not in ("tasks", "routines")), None)
                if command and (files := prepared.get(plugin.name)):
                    answer = client.run(command, list(files.data), **files.options)
                    _show(f"{command}, on simulated people", answer, answer.table.tail(_ROWS))
                elif command:
                    answer = client.run(command, data)
                    _show(f"{command}, of {source}", answer, answer.table.tail(_ROWS))
