"""The part of a plugin that learns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from dayloom.learning.fitting import Fitting
from dayloom.learning.parameters import Bounds, Params, Range
from dayloom.plugin.model import Model

if TYPE_CHECKING:
    import polars as pl
    from google.protobuf.message import Message

    from dayloom.events.data import Data
    from dayloom.learning.metrics import Evaluation

Examples = TypeVar("Examples")


@dataclass(frozen=True)
class Loaded(Generic[Examples]):
    """Each person's examples, and what to tell the user about reading them."""

    people: dict[str, Examples]
    notes: Sequence[str] = ()


class Trainer(ABC, Generic[Examples]):
    """How a plugin learns and is scored. The platform does the splitting, tuning and storing.

    A trainer keeps nothing between calls: the platform makes a new one for each. Whatever `fit`
    needs from the data travels in the examples. A search loads the examples once, so a parameter
    that `load` reads cannot be searched.
    """

    defaults: ClassVar[Params] = {}  # Every parameter; `--set name=value` changes one.
    valid: ClassVar[Mapping[str, Bounds | Sequence[Any]]] = {}  # The platform refuses the rest.
    search_space: ClassVar[Mapping[str, Range | Sequence[Any]]] = {}
    split: ClassVar[str] = "up to five folds by person"
    tuning_folds: ClassVar[int] = 3  # Use 1 if `fit` reports epochs.
    learns: ClassVar[bool] = True  # False for rules that can only be evaluated.
    # Systems in an evaluation that are parts of the model. It must match all the others to serve.
    variants: ClassVar[Sequence[str]] = ()
    lower_is_better: ClassVar[bool] = False  # Of the first metric, which Tune optimises.

    def __init__(self, upstream: Mapping[str, Model], params: Params | None = None) -> None:
        self.upstream = upstream
        self.params = {**self.defaults, **(params or {})}

    @abstractmethod
    def load(self, data: Data) -> dict[str, Examples] | Loaded[Examples]:
        """Each person's examples. Nothing may be fitted here: test people are among them.

        With a plain dict, the user is shown the notes of `data.log`.
        """

    def folds(
        self, people: dict[str, Examples]
    ) -> Iterator[tuple[dict[str, Examples], dict[str, Examples]]]:
        """Training and test sides. Override it, and `split`, to split forward in time."""
        from dayloom.learning.splits import by_person

        return by_person(people)

    def describe_split(self, people: dict[str, Examples]) -> str:
        """How `folds` splits these people, for the model's card."""
        return self.split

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
