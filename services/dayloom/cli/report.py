"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from dayloom.cli import options
from dayloom.cli.compiling import working
from dayloom.cli.options import PathsOrPerson, Person, with_groups
from dayloom.cli.output import exit_on_failures, note, notes
from dayloom.client import Client, Local
from dayloom.client.commands import require_log_or_person
from dayloom.client.journal import stored_events, stored_reports
from dayloom.events.data import Data, ReadOptions
from dayloom.report.content import PLUGINS
from dayloom.report.report import build_report


@with_groups(options.reading, options.client)
def report(
    reading: ReadOptions,
    client: Client | Local,
    paths: PathsOrPerson = None,
    person: Person = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path(
        "report.html"
    ),
    reports: Annotated[Path | None, typer.Option(help="Self-reports, to show stress too.")] = None,
    scale_low: Annotated[float, typer.Option(help="The lowest answer in the reports.")] = 1,
    scale_high: Annotated[float, typer.Option(help="The highest answer in the reports.")] = 5,
    threshold: Annotated[
        float | None, typer.Option(help="A day is stressed from this answer. Default: the middle.")
    ] = None,
) -> None:
    """Write one page that opens offline. It holds the log's app uses, so share it with care."""
    scale = {"scale_low": scale_low, "scale_high": scale_high, "threshold": threshold}
    require_log_or_person(paths or None, person)
    with working("report", plugins=PLUGINS if isinstance(client, Local) else ()) as show:
        data = Data(paths if person is None else stored_events(client.call, person), **reading)
        stored = None if person is None or reports else stored_reports(client.call, person)
        found = build_report(
            client, data, reports=reports, stored_reports=stored, scale=scale, progress=show
        )
    found.save(output)
    notes(found.notes)
    note(f"wrote {output}")
    exit_on_failures(found.failures)
