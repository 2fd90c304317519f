"""`upload`, `export` and `erase`, for a server's journal."""

from pathlib import Path
from typing import Annotated

import typer

from dayloom.cli import options
from dayloom.cli.options import Paths, with_groups
from dayloom.cli.output import Output, note, notes
from dayloom.client import Client, Local
from dayloom.errors import InputError
from dayloom.events.data import Data, ReadOptions

PersonId = Annotated[str, typer.Option(help="Their id in the journal.", show_default=False)]


def _remote(client: Client | Local) -> Client:
    if not isinstance(client, Client):
        raise InputError("a journal is kept by a server; pass --server HOST:PORT")
    return client


@with_groups(options.reading, options.output, options.client)
def upload(
    paths: Paths,
    reading: ReadOptions,
    output: Output,
    client: Client | Local,
    person: Annotated[
        str | None, typer.Option(help="The id for a log of one person. Default: each `user`.")
    ] = None,
    reports: Annotated[
        Path | None, typer.Option(help="A table of user, date or time, and self-reports.")
    ] = None,
) -> None:
    """Add logs to a server's journal. Uploading the same events again changes nothing."""
    output.answer(_remote(client).upload(Data(paths, **reading), person=person, reports=reports))


@with_groups(options.output, options.client)
def export(
    person: PersonId,
    output: Output,
    client: Client | Local,
    reports: Annotated[
        bool, typer.Option("--reports", help="Give their self-reports, not their events.")
    ] = False,
) -> None:
    """Write what a server's journal holds about a person, as Dayloom's own table."""
    answer = _remote(client).export(person, reports=reports)
    output.write(answer.table, default="csv")
    notes(answer.notes)


@with_groups(options.client)
def erase(person: PersonId, client: Client | Local) -> None:
    """Delete everything that a server's journal holds about a person."""
    _remote(client).erase(person)
    note("erased")
