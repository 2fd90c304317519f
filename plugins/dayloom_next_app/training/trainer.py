"""Learns the population and the two networks from logs. It needs no labels."""

from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple, Self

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
from dayloom.v1.next_app_pb2 import NEXT_APP_QUESTION_SWITCH, PredictNextAppRequest
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.model.network import Network
from dayloom_next_app.model.predictor import ARRAYS_FILE, POPULATION_FILE, Predictor
from dayloom_next_app.training import scoring
from dayloom_next_app.training.census import take_census
from dayloom_next_app.training.descent import Choices, Hyperparameters, fit_network, log_loss
from dayloom_next_app.training.examples import draw_examples

MIN_SWITCHES = 100
_TESTED_SHARE = 0.2
_MAX_VALIDATION_CHOICES = 4_000
_LEVEL_SETTINGS = Hyperparameters(hidden_units=16, epochs=3, learning_rate=0.01, weight_decay=0.05)


class Recording(NamedTuple):
    """One person's events, on one side of a split."""

    events: Events
    switches: int
    first_row: int = 1  # Earlier switches are history only, and are not scored.

    @classmethod
    def of(cls, events: Events) -> Self:
        return cls(events=events, switches=AppSwitches(events).count)


Recordings = dict[str, Recording]  # By person.


class NextAppTrainer(Trainer[Recording]):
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
        "name_apps": (True, False),
    }
    # Not `epochs`: early stopping compares trials epoch by epoch.
    search_space: ClassVar = {
        "hidden_units": (16, 32, 64, 96),
        "learning_rate": Range(0.0005, 0.02, log=True),
        "weight_decay": Range(0.003, 3.0, log=True),
    }
    tuning_folds = 1
    variants = (scoring.MOMENT_UNKNOWN,)

    def load(self, data: Data) -> Recordings:
        everyone = {name: Recording.of(events) for name, events in data.log.people.items()}
        people = {name: recording for name, recording in everyone.items() if recording.switches}
        if not people:
            raise InputError("the log has no switch from one app to another")
        return people

    def describe_split(self, people: Recordings) -> str:
        testable = _testable(people)
        split = self.split if len(testable) > 1 else "the last fifth of one person's switches"
        if len(testable) < len(people):
            split += "; simulated people are only trained on"
        return split

    def folds(self, people: Recordings) -> Iterator[tuple[Recordings, Recordings]]:
        testable = _testable(people)
        always_trained_on = {name: people[name] for name in people if name not in testable}
        splits = by_person(testable) if len(testable) > 1 else [_split_in_time(testable)]
        for training, test in splits:
            yield training | always_trained_on, test

    def fit(self, people: Recordings, fitting: Fitting) -> dict[str, bytes]:
        switches = sum(recording.switches for recording in people.values())
        if switches < MIN_SWITCHES:
            raise InputError(
                f"training needs at least {MIN_SWITCHES} switches from one app to another, beside "
                f"those held out to test on; there are {switches}. Add days or people"
            )
        random = np.random.default_rng(fitting.seed)
        everyone = [AppSwitches(recording.events) for recording in people.values()]
        population = take_census(everyone, name_apps=self.params["name_apps"], seed=fitting.seed)
        apps, levels = draw_examples(everyone, most=self.params["max_examples"], random=random)
        app_network = self._fit_app_network(apps, fitting, random)
        level_network = fit_network(
            levels, _LEVEL_SETTINGS, rows=np.arange(len(levels.chosen)), random=random
        )

        arrays = population.arrays() | app_network.arrays("apps") | level_network.arrays("levels")
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise InputError("training diverged; lower learning_rate or weight_decay")
        return {ARRAYS_FILE: safetensors.numpy.save(arrays), POPULATION_FILE: population.text()}

    def predict(self, model: Model, people: Recordings) -> pl.DataFrame:
        predictor = Predictor(model)
        tables = []
        for name, recording in people.items():
            table = scoring.outcomes(predictor, recording.events, first_row=recording.first_row)
            tables.append(table.with_columns(user=pl.lit(name)))
        return pl.concat(tables)

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: Recordings) -> Iterable[PredictNextAppRequest]:
        logs = (recording.events for recording in _testable(people).values())
        for week in daily_uploads(logs, history_days=7):
            person = AppSwitches(week)
            if person.count:
                before_last_switch = person.events_before(person.last_row - 1)
                yield PredictNextAppRequest(
                    events=encode(before_last_switch), question=NEXT_APP_QUESTION_SWITCH
                )

    def _fit_app_network(
        self, choices: Choices, fitting: Fitting, random: np.random.Generator
    ) -> Network:
        """A twentieth of the choices is held out, to report a score after each epoch."""
        shuffled = random.permutation(len(choices.chosen))
        held_out = min(len(shuffled) // 20, _MAX_VALIDATION_CHOICES)
        validation = choices.take(shuffled[:held_out])

        def report(epoch: int, network: Network) -> None:
            loss = log_loss(network, validation)
            fitting.progress(f"epoch {epoch}, log loss {loss:.3f}")
            fitting.report(-loss)

        settings = Hyperparameters(
            hidden_units=self.params["hidden_units"],
            epochs=self.params["epochs"],
            learning_rate=self.params["learning_rate"],
            weight_decay=self.params["weight_decay"],
        )
        return fit_network(
            choices, settings, rows=shuffled[held_out:], random=random, after_epoch=report
        )


def _testable(people: Recordings) -> Recordings:
    """The real people, if there are any: simulated ones say nothing about accuracy."""
    real = {name: people[name] for name in people if not name.startswith(SIMULATED_PREFIX)}
    return real or people


def _split_in_time(one_person: Recordings) -> tuple[Recordings, Recordings]:
    [(name, recording)] = one_person.items()
    person = AppSwitches(recording.events)
    first_tested = max(int(person.last_row * (1 - _TESTED_SHARE)), 1)
    training = Recording.of(person.events_before(first_tested))
    return {name: training}, {name: recording._replace(first_row=first_tested)}
