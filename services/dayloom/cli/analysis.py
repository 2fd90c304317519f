"""Makes a command line from a plugin's command."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

import typer

from dayloom.cli import options
from dayloom.cli.options import Paths, with_groups
from dayloom.events.data import Data
from dayloom.runtime import registry


def own_options(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The keyword options of a plugin's command, with their help as Typer wants it."""
    parameters = []
    for each in inspect.signature(function, eval_str=True).parameters.values():
        if each.kind is each.KEYWORD_ONLY:
            annotated = get_origin(each.annotation) is Annotated
            kind, help = get_args(each.annotation)[:2] if annotated else (each.annotation, "")
            names = [f"--{each.name.replace('_', '-')}"] if each.default is False else []
            option = typer.Option(*names, help=help)
            parameters.append(each.replace(annotation=Annotated[kind, option]))
    return parameters


def analysis_command(name: str) -> Callable[..., None]:
    command = registry.commands()[name]
    function = registry.load(command.run)

    def run(paths: Paths, *, reading: Any, output: Any, client: Any, **own: Any) -> None:
        output.answer(client.run(name, Data(paths, **reading), **own))

    paths = inspect.signature(run).parameters["paths"]
    run.__signature__ = inspect.Signature([paths, *own_options(function)])  # type: ignore[attr-defined]
    run.__doc__ = function.__doc__ or command.summary
    return with_groups(options.reading, options.output, options.client)(run)
