"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from dayloom.cli import options
from dayloom.cli.options import Paths, with_groups
from dayloom.cli.output import exit_on_failures, left_out, note, notes, progress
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
        found = gather(client, Data(paths, **reading), reports=reports, progress=show)
    page = report_page(found.people, notes=found.notes + left_out(found.failures))
    with replacing(output) as scratch:
        scratch.write_text(page, encoding="utf-8")
    notes(found.notes)
    note(f"wrote {output}")
    exit_on_failures(found.failures)
