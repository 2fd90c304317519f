"""StressService."""

from bisect import bisect_left
from dataclasses import replace
from typing import Any

import numpy as np

from dayloom.errors import InputError
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode, encode_cursor, encode_repairs
from dayloom.learning.trees import Forest
from dayloom.plugin import Model, Servicer
from dayloom.tables import plain_name
from dayloom.v1 import stress_pb2 as v1
from dayloom_stress.features.days import (
    check_date,
    decode_day,
    decode_days,
    decode_own_measures,
    encode_day,
)
from dayloom_stress.features.occurrences import RoutineSet
from dayloom_stress.features.reports import Scale, stressed_days
from dayloom_stress.features.summaries import summarize_days, unsettled_from
from dayloom_stress.model.files import read_model, read_outcome
from dayloom_stress.model.history import History
from dayloom_stress.model.moments import Moments
from dayloom_stress.model.personal import PersonalModel
from dayloom_stress.model.settings import FeatureSet, LearnerName, Settings
from dayloom_stress.model.shared import SharedModel
from dayloom_stress.model.walk_forward import WalkForward
from dayloom_stress.today import predict_today

_LogRequest = v1.PredictTodayRequest | v1.ReplayLogRequest

_LEARNERS: dict[int, LearnerName] = {
    v1.STRESS_LEARNER_BAYES: "bayes",
    v1.STRESS_LEARNER_RANDOM_FOREST: "random_forest",
    v1.STRESS_LEARNER_GRADIENT_BOOSTING: "gradient_boosting",
    v1.STRESS_LEARNER_XGBOOST: "xgboost",
}
_FEATURE_SETS: dict[int, FeatureSet] = {
    v1.STRESS_FEATURES_ALL: "all",
    v1.STRESS_FEATURES_ROUTINE: "routine",
    v1.STRESS_FEATURES_COMPARISON: "comparison",
}


