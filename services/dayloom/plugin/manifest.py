"""What a plugin publishes about itself. Its parts are named, and imported only when used."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dayloom.learning.parameters import Params


def always(options: Params) -> bool:
    return True


def never(options: Params) -> bool:
    return False


def in_a_replay(options: Params) -> bool:
    return bool(options.get("replay"))


@dataclass(frozen=True)
class Command:
    """A `dayloom` command, which is also a call of the Python client.

    `run` names a function `(call: Caller, data: Data, *, option=default, ...) -> Answer`. Its
    docstring and keyword options, each `Annotated[type, "help"]`, make the command line.
    """

    run: str
    summary: str
    # Whether, with these options, each row is about its `date` or `time`. A date range then picks
    # rows from the whole log's answer. Otherwise the command is given only those days' events.
    has_dated_rows: Callable[[Params], bool] = never
    # Whether it only encodes the events, and reads no more of them than their clock. For someone
    # in a journal it then sends their name; any other command first fetches their events.
    only_sends_events: Callable[[Params], bool] = never


@dataclass(frozen=True)
class Plugin:
    name: str
    summary: str
    service: str  # The full name of its one gRPC service.
    protocol: str  # The generated module that defines that service.
    servicer: str
    trainer: str | None = None
    commands: Mapping[str, Command] = field(default_factory=dict)
    demo: str | None = None  # A function `(folder) -> Demo`, if a plain log does not show it off.
    bundled: str | None = None  # The package whose `model` folder is the default model.
    needs_model: bool = False  # If so, it refuses calls until it has one.
    model_format: int = 1  # Raise it when the files change, and keep reading the old ones.
    upstream: tuple[str, ...] = ()  # Plugins whose models it builds on.
    sensitive: bool = False  # If so, it is served only where the operator enables it.
    concurrency: int = 2  # How many threads may be in the servicer at once.
    # For a request that names a person in the journal: how many days each method needs, counted
    # back from the last event. A method that is not listed gets all that is stored.
    history_days: Mapping[str, int] = field(default_factory=dict)
    reads_self_reports: bool = False  # If so, the journal fills in `events.self_reports` too.
    untrained_advice: str = ""  # A sentence added to its refusal while it has no model.


@dataclass(frozen=True)
class Demo:
    """Simulated files, written to a folder, for `dayloom demo --all` and `simulate --plugin`."""

    data: Sequence[Path]  # What the plugin's first command is run on.
    options: Params = field(default_factory=dict)  # That command's options.
    training: Sequence[Path] = ()  # What a small model learns from, if the plugin needs one.
    params: Params = field(default_factory=dict)  # That model's parameters.
