"""`keys`."""

from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from dayloom.cli import options
from dayloom.cli.options import split_commas, with_groups
from dayloom.cli.output import Output, note
from dayloom.journal.manifest import JOURNAL
from dayloom.runtime import registry
from dayloom.serving.security.keys import create_key, read_keys, revoke_key
from dayloom.serving.settings import Settings, served_by_default

app = typer.Typer(
    help="Create, list and revoke API keys. A running server follows within a second.",
    add_completion=False,
    no_args_is_help=True,
)

KeysFile = Annotated[Path | None, typer.Option(help="Default: keys.json in DAYLOOM_HOME.")]


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="The partner's name, as metrics will show it.")],
    scope: Annotated[
        list[str] | None,
        typer.Option(
            help="A plugin that it may call, or journal. Default: all plugins but the sensitive."
        ),
    ] = None,
    rate: Annotated[float, typer.Option(help="Calls a second, on each gateway.")] = 200,
    partner: Annotated[
        str, typer.Option(help="Share the journal's people with this other key name.")
    ] = "",
    keys_file: KeysFile = None,
) -> None:
    """Create a key and print it. Only its hash is stored."""
    asked = split_commas(scope)
    scopes = [registry.plugin(each).name for each in asked if each != JOURNAL.name]
    scopes = scopes or served_by_default()
    if JOURNAL.name in asked:
        scopes.append(JOURNAL.name)
    path = Settings.load(keys_file=keys_file).keys_path
    print(create_key(path, name, scopes=scopes, calls_per_second=rate, partner=partner))
    note(f"added {name} to {path}; the key is shown only this once")


@app.command("list")
@with_groups(options.output)
def list_keys(output: Output, keys_file: KeysFile = None) -> None:
    """List the keys."""
    keys = read_keys(Settings.load(keys_file=keys_file).keys_path)
    schema = {
        "name": str,
        "scopes": list[str],
        "calls_per_second": float,
        "created": str,
        "partner": str,
    }
    output.write(pl.DataFrame([vars(key) for key in keys], schema=schema))


@app.command()
def revoke(name: str, keys_file: KeysFile = None) -> None:
    """Revoke a key."""
    revoke_key(Settings.load(keys_file=keys_file).keys_path, name)
    note(f"revoked {name}")
