"""StressService."""

from dataclasses import replace
from typing import Any

import numpy as np

from dayloom.errors import InputError
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode, encode_cursor, encode_repairs
from dayloom.learning.trees import Forest
from dayloom.plugin import Model, Servicer
from dayloom.v1 import stress_pb2 as v1
from dayloom_stress.days import Day, decode_day, decode_days, encode_day, spell_date
from dayloom_stress.learning import Learning
from dayloom_stress.measures import CATEGORY, FIRST
from dayloom_stress.model_file import read_model
from dayloom_stress.occurrences import RoutineSet
from dayloom_stress.personal import PersonalModel
from dayloom_stress.reports import Scale, stressed_days
from dayloom_stress.shared import Diary
from dayloom_stress.summaries import Measuring


class Stress(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._settings, self._shared = read_model(model)

    def warm_up(self) -> None:
        self.summarize(v1.SummarizeRequest(events=encode(example_events())))
        split, leaves = np.zeros((1, 1), np.float32), np.zeros((1, 2), np.float32)
        Forest(split.astype(np.uint32), split, split > 0, leaves, 1, 1, 0.0).margins(split)

    def summarize(self, request: v1.SummarizeRequest) -> v1.SummarizeResponse:
        routines, timeline = RoutineSet(request.routines), Timeline(decode(request.events))
        measuring = Measuring(timeline)
        groups = measuring.groups(routines)
        # A category stands in a summary only on the days when it was used.
        wanted = {
            name: ((values[:, FIRST["count"]] > 0) | (not name.startswith(CATEGORY))).tolist()
            for name, values in groups.items()
        }
        sent = timeline.events.cursor
        first, today = timeline.day_of(np.array([sent.answer_from if sent else 0, timeline.now]))
        response = v1.SummarizeResponse(
            cursor=encode_cursor(timeline.cursor(_unsettled_from(timeline))),
            repairs=encode_repairs(timeline.repairs),
        )
        for row, date in enumerate(measuring.dates.tolist()):
            if date >= first:
                used = {name: values[row] for name, values in groups.items() if wanted[name][row]}
                partial = bool(timeline.events.as_of and date >= today)
                day = Day(spell_date(date), routines.fingerprint, used, partial)
                encode_day(day, response.summaries.add())
        return response

    def fit(self, request: v1.FitRequest) -> v1.FitResponse:
        diary = _diary(request.history)
        learning = self._learning(diary, request.history)
        model = learning.fit()
        finished = {day.date for day in diary.days if not day.partial}
        return v1.FitResponse(
            personal_model=model.to_bytes(),
            beats_base_rate=learning.beats_base_rate,
            reports_needed=learning.reports_needed,
            explanation=learning.explanation,
            base_rate=model.base_rate,
            reported_days=learning.reported_days,
            unmatched_reports=sum(each.date not in finished for each in request.history.reports),
            log_evidence=learning.record.log_evidence,
        )

    def predict(self, request: v1.PredictRequest) -> v1.PredictResponse:
        model = PersonalModel.from_bytes(request.personal_model)
        day = decode_day(request.summary, "summary", model.groups)
        return v1.PredictResponse(prediction=model.predict(day))

    def replay_stress(self, request: v1.ReplayStressRequest) -> v1.ReplayStressResponse:
        learning = self._learning(_diary(request.history), request.history)
        predictions = learning.replay()
        return v1.ReplayStressResponse(predictions=predictions, explanation=learning.explanation)

    def observe(self, request: Any, response: Any) -> dict[str, float]:
        if not isinstance(response, v1.PredictResponse):
            return {}
        prediction = response.prediction
        # Rounded, since an exact base rate shows how many reports someone has made.
        return {
            "probability": round(prediction.probability, 1),
            "base_rate": round(prediction.base_rate, 1),
            "uses_behaviour": prediction.basis != v1.STRESS_BASIS_BASE_RATE,
        }

    def _learning(self, diary: Diary, history: v1.StressHistory) -> Learning:
        chosen: dict[str, Any] = {}
        for field, enum in (("learner", v1.StressLearner), ("features", v1.StressFeatures)):
            if (value := getattr(history, field)) not in enum.values():
                raise InputError(f"history.{field} is not one that this server knows")
            if value:
                chosen[field] = enum.Name(value).lower().removeprefix(f"stress_{field}_")
        settings = replace(self._settings, **chosen)
        # The shared model may read features that the caller has ruled out.
        permitted = self._shared and all(
            settings.allows(feature.group) for feature in self._shared.scorer.features
        )
        return Learning(diary, settings, self._shared if permitted else None)


def _diary(history: v1.StressHistory) -> Diary:
    stressed = stressed_days(history.reports, Scale.of(history.scale))
    return Diary(decode_days(history.summaries), stressed)


def _unsettled_from(timeline: Timeline) -> int:
    """The start of the day on which the last session began: later events may still add to it."""
    if not len(timeline.events):
        return 0
    starts, _ = timeline.calendar
    last_session = timeline.sessions.start[-1:].tolist() or [timeline.first]
    return int(starts[starts.searchsorted(last_session[0], "right") - 1])
