"""The groups of options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from dayloom.cli.output import Format, Output
from dayloom.cli.overwriting import refuse_to_overwrite
from dayloom.events.data import ReadOptions
from dayloom.runtime import registry

if TYPE_CHECKING:
    from dayloom.client import Client, Local

Paths = Annotated[list[Path], typer.Argument(help="Files or folders.", show_default=False)]
PathsOrPerson = Annotated[
    list[Path] | None,
    typer.Argument(help="Files or folders; or pass --person.", show_default=False),
]
Person = Annotated[
    str | None, typer.Option(help="In place of files: someone in the journal of --server.")
]
PluginName = Annotated[str, typer.Argument(help="See `dayloom plugins`.", show_default=False)]
RayAddress = Annotated[
    str | None, typer.Option(help="An existing Ray cluster. Without it, a local one is started.")
]


def _panel(title: str) -> Callable[..., Any]:
    """A maker of options that `--help` lists under this title."""

    def option(help: str, *names: str, envvar: str | None = None) -> Any:
        return typer.Option(
            *names, help=help, envvar=envvar, rich_help_panel=title, show_default=False
        )

    return option


_reading = _panel("Reading")
_writing = _panel("Output")
_calling = _panel("Server")


def split_commas(values: list[str] | None) -> list[str]:
    """The names in an option that may be repeated, and may hold several between commas."""
    return [name.strip() for value in values or () for name in value.split(",")]


def reading(
    time_zone: Annotated[
        str | None,
        _reading("IANA zone for times that have no offset.", envvar="DAYLOOM_TIME_ZONE"),
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, _reading("How to read a date such as 03/04/2024.")
    ] = None,
    reader: Annotated[str | None, _reading("The log format, if it is not recognised.")] = None,
    user_from: Annotated[
        Literal["file", "folder"] | None,
        _reading("Name people after their file or folder, where logs have no user column."),
    ] = None,
    device_row: Annotated[
        list[str] | None,
        _reading("A name that is no app, with its event, such as 'Dark=screen_off'."),
    ] = None,
    catalogue: Annotated[
        Path | None, _reading("A table of app and category.", envvar="DAYLOOM_CATALOGUE")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        _reading("Apps that are not usage, separated by commas.", envvar="DAYLOOM_EXCLUDE"),
    ] = None,
    day_start_hour: Annotated[
        int | None,
        _reading("The local hour at which a day starts.", envvar="DAYLOOM_DAY_START_HOUR"),
    ] = None,
    first_day: Annotated[str | None, _reading("Leave out the days before this date.")] = None,
    last_day: Annotated[str | None, _reading("Leave out the days after this date.")] = None,
    as_of: Annotated[
        str | None, _reading("What time it is now, if the log is still going.")
    ] = None,
) -> ReadOptions:
    return ReadOptions(
        time_zone=time_zone,
        date_order=date_order,
        reader=reader,
        user_from=user_from,
        device_rows=_events_by_name(device_row or []) or None,
        catalogue=catalogue,
        exclude=split_commas(exclude),
        day_start_hour=day_start_hour,
        first_day=first_day,
        last_day=last_day,
        as_of=as_of,
    )


def _events_by_name(pairs: list[str]) -> dict[str, str]:
    events = {}
    for pair in pairs:
        name, _, event = pair.rpartition("=")
        if not name.strip():
            raise typer.BadParameter(f"write {pair!r} as NAME=EVENT", param_hint="--device-row")
        events[name.strip()] = event.strip().lower()
    return events


def output(
    format: Annotated[
        Format | None, _writing("Default: from the output file's name, or else table.")
    ] = None,
    output: Annotated[Path | None, _writing("Write to this file.", "--output", "-o")] = None,
) -> Output:
    return Output(format=format, path=output)


def client(
    server: Annotated[
        str | None, _calling("Call the server at HOST:PORT.", envvar="DAYLOOM_SERVER")
    ] = None,
    key: Annotated[str | None, _calling("Its API key.", envvar="DAYLOOM_KEY")] = None,
    tls: Annotated[bool | None, _calling("Default: TLS unless the host is loopback.")] = None,
    ca: Annotated[Path | None, _calling("The authority that signed its certificate.")] = None,
    certificate: Annotated[Path | None, _calling("Your certificate, for mutual TLS.")] = None,
    private_key: Annotated[Path | None, _calling("That certificate's key.")] = None,
    model: Annotated[
        list[str] | None, _calling("Without a server: use this PLUGIN:VERSION.")
    ] = None,
) -> "Client | Local":
    from dayloom.client import Client, Local

    if server is None:
        return Local(registry.versions_by_plugin(model or ()))
    if model:
        raise typer.BadParameter("a server chooses its own models", param_hint="--model")
    return Client(server, key=key, tls=tls, ca=ca, certificate=certificate, private_key=private_key)


def with_groups(
    *groups: Callable[..., Any],
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command each group's options. It gets the group's result under the group's name.

    With `@with_groups(output)`, a command has `--format` and `--output` on the command line, and
    its `output` parameter receives the `Output` that the function `output` makes of them.
    """
    options_of = {group: inspect.signature(group).parameters for group in groups}
    group_names = {group.__name__ for group in groups}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            refuse_to_overwrite(given)
            results = {}
            for group, options in options_of.items():
                values = {name: given.pop(name) for name in options}
                results[group.__name__] = group(**values)
            command(**given, **results)

        # Typer builds the command line from this signature.
        declared = inspect.signature(command).parameters.values()
        parameters = [each for each in declared if each.name not in group_names]
        for options in options_of.values():
            parameters += options.values()
        # Only keyword parameters may come in any order, with or without a default.
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate
