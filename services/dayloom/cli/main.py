"""The entry point. A command's module is imported only when that command runs."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from dayloom.errors import BusyError, DayloomError, UnavailableError
from dayloom.extras import naming_the_install_line, require
from dayloom.files import check_home
from dayloom.plugin import Command
from dayloom.runtime import registry

_BUILT_IN = {
    "Files": {
        "demo": Command(
            "dayloom.cli.demo:demo", "Start a server, send it a log, show the results."
        ),
        "check": Command("dayloom.cli.check:check", "Say what a log holds, and what looks wrong."),
        "report": Command(
            "dayloom.cli.report:report", "Write one page that shows a log's results."
        ),
        "convert": Command("dayloom.cli.logs:convert", "Write any log as Dayloom's own table."),
        "simulate": Command("dayloom.cli.logs:simulate", "Write a log of simulated people."),
        "batch": Command("dayloom.cli.batch:batch", "Run a plugin over many people on Ray Data."),
    },
    "Journal": {
        "upload": Command("dayloom.cli.journal:upload", "Add logs to a server's journal."),
        "export": Command("dayloom.cli.journal:export", "Write what it holds about a person."),
        "erase": Command("dayloom.cli.journal:erase", "Delete what it holds about a person."),
    },
    "Models": {
        "train": Command("dayloom.cli.learn:train", "Fit a plugin's model and store it."),
        "evaluate": Command("dayloom.cli.learn:evaluate", "Score a plugin beside its baselines."),
        "tune": Command("dayloom.cli.learn:tune", "Search a plugin's parameters with Ray Tune."),
        "models": Command("dayloom.cli.models:app", "List, show, export, import and pin models."),
    },
    "Serving": {
        "serve": Command("dayloom.cli.serve:serve", "Serve the plugins over gRPC."),
        "plugins": Command("dayloom.cli.models:plugins", "List the plugins and their models."),
        "keys": Command("dayloom.cli.keys:app", "Create, list and revoke API keys."),
        "drift": Command("dayloom.cli.drift:drift", "Compare traffic with a model's reference."),
    },
}
# The optional libraries that a command would otherwise miss only after its slow part.
_NEEDS = {
    "train": ["bentoml"],
    "tune": ["ray", "bentoml"],
    "batch": ["ray"],
    "drift": ["evidently"],
}
_STORE_A_MODEL = ("train", "tune")


class _Commands(TyperGroup):
    """Lists commands from their summaries, and builds only the one that is run."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        panels = {"Analyses": registry.commands(), **_BUILT_IN}
        for panel, commands in panels.items():
            for name, command in commands.items():
                self.add_command(TyperCommand(name, help=command.summary, rich_help_panel=panel))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        _, _, rest = super().resolve_command(ctx, args)
        name = args[0]
        built_in = {name: each for group in _BUILT_IN.values() for name, each in group.items()}
        if "--help" not in rest:
            require(*_NEEDS.get(name, ()))
            if name in _STORE_A_MODEL and not any(each.startswith("--bundle") for each in rest):
                check_home()
        if name in built_in:
            target = registry.load(built_in[name].run)
        else:
            from dayloom.cli.analysis import analysis_command

            target = analysis_command(name)
        if not isinstance(target, typer.Typer):
            target = _as_app(name, target)
        return name, typer.main.get_command(target), rest


def _as_app(name: str, function: Callable[..., None]) -> typer.Typer:
    single = typer.Typer(add_completion=False)
    context_settings = getattr(function, "context_settings", None)
    single.command(name, context_settings=context_settings)(function)
    return single


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


@app.callback(invoke_without_command=True)
def _dayloom(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    """Tasks, routines, next steps, stress and time-killing from smartphone usage logs."""
    if version:
        from importlib import metadata

        print(metadata.version("dayloom"))
        raise typer.Exit


def main() -> None:
    # OpenBLAS starts a spinning thread for each core, which only slows work on small arrays.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make a million objects that never die. Searching them for cycles, as they arrive and
    # again at exit, costs a fifth of a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        with naming_the_install_line():
            try:
                app()
            finally:
                sys.stdout.flush()  # At exit, a failure could no longer be reported.
    except DayloomError as error:
        _fail(str(error), status=1 if isinstance(error, UnavailableError | BusyError) else 2)
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        _drop_unwritten_output()
    except OSError as error:  # Such as a full disk, or a home that cannot be written.
        _drop_unwritten_output()
        cause = error.strerror or str(error)
        _fail(f"{error.filename}: {cause}" if error.filename else cause, status=2)


def _drop_unwritten_output() -> None:
    """Python would try to write it again at exit, and print that failure too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, *, status: int) -> NoReturn:
    from dayloom.cli.output import note

    note(f"error: {message}")
    sys.exit(status)
