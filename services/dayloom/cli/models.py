"""`plugins` and `models`."""

from pathlib import Path
from typing import Annotated, NamedTuple

import polars as pl
import typer

from dayloom.cli import options
from dayloom.cli.cards import show_card
from dayloom.cli.options import PluginName, with_groups
from dayloom.cli.output import Output, note
from dayloom.errors import InputError, ModelError
from dayloom.files import replacing
from dayloom.models import model_files, remote, store
from dayloom.models.promotion import store_new_model
from dayloom.plugin import Model, Plugin
from dayloom.runtime import registry

app = typer.Typer(help="List, show, export, import and pin models.", add_completion=False)

Tag = Annotated[str, typer.Argument(help="PLUGIN:VERSION, or PLUGIN for the one in use.")]
# `PLUGIN VERSION` is accepted in place of `PLUGIN:VERSION`.
Version = Annotated[str | None, typer.Argument(hidden=True)]


def _tagged(tag: str, version: str | None = None) -> tuple[Plugin, str]:
    name, _, given = tag.partition(":")
    plugin = registry.plugin(name)
    return plugin, given or version or store.default_version(plugin)


def _trained(tag: str, version: str | None = None) -> Model:
    plugin, version = _tagged(tag, version)
    model = store.load(plugin, version)
    if not model.card:
        raise InputError(f"{model.plugin} has no trained model; see `dayloom models list`")
    return model


class _Summary(NamedTuple):
    version: str | None  # None for a plugin that needs a model and has none.
    trained_on: str | None
    data: str | None  # What it learned from, or else why it cannot be used.


def _summary(plugin: Plugin, version: str) -> _Summary:
    try:
        model = store.load(plugin, version)
    except ModelError as error:
        return _Summary(version=version, trained_on=None, data=str(error))
    if plugin.needs_model and not model.files:
        return _Summary(version=None, trained_on=None, data=f"run `dayloom train {plugin.name}`")
    return _Summary(version=model.version, trained_on=model.trained_on, data=model.card.get("data"))


@with_groups(options.output)
def plugins(output: Output) -> None:
    """List the installed plugins and the model that each would serve."""
    rows = []
    for plugin in registry.plugins().values():
        model = _summary(plugin, store.default_version(plugin))
        rows.append(
            {
                "plugin": plugin.name,
                "service": plugin.service,
                "model": model.version or "untrained",
                "trained_on": model.trained_on,
                "served": "once enabled" if plugin.sensitive else "by default",
                "summary": plugin.summary,
            }
        )
    output.write(pl.DataFrame(rows))


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        Output().write(_listing(None))


def _model_rows(plugin: Plugin) -> list[dict[str, str | None]]:
    versions = store.versions(plugin.name)
    if store.bundled(plugin):
        versions = ["bundled", *versions]
    in_use = store.default_version(plugin)
    rows = []
    for version in versions:
        summary = _summary(plugin, version)
        states = []
        if version == "bundled":
            states.append("bundled")
        if in_use in (version, summary.version):  # A bundled model also has a version of its own.
            states.append("in use")
            if store.pinned(plugin.name):
                states.append("pinned")
        elif store.is_held_back(plugin.name, version):
            states.append("held back")
        rows.append({"plugin": plugin.name, **summary._asdict(), "state": ", ".join(states)})
    return rows


def _listing(name: str | None) -> pl.DataFrame:
    listed = [registry.plugin(name)] if name else registry.plugins().values()
    rows = [row for plugin in listed for row in _model_rows(plugin)]
    columns = ("plugin", "version", "trained_on", "state", "data")
    return pl.DataFrame(rows, schema=dict.fromkeys(columns, pl.String))


@app.command("list")
@with_groups(options.output)
def list_models(output: Output, plugin: Annotated[str | None, typer.Argument()] = None) -> None:
    """List the bundled and stored models."""
    output.write(_listing(plugin))


@app.command()
@with_groups(options.output)
def show(output: Output, model: Tag, version: Version = None) -> None:
    """Show a model's card."""
    show_card(_trained(model, version).card, output)


@app.command()
def export(
    model: Tag,
    destination: Annotated[str, typer.Argument(help="A .zip file, or a folder or object store.")],
) -> None:
    """Write a model, with the upstream models that it needs, as one archive."""
    if destination.lower().endswith(".zip") and "://" not in destination:
        with replacing(Path(destination)) as scratch:
            scratch.write_bytes(model_files.to_archive(_trained(model)))
    else:
        destination = remote.publish(_trained(model), destination)
    note(f"exported {destination}")


@app.command("import")
def import_model(archive: Path) -> None:
    """Check an exported model and add it to the store."""
    model = model_files.from_archive(archive, label=str(archive))
    note(store_new_model(model))


@app.command()
def pin(model: Tag, version: Version = None) -> None:
    """Use this version, whatever is trained later."""
    plugin, version = _tagged(model, version)
    store.pin(plugin, version)
    note(f"pinned {plugin.name}:{version}")


@app.command()
def unpin(plugin: PluginName) -> None:
    """Go back to using the newest model that beat the one before it."""
    store.pin(registry.plugin(plugin), None)


@app.command()
def delete(model: Annotated[str, typer.Argument(help="PLUGIN:VERSION")]) -> None:
    """Remove a stored version."""
    for name, version in registry.versions_by_plugin([model]).items():
        store.delete(registry.plugin(name), version)
