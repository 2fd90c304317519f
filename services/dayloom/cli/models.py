"""`plugins` and `models`."""

from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from dayloom.cli import options
from dayloom.cli.cards import show_card
from dayloom.cli.options import PluginName, with_groups
from dayloom.cli.output import Output, note
from dayloom.errors import InputError, ModelError
from dayloom.files import replacing
from dayloom.models import model_files, remote, store
from dayloom.plugin import Model, Plugin
from dayloom.runtime import registry

app = typer.Typer(help="List, show, export, import and pin models.", add_completion=False)

Tag = Annotated[str, typer.Argument(help="PLUGIN:VERSION, or PLUGIN for the one in use.")]
Version = Annotated[str | None, typer.Argument(hidden=True)]


def _tagged(tag: str, version: str | None = None) -> tuple[Plugin, str]:
    name, _, given = tag.partition(":")
    plugin = registry.plugin(name)
    return plugin, given or version or store.default_version(plugin)


def _trained(tag: str, version: str | None) -> Model:
    model = store.load(*_tagged(tag, version))
    if not model.card:
        raise InputError(f"{model.plugin} has no trained model; see `dayloom models list`")
    return model


def _summary(plugin: Plugin, version: str) -> dict[str, str | None]:
    try:
        model = store.load(plugin, version)
    except ModelError as error:
        return {"version": version, "trained_on": None, "data": str(error)}
    if plugin.needs_model and not model.files:
        return {"version": None, "trained_on": None, "data": f"run `dayloom train {plugin.name}`"}
    return {
        "version": model.version,
        "trained_on": model.trained_on,
        "data": model.card.get("data"),
    }


@with_groups(options.output)
def plugins(output: Output) -> None:
    """List the installed plugins and the model that each would serve."""
    rows = [
        {
            "plugin": plugin.name,
            "service": plugin.service,
            "model": summary["version"] or "untrained",
            "trained_on": summary["trained_on"],
            "served": "once enabled" if plugin.sensitive else "by default",
            "summary": plugin.summary,
        }
        for plugin in registry.plugins().values()
        for summary in [_summary(plugin, store.default_version(plugin))]
    ]
    output.write(pl.DataFrame(rows))


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        Output().write(_listing(None))


def _listing(name: str | None) -> pl.DataFrame:
    rows = []
    for plugin in [registry.plugin(name)] if name else registry.plugins().values():
        in_use = store.default_version(plugin)
        for version in ["bundled"] * bool(store.bundled(plugin)) + store.versions(plugin.name):
            summary = _summary(plugin, version)
            used = in_use in (version, summary["version"])
            states = ["bundled"] * (version == "bundled") + ["in use"] * used
            states += ["pinned"] * (used and bool(store.pinned(plugin.name)))
            rows.append({"plugin": plugin.name, **summary, "state": ", ".join(states)})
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
            scratch.write_bytes(model_files.to_archive(_trained(model, None)))
    else:
        destination = remote.publish(_trained(model, None), destination)
    note(f"exported {destination}")


@app.command("import")
def import_model(archive: Path) -> None:
    """Check an exported model and add it to the store."""
    model = model_files.from_archive(archive, str(archive))
    registry.plugin(model.plugin)
    store.save(model)
    note(f"stored {model.plugin}:{model.version}")


@app.command()
def pin(model: Tag, version: Version = None) -> None:
    """Use this version, whatever is trained later."""
    plugin, version = _tagged(model, version)
    store.pin(plugin, version)
    note(f"pinned {plugin.name}:{version}")


@app.command()
def unpin(plugin: PluginName) -> None:
    """Go back to using the newest model trained on real data."""
    store.pin(registry.plugin(plugin), None)


@app.command()
def delete(model: Annotated[str, typer.Argument(help="PLUGIN:VERSION")]) -> None:
    """Remove a stored version."""
    for name, version in registry.versions_by_plugin([model]).items():
        store.delete(registry.plugin(name), version)
