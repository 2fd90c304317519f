"""`batch`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from dayloom.batch.job import Job
from dayloom.batch.ray_steps import on_ray
from dayloom.cli import options
from dayloom.cli.analysis import own_options
from dayloom.cli.options import PluginName, RayAddress, with_groups
from dayloom.cli.output import exit_on_failures, note, notes, progress
from dayloom.cli.overwriting import refuse_to_overwrite
from dayloom.errors import InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.models import store
from dayloom.plugin import Plugin
from dayloom.runtime import registry
from dayloom.runtime.hosting import Host


def _parse(command: str, arguments: list[str]) -> dict[str, Any]:
    """The command's own options, from what `batch` did not recognise."""

    def collect(**given: Any) -> dict[str, Any]:
        return given

    function = registry.load(registry.commands()[command].run)
    collect.__signature__ = inspect.Signature(own_options(function))  # type: ignore[attr-defined]
    app = typer.Typer(add_completion=False)
    app.command()(collect)
    parse = typer.main.get_command(app)
    given = parse(args=arguments, prog_name=command, standalone_mode=False)
    # Workers have another working directory.
    return {
        name: value.resolve() if isinstance(value, Path) else value for name, value in given.items()
    }


def _plugin_and_command(name: str) -> tuple[Plugin, str]:
    """From a command's name, or from a plugin's, which stands for its first command."""
    for plugin in registry.plugins().values():
        if name in plugin.commands:
            return plugin, name
    plugin = registry.plugin(name)
    if not plugin.commands:
        raise InputError(f"{plugin.name} has no command to run")
    return plugin, next(iter(plugin.commands))


@with_groups(options.reading)
def batch(
    context: typer.Context,
    reading: ReadOptions,
    plugin: PluginName,
    input: Annotated[Path, typer.Argument(help="A log, or a folder of logs.")],
    output: Annotated[Path, typer.Argument(help="A folder for part-*.parquet and _failures.csv.")],
    ray_address: RayAddress = None,
    model: Annotated[list[str] | None, typer.Option(help="Use this PLUGIN:VERSION.")] = None,
) -> None:
    """Run a plugin over many people. Run it again to resume. Its command's options may follow.

    On a cluster, every node must see INPUT and OUTPUT at the same paths.
    """
    chosen, command = _plugin_and_command(plugin)
    versions = registry.versions_by_plugin(model or ())
    models = {chosen.name: store.choose(chosen, versions)}
    Host(chosen, models[chosen.name]).servicer  # noqa: B018 - refuses here, not on every worker.
    catalogue = reading.get("catalogue")
    if isinstance(catalogue, Path):
        reading = reading | {"catalogue": catalogue.resolve()}

    own_values = _parse(command, context.args)
    refuse_to_overwrite({"input": input, **own_values})
    job = Job.plan(
        command, Data(input, **reading), options=own_values, models=models, output=output
    )
    with progress("batch") as show:
        outcome = job.run(on_ray(ray_address), show)
    notes([*outcome.reading_notes, *outcome.notes])
    note(f"wrote {output}")
    exit_on_failures(outcome.failures)


# The options that `batch` does not know are left in `context.args`, for `_parse`.
batch.context_settings = {"allow_extra_args": True, "ignore_unknown_options": True}  # type: ignore[attr-defined]
