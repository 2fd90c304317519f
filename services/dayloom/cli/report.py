"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from dayloom.cli import options
from dayloom.cli.options import Paths, with_groups
from dayloom.cli.output import exit_on_failures, note, notes, progress
from dayloom.client import Client, Local
from dayloom.events.data import Data, ReadOptions
from dayloom.report.report import build_report


@with_groups(options.reading, options.client)
def report(
    paths: Paths,
    reading: ReadOptions,
    client: Client | Local,
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("report.html"),
    reports: Annotated[Path | None, typer.Option(help="Self-reports, to show stress too.")] = None,
) -> None:
    """Write one page that opens offline. It holds the log's app uses, so share it with care."""
    with progress("report") as show:
        found = build_report(client, Data(paths, **reading), reports=reports, progress=show)
    found.save(output)
    notes(found.notes)
    note(f"wrote {output}")
    exit_on_failures(found.failures)
