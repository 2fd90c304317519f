"""`demo`."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

import polars as pl
import typer

from dayloom.cli import options
from dayloom.cli.compiling import working
from dayloom.cli.glance import at_a_glance
from dayloom.cli.options import with_groups
from dayloom.cli.output import Output, left_out, note, notes, progress
from dayloom.cli.terminal import printable
from dayloom.client import Client
from dayloom.errors import DayloomError, NotReadyError
from dayloom.events.data import Data, ReadOptions
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.models import remote
from dayloom.plugin import Answer, Demo, Plugin
from dayloom.report.content import PLUGINS
from dayloom.report.report import Report, build_report
from dayloom.runtime import registry
from dayloom.simulation.people import simulate
from dayloom.training import demos

_ROWS = 10
_IN_THE_REPORT = ("tasks", "routines", "habits")


class _Exhibit(NamedTuple):
    """A plugin that `--all` shows."""

    plugin: Plugin
    files: Demo | None = None  # Its own simulated data, if a plain log does not show it off.
    model_tag: str | None = None  # The small model that was trained for it.


@contextmanager
def _server(folder: Path, arguments: Sequence[str]) -> Iterator[Client]:
    """A real server with a home and settings of its own, so that the user's are left alone."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("DAYLOOM_")
    }
    environment |= {"DAYLOOM_HOME": str(folder), "DAYLOOM_MODEL_SOURCE": str(folder)}
    # One worker is enough for one caller, and on a first run each would compile the same code.
    command = [sys.executable, "-m", "dayloom", "serve", "--port=0", "--workers=1", *arguments]
    in_servers_order = [name for name in registry.plugins() if name in PLUGINS]
    with ExitStack() as stack:
        with working("demo", plugins=in_servers_order) as show:
            show("starting a server")
            # The report needs a timeline here too. On a first run, this sets other cores compiling.
            Timeline(example_events())
            server = stack.enter_context(
                subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)
            )
            stack.callback(server.terminate)
            address = _wait_for_address(server.stderr or ())
        note(f"calling {address} over gRPC")
        yield stack.enter_context(Client(address))


def _wait_for_address(server_log: Iterable[str]) -> str:
    last_line = ""
    for line in server_log:
        if '"listening"' in line:
            return json.loads(line)["address"]
        last_line = line
    raise DayloomError(f"the server did not start: {last_line.strip()}")


def _show(title: str, answer: Answer, rows: pl.DataFrame) -> None:
    print(f"\n{printable(title)}: {rows.height} of {answer.table.height:,} rows", flush=True)
    if "user" in rows and rows["user"].n_unique() == 1:
        rows = rows.drop("user")
    Output().write(rows)
    notes(answer.notes + left_out(answer.failures))


def _prepare(plugin: Plugin, folder: Path) -> _Exhibit:
    if not plugin.demo:
        return _Exhibit(plugin)
    with progress(plugin.name) as show:
        show("simulating people, and training a small model if it needs one")
        files = demos.write_files(plugin, folder / "simulated" / plugin.name)
        model = demos.small_model(plugin, files)
    if model is None:
        return _Exhibit(plugin, files=files)
    remote.publish(model, str(folder))
    return _Exhibit(plugin, files=files, model_tag=f"{plugin.name}:{model.version}")


def _prepare_all(folder: Path) -> list[_Exhibit]:
    exhibits = []
    for plugin in registry.plugins().values():
        try:
            exhibits.append(_prepare(plugin, folder))
        except NotReadyError as error:
            note(f"leaving out {plugin.name}: {error}")
    return exhibits


def _serve_arguments(exhibits: Sequence[_Exhibit]) -> list[str]:
    arguments = []
    for exhibit in exhibits:
        if exhibit.files:
            arguments += ["--enable", exhibit.plugin.name]
        if exhibit.model_tag:
            arguments += ["--model", exhibit.model_tag]
    return arguments


def _show_report(client: Client, data: Data) -> Report:
    with working("analysing", plugins=()) as show:
        # The time-killing model of `--all` knows only its own simulated people.
        report = build_report(client, data, time_killing=False, progress=show)
    print("", *map(printable, at_a_glance(report.people[0])), sep="\n", flush=True)
    if len(report.people) > 1:
        note(f"that is the first of {len(report.people):,} people; the report has everyone")
    notes(report.notes + left_out(report.failures))
    return report


def _show_exhibit(client: Client, exhibit: _Exhibit, data: Data, source: str) -> None:
    """Run the plugin's first command that has not been shown yet."""
    commands = [name for name in exhibit.plugin.commands if name not in _IN_THE_REPORT]
    if not commands:
        return
    command = commands[0]
    if exhibit.files:
        answer = client.run(command, list(exhibit.files.data), **exhibit.files.options)
        title = f"{command}, on simulated people"
    else:
        answer = client.run(command, data)
        title = f"{command}, of {source}"
    _show(title, answer, answer.table.tail(_ROWS))


@with_groups(options.reading)
def demo(
    reading: ReadOptions,
    log: Annotated[list[Path] | None, typer.Argument(help="Default: a simulated person.")] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Train small models on simulated people and show every plugin."),
    ] = False,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path(
        "demo-report.html"
    ),
) -> None:
    """Start a server, send it a log through gRPC, show the main results and write the report."""
    data = Data(log or simulate(days=35), **reading)
    source = ", ".join(path.name for path in log) if log else "a simulated person"
    note(f"read {sum(map(len, data.log)):,} events of {source}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        exhibits = _prepare_all(folder) if everything else []
        with _server(folder, _serve_arguments(exhibits)) as client:
            _show_report(client, data).save(output)
            for exhibit in exhibits:
                _show_exhibit(client, exhibit, data, source)
    note(f"wrote {output}: open it in a browser")
