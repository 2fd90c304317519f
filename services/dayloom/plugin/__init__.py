"""The whole plugin contract.

A plugin's package publishes one `Plugin` under the `dayloom.plugins` entry point. Its parts are
named as "module:attribute" and imported when used, so that listing plugins costs nothing.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Protocol, TypeVar

from dayloom.errors import DayloomError, InputError, LimitError

if TYPE_CHECKING:
    from pathlib import Path

    import polars as pl
    from google.protobuf.message import Message

    from dayloom.events.data import Data, Log
    from dayloom.events.events import Events
    from dayloom.learning.metrics import Evaluation

Response = TypeVar("Response", bound="Message")
Examples = TypeVar("Examples")
Params = Mapping[str, Any]
TrainedOn = Literal["real", "simulated", "rules"]


@dataclass(frozen=True)
class Command:
    """A `dayloom` command, which is also a call of the Python client.

    `run` names a function `(call: Caller, data: Data, *, option=default, ...) -> Answer`. Its
    docstring and keyword options, each `Annotated[type, "help"]`, make the command line.
    """

    run: str
    summary: str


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


@dataclass(frozen=True)
class Demo:
    """Simulated files, written to a folder, for `dayloom demo --all` and `simulate --plugin`."""

    data: Sequence[Path]  # For the plugin's first command,
    options: Params = field(default_factory=dict)  # with these options.
    training: Sequence[Path] = ()  # For a small model, if it needs one,
    params: Params = field(default_factory=dict)  # with these parameters.


@dataclass(frozen=True)
class Model:
    """A model as data, with the upstream models that it was trained with.

    A plugin with nothing trained gets one too: version "rules", no files, the current upstream.
    """

    plugin: str
    version: str = "rules"
    trained_on: TrainedOn = "rules"
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    upstream: Mapping[str, Model] = field(default_factory=dict)
    card: Mapping[str, Any] = field(default_factory=dict, repr=False)


class Servicer:
    """Has a method for each RPC, in snake case: `def segment(self, request) -> response`.

    Methods raise the errors of `dayloom.errors`, and several threads may call them at once.
    The platform fills in a response's `model` field.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    def warm_up(self) -> None:
        """Run the compiled code once. A server does this before it reports ready."""

    def observe(self, request: Any, response: Any) -> Mapping[str, float]:
        """Numbers about one answer for drift reports. They must not identify anyone."""
        return {}


class Caller(Protocol):
    """Sends a request to whichever plugin takes it, in process or over gRPC."""

    def __call__(self, request: Message, response: type[Response], /) -> Response: ...


@dataclass
class Answer:
    """What a command found."""

    table: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    response: Any = None  # The message behind the table, where that is one person's.
    failures: dict[str, str] = field(default_factory=dict)  # Why people are missing from it.


def each_person(log: Log, analyse: Callable[[Events], Answer]) -> Answer:
    """Everyone's answers as one, with a `user` column. One person's bad data stops no one else."""
    import numpy as np
    import polars as pl

    tables, notes, failures, response = {}, list(log.notes), dict(log.failures), None
    first_error: DayloomError | None = None
    for name, events in log.people.items():
        try:
            answer = analyse(events)
        except (InputError, LimitError) as error:
            failures[name], first_error = str(error), first_error or error
            continue
        response = answer.response if len(log) == 1 else None
        repairs = getattr(answer.response, "repairs", ())
        remarks = [*(f"{each.description}: {each.count:,}" for each in repairs), *answer.notes]
        notes += [f"{name}: {remark}" for remark in remarks] if len(log) > 1 else remarks
        tables[name] = answer.table
    if not tables:
        first_error = first_error or InputError(
            next(iter(failures.values()), "the log has no events")
        )
        first_error.failures = failures
        raise first_error
    rows = [table.height for table in tables.values()]
    user = pl.Series("user", list(tables)).gather(np.repeat(np.arange(len(rows)), rows))
    everyone = pl.concat(tables.values(), how="diagonal_relaxed")
    return Answer(pl.DataFrame([user, *everyone]), notes, response, failures)


@dataclass(frozen=True)
class Range:
    """Values to search between; whole numbers if both ends are."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Fitting:
    """What the platform lends to one fit."""

    # Takes a validation score, higher being better, after each epoch. Tune may end the fit there.
    report: Callable[[float], None] = lambda score: None
    progress: Callable[[str], None] = lambda status: None
    checkpoints: Path | None = None  # A folder that survives a killed run, to resume from.
    seed: int = 0


class Trainer(ABC, Generic[Examples]):
    """How a plugin learns and is scored. The platform does the splitting, tuning and storing."""

    defaults: ClassVar[Params] = {}  # Every parameter; `--set name=value` changes one.
    search_space: ClassVar[Mapping[str, Range | Sequence[Any]]] = {}
    split: str = "up to five folds by person"
    tuning_folds: ClassVar[int] = 3  # Use 1 if `fit` reports epochs.
    learns: ClassVar[bool] = True  # False for rules that can only be evaluated.
    lower_is_better: ClassVar[bool] = False  # Of the first metric, which Tune optimises.

    def __init__(self, upstream: Mapping[str, Model], params: Params | None = None) -> None:
        self.upstream = upstream
        self.params = {**self.defaults, **(params or {})}

    @abstractmethod
    def load(self, data: Data) -> dict[str, Examples]:
        """Each person's examples. Nothing may be fitted here: test people are among them."""

    def folds(
        self, people: dict[str, Examples]
    ) -> Iterator[tuple[dict[str, Examples], dict[str, Examples]]]:
        """Training and test sides. Override it, and `split`, to split forward in time."""
        from dayloom.learning.splits import by_person

        return by_person(people)

    @abstractmethod
    def fit(self, people: dict[str, Examples], fitting: Fitting) -> dict[str, bytes]:
        """The model's files: JSON, XGBoost's format or safetensors."""

    @abstractmethod
    def predict(self, model: Model, people: dict[str, Examples]) -> pl.DataFrame:
        """What the model and each baseline said beside the truth, in any layout `score` reads."""

    @abstractmethod
    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        """Metrics with intervals, for the model first and then each baseline."""

    def requests(self, people: dict[str, Examples]) -> Iterable[Message]:
        """Requests like those the model will get, from which its drift reference is taken."""
        return ()
