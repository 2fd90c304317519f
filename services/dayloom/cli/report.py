"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from dayloom.cli import options
from dayloom.cli.options import Paths, with_groups
from dayloom.cli.output import exit_on_failures, note, notes, progress
from dayloom.client import Client, Local
from dayloom.events.data import Data, ReadOptions
from dayloom.files import replacing
from dayloom.report.content import gather
from dayloom.report.pages import report_page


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
        people, whole = gather(client, Data(paths, **reading), reports, show)
    left_out = [f"left out {person}: {cause}" for person, cause in whole.failures.items()]
    with replacing(output) as scratch:
        scratch.write_text(report_page(people, [*whole.notes, *left_out]), "utf-8")
    notes(whole.notes)
    note(f"wrote {output}")
    exit_on_failures(whole.failures)
