"""Learns the population and the two networks from logs. It needs no labels."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
import safetensors.numpy

from dayloom.arrays import Bools, Ints
from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.learning.metrics import Evaluation
from dayloom.learning.splits import by_person
from dayloom.plugin import Fitting, Model, Params, Range, Trainer
from dayloom.simulation import SIMULATED_PREFIX
from dayloom.v1.next_app_pb2 import PredictNextAppRequest
from dayloom_next_app import scoring
from dayloom_next_app.census import take_census
from dayloom_next_app.examples import draw_examples
from dayloom_next_app.network import Network, fit_network
from dayloom_next_app.person import Person
from dayloom_next_app.predictor import ARRAYS_FILE, POPULATION_FILE, Predictor

MIN_SWITCHES = 100
_TESTED_SHARE = 0.2
_REAL_SHARE = 0.1  # Of each epoch at least, where simulated people join real ones.
_MAX_WATCHED = 4_000
_LEVELS: Params = {"epochs": 3, "learning_rate": 0.01, "weight_decay": 0.05}


class Log(NamedTuple):
    events: Events
    switches: int
    first_row: int = 1  # Earlier switches are history only, and are not scored.


class NextAppTrainer(Trainer[Log]):
    defaults: ClassVar[Params] = {
        "hidden_units": 64,
        "epochs": 4,
        "learning_rate": 0.004,
        "weight_decay": 0.05,
        "max_examples": 100_000,
        "name_apps": True,
    }
    search_space: ClassVar = {
        "hidden_units": (16, 32, 64, 96),
        "epochs": Range(2, 10),
        "learning_rate": Range(0.0005, 0.02, log=True),
        "weight_decay": Range(0.003, 3.0, log=True),
    }
    tuning_folds = 1

    def load(self, data: Data) -> dict[str, Log]:
        for name in ("hidden_units", "epochs", "learning_rate", "max_examples"):
            if not self.params[name] > 0:
                raise InputError(f"parameter {name} must be above 0")
        logs = (Log(events, Person(events).last_row - 1) for events in data.log)
        people = {
            name: log for name, log in zip(data.log.people, logs, strict=True) if log.switches > 0
        }
        if not people:
            raise InputError("the log has no switch from one app to another")
        tested = _tested(people)
        self.split = self.split if len(tested) > 1 else "the last fifth of one person's switches"
        if len(tested) < len(people):
            self.split += "; simulated people are only trained on"
        return people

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
        apps, levels, owner = draw_examples(persons, params["max_examples"], random)

        tested = _tested(people)
        order, watched = _order(np.array([name in tested for name in people])[owner], random)
        validation, epochs = apps.take(watched), iter(range(1, params["epochs"] + 1))

        def report(network: Network) -> None:
            score = network.log_likelihood(validation)
            fitting.progress(f"epoch {next(epochs)}, log loss {-score:.3f}")
            fitting.report(score)

        schedule = {name: params[name] for name in ("epochs", "learning_rate", "weight_decay")}
        hidden = (params["hidden_units"], (params["hidden_units"] + 1) // 2)
        of_apps = fit_network(apps, order, hidden, random=random, after_epoch=report, **schedule)
        of_levels = fit_network(
            levels, np.arange(len(levels.chosen)), (8,), random=random, **_LEVELS
        )
        arrays = population.arrays() | of_apps.arrays("apps") | of_levels.arrays("levels")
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
        return (PredictNextAppRequest(events=encode(week)) for week in weeks)


def _tested(people: dict[str, Log]) -> dict[str, Log]:
    """The real people, if there are any: simulated ones say nothing about accuracy."""
    real = {name: log for name, log in people.items() if not name.startswith(SIMULATED_PREFIX)}
    return real or people


def _forward(alone: dict[str, Log]) -> tuple[dict[str, Log], dict[str, Log]]:
    ((name, log),) = alone.items()
    person = Person(log.events)
    cut = max(int(person.last_row * (1 - _TESTED_SHARE)), 1)
    timeline = person.timeline
    earlier = timeline.events.take(slice(timeline.uses.row[person.history.switches["use"][cut]]))
    return {name: Log(replace(earlier, as_of=None), cut - 1)}, {name: log._replace(first_row=cut)}


def _order(real: Bools, random: np.random.Generator) -> tuple[Ints, Ints]:
    """The examples of an epoch, with real ones repeated up to their share; and those to watch."""
    shuffled = random.permutation(len(real))
    watched, order = np.split(shuffled, [min(len(real) // 20 + 1, _MAX_WATCHED)])
    repeats = max(round(_REAL_SHARE * len(real) / max(real.sum(), 1)), 1)
    return np.repeat(order, np.where(real[order], repeats, 1)), watched
