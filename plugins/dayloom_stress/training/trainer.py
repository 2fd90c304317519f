"""Tests personal models forward in time, and fits the model that everyone shares."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields, replace
from typing import Any, ClassVar, get_args

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.learning.metrics import MODEL, Evaluation
from dayloom.learning.splits import by_person
from dayloom.plugin import Bounds, Fitting, Loaded, Model, Params, Range, Trainer
from dayloom.v1 import stress_pb2 as v1
from dayloom_labeler.api import LabelerClient, in_process_caller
from dayloom_stress.features.days import encode_day
from dayloom_stress.features.diaries import Reports, outcome_column
from dayloom_stress.features.periods import Summariser
from dayloom_stress.features.reports import (
    Direction,
    Outcome,
    Scale,
    stressed_days,
    unmatched_notes,
)
from dayloom_stress.model.files import read_model, read_outcome, write_model
from dayloom_stress.model.history import History
from dayloom_stress.model.settings import VALID_SETTINGS, LearnerName, Settings
from dayloom_stress.model.shared import SharedModel, fit_shared
from dayloom_stress.model.walk_forward import WalkForward
from dayloom_stress.service import Stress
from dayloom_stress.training import scoring
from dayloom_stress.training.participants import Participant, People, forward_folds

_REQUESTS_PER_PERSON = 30


class _NumberOrNan(Bounds):
    def __contains__(self, value: float) -> bool:
        return math.isnan(value) or super().__contains__(value)


class StressTrainer(Trainer[Participant]):
    defaults: ClassVar[Params] = {
        **asdict(Settings()),
        "outcome": Outcome().name,
        "direction": Outcome().direction,
        "scale_low": 1.0,
        "scale_high": 5.0,
        "threshold": math.nan,  # The middle of the scale.
    }
    valid: ClassVar = {
        **VALID_SETTINGS,
        "direction": get_args(Direction),
        "scale_low": Bounds(),
        "scale_high": Bounds(),
        "threshold": _NumberOrNan(),
    }
    search_space: ClassVar = {
        "learner": get_args(LearnerName),
        "effect_size": Range(0.3, 3.0, log=True),
        "sharpness": Range(0.3, 1.0),
        "trees": Range(20, 150, log=True),
        "max_depth": Range(1, 4),
        "learning_rate": Range(0.02, 0.3, log=True),
        "selected_share": Range(0.02, 0.5, log=True),
    }
    variants = (*scoring.FEATURE_SETS.values(), scoring.SHARED)
    split = "four blocks forward in time for each person, each day predicted from earlier days"
    lower_is_better = True

    def load(self, data: Data) -> Loaded[Participant]:
        scale = _scale_of(self.params)
        outcome = scale.outcome.name
        tables, data = data.split(outcome_column(outcome))
        if not tables:
            raise InputError(f"this needs a table of user, date and {outcome}; pass --reports FILE")
        log = data.log
        reports = Reports.read(tables, log, scale=scale, date_order=data.options.get("date_order"))
        call = in_process_caller({v1.SummarizeRequest: Stress(Model("stress")).summarize})
        labeler = LabelerClient(call, if_unavailable="rules")
        summariser = Summariser(call=call, labeler=labeler)

        people = {}
        unmatched = 0
        for name, events in log.people.items():
            own_reports = reports.of(events)
            if not own_reports:
                continue
            periods = {
                period.since: summariser.days_of(period) for period in summariser.periods(events)
            }
            finished = {day.date for days in periods.values() for day in days if not day.partial}
            unmatched += sum(report.date not in finished for report in own_reports)
            reported = stressed_days(own_reports, scale)
            stressed = {date: reported[date] for date in sorted(reported) if date in finished}
            if stressed:
                people[name] = Participant(
                    periods=periods, stressed=stressed, start=0, stop=len(stressed)
                )
        if not people:
            raise InputError("no report falls on a day of the log; check its users and dates")
        notes = [*log.remarks, *reports.notes, *labeler.notes(), *unmatched_notes(unmatched)]
        return Loaded(people=people, notes=notes)

    def folds(self, people: People) -> Iterator[tuple[People, People]]:
        return forward_folds(people)

    def fit(self, people: People, fitting: Fitting) -> dict[str, bytes]:
        settings = _settings_of(self.params)
        histories = {name: person.before(person.stop) for name, person in people.items()}
        return write_model(
            settings, fit_shared(histories, settings), _scale_of(self.params).outcome
        )

    def predict(self, model: Model, people: People) -> pl.DataFrame:
        settings, shared = read_model(model)
        if read_outcome(model) != _scale_of(self.params).outcome:
            shared = None
        comparing = not any(person.searching for person in people.values())
        shared_without = _shared_without_each(people, settings) if comparing else {}
        rows: list[dict[str, Any]] = []
        for name, person in people.items():
            for since, history in person.histories():
                served = WalkForward(history, settings=settings, shared=shared)
                predictions = {MODEL: served.replay(since)}
                if comparing:
                    predictions |= _by_feature_set(history, settings, since)
                if name in shared_without:
                    unseen = WalkForward(history, settings=None, shared=shared_without[name])
                    predictions[scoring.SHARED] = unseen.replay(since)
                rows += _outcomes(name, person, predictions)
        return pl.DataFrame(rows, infer_schema_length=None)

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: People) -> Iterable[v1.PredictRequest]:
        """Each person's latest days, with a model of the first three quarters of their reports."""
        settings = _settings_of(self.params)
        for person in people.values():
            history = person.before(person.stop)
            earlier = history.before(person.date(person.stop * 3 // 4))
            model = WalkForward(earlier, settings=settings).fit().to_bytes()
            later_days = history.days[len(earlier.days) :]
            for day in later_days[:_REQUESTS_PER_PERSON]:
                request = v1.PredictRequest(personal_model=model)
                encode_day(day, request.summary)
                yield request


def _settings_of(params: Params) -> Settings:
    return Settings(**{field.name: params[field.name] for field in fields(Settings)})


def _scale_of(params: Params) -> Scale:
    given = v1.StressScale(
        low=params["scale_low"],
        high=params["scale_high"],
        outcome=params["outcome"],
        predicts_low=params["direction"] == "low",
    )
    if not math.isnan(params["threshold"]):
        given.threshold = params["threshold"]
    return Scale.of(given)


def _by_feature_set(
    history: History, settings: Settings, since: str
) -> dict[str, list[v1.StressPrediction]]:
    """The paper's comparison: what each set of features predicts when it is always trusted."""
    predictions = {}
    for features, system in scoring.FEATURE_SETS.items():
        walk = WalkForward(history, settings=replace(settings, features=features))
        predictions[system] = walk.replay_unguarded(since)
    return predictions


def _shared_without_each(people: People, settings: Settings) -> dict[str, SharedModel | None]:
    """For each person, a shared model of other people's earlier days, or all of their days."""
    if len(people) < 3:  # A shared model needs two people besides the one who is left out.
        return {}
    models: dict[str, SharedModel | None] = {}
    for others, unseen in by_person(people):
        histories = {
            name: other.before(other.start or other.stop) for name, other in others.items()
        }
        models |= dict.fromkeys(unseen, fit_shared(histories, settings))
    return models


def _outcomes(
    name: str, person: Participant, predictions: dict[str, list[v1.StressPrediction]]
) -> Iterator[dict[str, Any]]:
    """A row for each reported day, with each system's probability beside the truth."""
    earlier_reports = {date: position for position, date in enumerate(person.stressed)}
    for index, day in enumerate(predictions[MODEL]):
        if day.date not in person.stressed:
            continue
        yield {
            "user": name,
            "earlier_reports": earlier_reports[day.date],
            "truth": person.stressed[day.date],
            "by_behaviour": day.basis != v1.STRESS_BASIS_BASE_RATE,
            scoring.BASE_RATE: day.base_rate,
            **{system: days[index].probability for system, days in predictions.items()},
        }
