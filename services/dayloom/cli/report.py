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
    scale_low: Annotated[float, typer.Option(help="The lowest answer in the reports.")] = 1,
    scale_high: Annotated[float, typer.Option(help="The highest answer in the reports.")] = 5,
    threshold: Annotated[
        float | None, typer.Option(help="A day is stressed from this answer. Default: the middle.")
    ] = None,
) -> None:
    """Write one page that opens offline. It holds the log's app uses, so share it with care."""
    scale = {"scale_low": scale_low, "scale_high": scale_high, "threshold": threshold}
    with progress("report") as show:
        data = Data(paths, **reading)
        found = build_report(client, data, reports=reports, scale=scale, progress=show)
    found.save(output)
    notes(found.notes)
    note(f"wrote {output}")
    exit_on_failures(found.failures)