class Stress(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._settings, self._shared = read_model(model)
        self._shared_outcome = read_outcome(model)

    def warm_up(self) -> None:
        events = encode(example_events())
        self.summarize(v1.SummarizeRequest(events=events))
        self.replay_log(v1.ReplayLogRequest(events=events))
        Moments.empty(1).add(np.zeros(1))  # For a shared model.
        # A personal model may hold trees, so compile their kernel on a tree of one split.
        stump = Forest(
            feature=np.zeros((1, 1), np.uint32),
            threshold=np.zeros((1, 1), np.float32),
            missing_goes_right=np.zeros((1, 1), np.bool_),
            leaf=np.zeros((1, 2), np.float32),
            depth=1,
            features=1,
            base=0.0,
        )
        stump.margins(np.zeros((1, 1), np.float32))

    def summarize(self, request: v1.SummarizeRequest) -> v1.SummarizeResponse:
        routines = RoutineSet(request.routines)
        timeline = Timeline(decode(request.events))
        cursor = timeline.cursor(unsettled_from(timeline), method="Summarize", by_day=True)
        response = v1.SummarizeResponse(
            cursor=encode_cursor(cursor),
            repairs=encode_repairs(timeline.repairs),
        )
        for day in summarize_days(timeline, routines).summaries():
            encode_day(day, response.summaries.add())
        return response

    def fit(self, request: v1.FitRequest) -> v1.FitResponse:
        history = _decode_history(request.history)
        walk = self._walk_forward(history, request.history)
        model = walk.fit()
        finished = {day.date for day in history.days if not day.partial}
        return v1.FitResponse(
            personal_model=model.to_bytes(),
            beats_base_rate=walk.beats_base_rate,
            reports_needed=walk.reports_needed,
            explanation=walk.explanation,
            base_rate=model.base_rate,
            reported_days=walk.reported_days,
            unmatched_reports=sum(each.date not in finished for each in request.history.reports),
            log_evidence=walk.record.log_evidence,
        )

    def predict(self, request: v1.PredictRequest) -> v1.PredictResponse:
        model = PersonalModel.from_bytes(request.personal_model)
        day = decode_day(request.summary, "summary", wanted=model.groups)
        return v1.PredictResponse(prediction=model.predict(day))

    def predict_today(self, request: v1.PredictTodayRequest) -> v1.PredictTodayResponse:
        events = decode(request.events)
        if events.cursor:
            raise InputError("events.cursor must be unset: send every day that has a report")
        if not len(events):
            raise InputError("events is empty; send today and the days that have reports")
        scale, settings = Scale.of(request.scale), self._settings_for(request)
        timeline = Timeline(events)
        response = predict_today(
            timeline,
            stressed=stressed_days(request.reports or _stored_reports(request, scale), scale),
            own_measures=decode_own_measures(request.own_measures),
            settings=settings,
            shared=self._shared_for(settings, scale),
        )
        response.repairs.extend(encode_repairs(timeline.repairs))
        return response

    def replay_stress(self, request: v1.ReplayStressRequest) -> v1.ReplayStressResponse:
        history = _decode_history(request.history)
        walk = self._walk_forward(history, request.history)
        predictions = walk.replay()
        return v1.ReplayStressResponse(predictions=predictions, explanation=walk.explanation)

    def replay_log(self, request: v1.ReplayLogRequest) -> v1.ReplayLogResponse:
        events = decode(request.events)
        if events.cursor:
            raise InputError("events.cursor must be unset: send every day that has a report")
        since = request.since and check_date(request.since, "since")
        scale, settings = Scale.of(request.scale), self._settings_for(request)
        reports = request.reports or _stored_reports(request, scale)
        stressed = stressed_days(reports, scale)

        timeline = Timeline(events)
        table = summarize_days(timeline, RoutineSet(request.routines))
        observed = set(table.dates)
        if request.before:
            table = table.take(
                slice(bisect_left(table.dates, check_date(request.before, "before")))
            )
        if request.stops_early and table.dates:
            table = replace(table, partial=[*table.partial[:-1], True])
        table = table.with_own_measures(decode_own_measures(request.own_measures))
        walk = WalkForward(
            History.of_table(table, stressed),
            settings=settings,
            shared=self._shared_for(settings, scale),
        )
        return v1.ReplayLogResponse(
            predictions=walk.replay(since),
            explanation=walk.explanation,
            ends_partial=any(table.partial[-1:]),
            unmatched_reports=sum(report.date not in observed for report in reports),
            repairs=encode_repairs(timeline.repairs),
        )

    def observe(self, request: Any, response: Any) -> dict[str, float]:
        if not isinstance(response, v1.PredictResponse | v1.PredictTodayResponse):
            return {}
        prediction = response.prediction
        # Rounded, since an exact base rate shows how many reports someone has made.
        return {
            "probability": round(prediction.probability, 1),
            "base_rate": round(prediction.base_rate, 1),
            "uses_behaviour": prediction.basis != v1.STRESS_BASIS_BASE_RATE,
        }

    def _settings_for(self, sent: v1.StressHistory | _LogRequest) -> Settings:
        """The model's settings, but for those that the caller chose."""
        if sent.learner and sent.learner not in _LEARNERS:
            raise InputError("learner is not one that this server knows")
        if sent.features and sent.features not in _FEATURE_SETS:
            raise InputError("features is not one that this server knows")
        return replace(
            self._settings,
            learner=_LEARNERS.get(sent.learner, self._settings.learner),
            features=_FEATURE_SETS.get(sent.features, self._settings.features),
        )

    def _shared_for(self, settings: Settings, scale: Scale) -> SharedModel | None:
        """The shared model, unless it learned another outcome or reads features ruled out."""
        shared = self._shared
        if shared is None or scale.outcome != self._shared_outcome:
            return None
        if not all(settings.allows(feature.group) for feature in shared.scorer.features):
            return None
        return shared

    def _walk_forward(self, history: History, sent: v1.StressHistory) -> WalkForward:
        settings = self._settings_for(sent)
        shared = self._shared_for(settings, Scale.of(sent.scale))
        return WalkForward(history, settings=settings, shared=shared)


def _stored_reports(request: _LogRequest, scale: Scale) -> list[v1.StressReport]:
    """The self-reports of this outcome that came with the events, as from a journal."""
    return [
        v1.StressReport(date=report.date, stress=report.value if report.HasField("value") else None)
        for report in request.events.self_reports
        if plain_name(report.outcome) == scale.outcome.name
    ]


def _decode_history(sent: v1.StressHistory) -> History:
    stressed = stressed_days(sent.reports, Scale.of(sent.scale))
    return History(days=decode_days(sent.summaries), stressed=stressed)
