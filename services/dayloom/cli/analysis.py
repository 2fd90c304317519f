"""Makes a command line from a plugin's command."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

import typer

from dayloom.cli import options
from dayloom.cli.compiling import working
from dayloom.cli.options import PathsOrPerson, Person, with_groups
from dayloom.client.local import Local
from dayloom.runtime import registry


def own_options(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The keyword options of a plugin's command, with their help as Typer wants it."""
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    return [_as_option(each) for each in parameters if each.kind is each.KEYWORD_ONLY]


def _as_option(parameter: inspect.Parameter) -> inspect.Parameter:
    value_type = parameter.annotation
    help_text = ""
    if get_origin(value_type) is Annotated:
        value_type, help_text = get_args(value_type)[:2]
    if parameter.default is False:
        # Naming the flag stops Typer from adding a `--no-` form of it.
        option = typer.Option(f"--{parameter.name.replace('_', '-')}", help=help_text)
    else:
        option = typer.Option(help=help_text)
    return parameter.replace(annotation=Annotated[value_type, option])


def _plugins_run_here(command: str, client: Any) -> list[str]:
    if not isinstance(client, Local):
        return []
    plugin = registry.plugin_with(command)
    # Loading a neural plugin a second time would cost more than its few kernels do.
    own = [] if plugin.needs_model and not plugin.bundled else [plugin.name]
    return [*plugin.upstream, *own]


def analysis_command(name: str) -> Callable[..., None]:
    command = registry.commands()[name]
    function = registry.load(command.run)

    def run(
        paths: PathsOrPerson = None,
        *,
        person: Person = None,
        reading: Any,
        output: Any,
        client: Any,
        **own: Any,
    ) -> None:
        with working(name, plugins=_plugins_run_here(name, client)):
            answer = client.run(name, paths or None, person=person, **reading, **own)
        output.answer(answer)

    # Typer reads the signature, so the command's own options take the place of `**own` in it.
    declared = inspect.signature(run).parameters
    parameters = [declared["paths"], declared["person"], *own_options(function)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__doc__ = function.__doc__ or command.summary
    return with_groups(options.reading, options.output, options.client)(run)
