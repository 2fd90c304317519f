"""`batch`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from dayloom.batch.job import Job
from dayloom.cli import options
from dayloom.cli.analysis import own_options
from dayloom.cli.options import PluginName, RayAddress, with_groups
from dayloom.cli.output import exit_on_failures, note, progress
from dayloom.errors import InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.models import store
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
    given = typer.main.get_command(app)(arguments, command, standalone_mode=False)
    return {
        name: value.resolve() if isinstance(value, Path) else value for name, value in given.items()
    }


@with_groups(options.reading)
def batch(
    context: typer.Context,
    reading: ReadOptions,
    plugin: PluginName,
    input: Annotated[Path, typer.Argument(help="A Parquet or CSV file, or a folder of logs.")],
    output: Annotated[Path, typer.Argument(help="A folder for part-*.parquet and _failures.csv.")],
    ray_address: RayAddress = None,
    model: Annotated[list[str] | None, typer.Option(help="Use this PLUGIN:VERSION.")] = None,
) -> None:
    """Run a plugin over many people. Run it again to resume. Its command's options may follow.

    On a cluster, every node must see INPUT and OUTPUT at the same paths.
    """
    owners = (each for each in registry.plugins().values() if plugin in each.commands)
    chosen = next(owners, None) or registry.plugin(plugin)
    command = plugin if plugin in chosen.commands else next(iter(chosen.commands), None)
    if command is None:
        raise InputError(f"{chosen.name} has no command to run")
    versions = registry.versions_by_plugin(model or ())
    models = {chosen.name: store.choose(chosen, versions)}
    Host(chosen, models[chosen.name]).servicer  # noqa: B018 - refuses here, not on every worker.
    if isinstance(catalogue := reading.get("catalogue"), Path):
        reading["catalogue"] = catalogue.resolve()

    job = Job.plan(command, _parse(command, context.args), Data(input, **reading), models, output)
    with progress("batch") as show:
        failures = job.run(ray_address, show)
    note(f"wrote {output}")
    exit_on_failures(failures)


batch.context_settings = {"allow_extra_args": True, "ignore_unknown_options": True}  # type: ignore[attr-defined]
