"""Learns the population and the two networks from logs. It needs no labels."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
import safetensors.numpy

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.learning.metrics import Evaluation
from dayloom.learning.splits import by_person
from dayloom.plugin import Bounds, Fitting, Model, Params, Range, Trainer
from dayloom.simulation import SIMULATED_PREFIX
from dayloom.v1.next_app_pb2 import PredictNextAppRequest
from dayloom_next_app import scoring
from dayloom_next_app.census import take_census
from dayloom_next_app.descent import fit_network, log_loss
from dayloom_next_app.examples import draw_examples
from dayloom_next_app.network import Network
from dayloom_next_app.person import Person
from dayloom_next_app.predictor import ARRAYS_FILE, POPULATION_FILE, Predictor

MIN_SWITCHES = 100
_TESTED_SHARE = 0.2
_MAX_WATCHED = 4_000
_DESCENT_OF_LEVELS: Params = {
    "hidden_units": 16,
    "epochs": 3,
    "learning_rate": 0.01,
    "weight_decay": 0.05,
}


class Log(NamedTuple):
    events: Events
    switches: int
    first_row: int = 1  # Earlier switches are history only, and are not scored.

    @classmethod
    def of(cls, events: Events) -> "Log":
        return cls(events, max(Person(events).last_row - 1, 0))


class NextAppTrainer(Trainer[Log]):
    defaults: ClassVar[Params] = {
        "hidden_units": 64,
        "epochs": 4,
        "learning_rate": 0.004,
        "weight_decay": 0.05,
        "max_examples": 100_000,
        "name_apps": True,
    }
    valid: ClassVar = {
        "hidden_units": Bounds(at_least=1),
        "epochs": Bounds(at_least=1),
        "learning_rate": Bounds(at_least=0),
        "weight_decay": Bounds(at_least=0),
        "max_examples": Bounds(at_least=MIN_SWITCHES),
    }
    # Not `epochs`: early stopping compares trials epoch by epoch.
    search_space: ClassVar = {
        "hidden_units": (16, 32, 64, 96),
        "learning_rate": Range(0.0005, 0.02, log=True),
        "weight_decay": Range(0.003, 3.0, log=True),
    }
    tuning_folds = 1

    def load(self, data: Data) -> dict[str, Log]:
        logs = {name: Log.of(events) for name, events in data.log.people.items()}
        people = {name: log for name, log in logs.items() if log.switches}
        if not people:
            raise InputError("the log has no switch from one app to another")
        return people

    def describe_split(self, people: dict[str, Log]) -> str:
        tested = _tested(people)
        split = self.split if len(tested) > 1 else "the last fifth of one person's switches"
        if len(tested) < len(people):
            split += "; simulated people are only trained on"
        return split

    def folds(self, people: dict[str, Log]) -> Iterator[tuple[dict[str, Log], dict[str, Log]]]:
        tested = _tested(people)
        others = {name: log for name, log in people.items() if name not in tested}
        for training, test in by_person(tested) if len(tested) > 1 else [_forward(tested)]:
            yield training | others, test

    def fit(self, people: dict[str, Log], fitting: Fitting) -> dict[str, bytes]:
        if (switches := sum(log.switches for log in people.values())) < MIN_SWITCHES:
            raise InputError(
                f"training needs at least {MIN_SWITCHES} switches from one app to another, beside "
                f"those held out to test on; there are {switches}. Add days or people"
            )
        params, random = self.params, np.random.default_rng(fitting.seed)
        persons = [Person(log.events) for log in people.values()]
        population = take_census(persons, name_apps=params["name_apps"], seed=fitting.seed)
        apps, levels = draw_examples(persons, params["max_examples"], random)

        drawn = random.permutation(len(apps.chosen))
        watched, order = np.split(drawn, [min(len(drawn) // 20, _MAX_WATCHED)])
        validation, epochs = apps.take(watched), count(1)

        def report(network: Network) -> None:
            loss = log_loss(network, validation)
            fitting.progress(f"epoch {next(epochs)}, log loss {loss:.3f}")
            fitting.report(-loss)

        of_apps = fit_network(
            apps, random, order, report, **{name: params[name] for name in _DESCENT_OF_LEVELS}
        )
        of_levels = fit_network(levels, random, np.arange(len(levels.chosen)), **_DESCENT_OF_LEVELS)
        arrays = population.arrays() | of_apps.arrays("apps") | of_levels.arrays("levels")
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise InputError("training diverged; lower learning_rate or weight_decay")
        return {ARRAYS_FILE: safetensors.numpy.save(arrays), POPULATION_FILE: population.text()}

    def predict(self, model: Model, people: dict[str, Log]) -> pl.DataFrame:
        predictor = Predictor(model)
        return pl.concat(
            scoring.outcomes(predictor, log.events, log.first_row).with_columns(user=pl.lit(name))
            for name, log in people.items()
        )

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: dict[str, Log]) -> Iterable[PredictNextAppRequest]:
        weeks = daily_uploads((log.events for log in _tested(people).values()), history_days=7)
        for person in map(Person, weeks):
            if person.last_row > 1:
                yield PredictNextAppRequest(events=encode(person.before(person.last_row - 1)))


def _tested(people: dict[str, Log]) -> dict[str, Log]:
    """The real people, if there are any: simulated ones say nothing about accuracy."""
    real = {name: log for name, log in people.items() if not name.startswith(SIMULATED_PREFIX)}
    return real or people


def _forward(alone: dict[str, Log]) -> tuple[dict[str, Log], dict[str, Log]]:
    ((name, log),) = alone.items()
    person = Person(log.events)
    cut = max(int(person.last_row * (1 - _TESTED_SHARE)), 1)
    return {name: Log.of(person.before(cut))}, {name: log._replace(first_row=cut)}
