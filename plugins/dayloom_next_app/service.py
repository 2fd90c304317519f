"""NextAppService."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.errors import InputError
from dayloom.events.events import DAY, SECOND, Kind
from dayloom.events.example import example_events
from dayloom.events.wire import MAX_NAME_LENGTH, decode, encode, encode_repairs, pack, timestamp
from dayloom.limits import check_limit
from dayloom.plugin import Model, Servicer
from dayloom.v1.next_app_pb2 import (
    ENGAGEMENT_LEVEL_LIGHT,
    ENGAGEMENT_LEVEL_UNSPECIFIED,
    NEXT_APP_BASIS_COHORT,
    NEXT_APP_BASIS_PERSONAL,
    NEXT_APP_BASIS_POPULATION,
    NEXT_APP_QUESTION_SWITCH,
    NEXT_APP_QUESTION_UNLOCK,
    NextAppBasis,
    NextAppQuestion,
    PredictLongSessionRequest,
    PredictLongSessionResponse,
    PredictNextAppRequest,
    PredictNextAppResponse,
    ReplayLongSessionRequest,
    ReplayLongSessionResponse,
    ReplayNextAppRequest,
    ReplayNextAppResponse,
)
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.features.cohorts import FEW_SWITCHES, NEWCOMER_SWITCHES
from dayloom_next_app.model.placement import Placement
from dayloom_next_app.model.predictor import Predictor
from dayloom_next_app.sessions.app_sessions import AppSessions, ends_at_unlock
from dayloom_next_app.sessions.long_session import LONG_SECONDS, forecast_lengths, whole_sessions

DEFAULT_LIMIT = 5
MAX_LIMIT = 30
MAX_INSTALLED = 2_000
MAX_LENGTH_SECONDS = DAY // SECOND
_QUESTIONS = frozenset(NextAppQuestion.values())


class NextApp(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._predictor = Predictor(model)

    def warm_up(self) -> None:
        events = encode(example_events())
        for question in (NEXT_APP_QUESTION_SWITCH, NEXT_APP_QUESTION_UNLOCK):
            self.predict_next_app(PredictNextAppRequest(events=events, question=question))
        # The first app outlasts those opened over it, so it is resumed, which has its own kernel.
        example = example_events()
        duration = np.where(example.app == 2, 60 * SECOND, SECOND).astype(np.int32)
        covered = replace(example, duration=duration).take(example.kind == Kind.APP_OPEN)
        self.predict_long_session(PredictLongSessionRequest(events=encode(covered)))

    def predict_next_app(self, request: PredictNextAppRequest) -> PredictNextAppResponse:
        predictor = self._predictor
        limit = _limit(request.limit)
        person = AppSwitches(decode(request.events))
        placement = Placement(person, predictor.population)
        candidates = predictor.candidates(person, _installed_apps(request))
        timeline = person.timeline
        question = _question(request.question)
        if not question:
            at_unlock = ends_at_unlock(timeline)
            question = NEXT_APP_QUESTION_UNLOCK if at_unlock else NEXT_APP_QUESTION_SWITCH
        if question == NEXT_APP_QUESTION_UNLOCK:
            ranking = predictor.rank_first_apps(
                placement, candidates, AppSessions(timeline), asked=slice(-1, None), limit=limit
            )
        else:
            ranking = predictor.rank(
                placement,
                candidates,
                rows=np.array([person.last_row]),
                limit=limit,
                moment_known=person.is_about_to_switch(),
            )

        response = PredictNextAppResponse(
            question=question,
            basis=_basis(person.count),
            cohorts=placement.labels(compare=self.model.trained_on == "real"),
            current_app=timeline.apps[timeline.uses.app[-1]] if person.last_row else "",
            time=timestamp(timeline.now),
            repairs=encode_repairs(timeline.repairs),
        )
        gives_levels = bool(predictor.gives_levels(person, len(timeline.uses.app)))
        for place, app in enumerate(ranking.app[0].tolist()):
            if not app:
                break
            predicted = response.apps.add(
                app=candidates.names[app], probability=ranking.probability.item(0, place)
            )
            if gives_levels:
                levels = ranking.levels[0, place].tolist()
                medium, intensive = placement.levels.cuts[ranking.category[0, place]].tolist()
                predicted.level = ENGAGEMENT_LEVEL_LIGHT + levels.index(max(levels))
                predicted.level_probabilities.extend(levels)
                predicted.medium_from_seconds = medium
                predicted.intensive_from_seconds = intensive
        if response.basis != NEXT_APP_BASIS_PERSONAL:
            for name, share in placement.likely_categories(limit):
                response.categories.add(category=name, probability=share)
        return response

    def replay_next_app(self, request: ReplayNextAppRequest) -> ReplayNextAppResponse:
        predictor = self._predictor
        limit = _limit(request.limit)
        person = AppSwitches(decode(request.events))
        placement = Placement(person, predictor.population)
        candidates = predictor.candidates(person)
        timeline = person.timeline
        question = _question(request.question) or NEXT_APP_QUESTION_SWITCH
        if question == NEXT_APP_QUESTION_UNLOCK:
            sessions = AppSessions(timeline)
            uses = sessions.rows["use"][:-1]
            ranking = predictor.rank_first_apps(
                placement, candidates, sessions, asked=slice(-1), limit=limit
            )
        else:
            rows = np.arange(1, person.last_row)
            uses = person.history.switches["use"][rows]
            ranking = predictor.rank(placement, candidates, rows=rows, limit=limit)

        earlier_switches = (person.rows_before(uses) - 1).tolist()
        levels = _level_enums(placement.levels.of_use[uses], known=timeline.is_timed[uses])
        gives_levels = predictor.gives_levels(person, uses)[:, np.newaxis]
        predicted_levels = _level_enums(
            ranking.levels.argmax(axis=-1), known=(ranking.app > 0) & gives_levels
        )
        response = ReplayNextAppResponse(
            question=question,
            limit=limit,
            apps=candidates.names,
            repairs=encode_repairs(timeline.repairs),
        )
        return pack(
            response,
            times_unix_ms=timeline.uses.start[uses],
            app_indexes=timeline.uses.app[uses],
            levels=levels,
            bases=np.fromiter(map(_basis, earlier_switches), np.int64),
            predicted_indexes=ranking.app.ravel(),
            probabilities=ranking.probability.ravel(),
            predicted_levels=predicted_levels.ravel(),
        )

    def predict_long_session(
        self, request: PredictLongSessionRequest
    ) -> PredictLongSessionResponse:
        length_seconds = _length_seconds(request.length_seconds)
        sessions = whole_sessions(decode(request.events))
        timeline = sessions.timeline
        response = PredictLongSessionResponse(
            length_seconds=length_seconds,
            under_way=sessions.is_under_way(),
            time=timestamp(sessions.now),
            timed=timeline.timed and bool(timeline.is_timed[-1:].all()),
            repairs=encode_repairs(timeline.repairs),
        )
        if not sessions.count:
            return response

        started = sessions.rows["time"].item(-2)
        if response.under_way:
            elapsed = min(sessions.now - started, sessions.rows["length"].item(-2))
        else:
            elapsed = 0
            response.time.CopyFrom(timestamp(started))
        response.elapsed_seconds = elapsed / SECOND
        response.earlier_sessions = int(np.count_nonzero(sessions.rows["length"][:-2] >= elapsed))
        if elapsed >= length_seconds * SECOND:
            response.probability = 1
            response.app = timeline.apps[timeline.uses.app[-1]]
        else:
            forecasts = forecast_lengths(sessions, elapsed=elapsed, length=length_seconds * SECOND)
            response.probability = forecasts.probability[-1]
            response.app = timeline.apps[forecasts.app[-1]]
        return response

    def replay_long_session(self, request: ReplayLongSessionRequest) -> ReplayLongSessionResponse:
        length_seconds = _length_seconds(request.length_seconds)
        if request.elapsed_seconds >= length_seconds:
            raise InputError("elapsed_seconds must be less than length_seconds")
        sessions = whole_sessions(decode(request.events))
        timeline = sessions.timeline
        elapsed = request.elapsed_seconds * SECOND
        forecasts = forecast_lengths(sessions, elapsed=elapsed, length=length_seconds * SECOND)
        response = ReplayLongSessionResponse(
            apps=timeline.apps,
            length_seconds=length_seconds,
            elapsed_seconds=request.elapsed_seconds,
            timed=timeline.timed and bool(timeline.is_timed.all()),
            repairs=encode_repairs(timeline.repairs),
        )
        return pack(
            response,
            times_unix_ms=sessions.rows["time"][forecasts.row] + elapsed,
            app_indexes=forecasts.app,
            probabilities=forecasts.probability,
            lengths_ms=sessions.rows["length"][forecasts.row],
        )

    def observe(self, request: Any, response: Any) -> dict[str, float]:
        """Of switches only: the other answers are learned anew in each request."""
        if not isinstance(response, PredictNextAppResponse) or not response.apps:
            return {}
        if response.question != NEXT_APP_QUESTION_SWITCH:
            return {}
        first = response.apps[0]
        return {
            "top_probability": first.probability,
            "top_three_probability": sum(each.probability for each in response.apps[:3]),
            "intensive_probability": first.level_probabilities[-1] if first.level else math.nan,
            "newcomer": response.basis != NEXT_APP_BASIS_PERSONAL,
        }


def _basis(earlier_switches: int) -> NextAppBasis:
    if earlier_switches > NEWCOMER_SWITCHES:
        return NEXT_APP_BASIS_PERSONAL
    if earlier_switches >= FEW_SWITCHES:
        return NEXT_APP_BASIS_COHORT
    return NEXT_APP_BASIS_POPULATION


def _level_enums(levels: Ints, *, known: Bools) -> Ints:
    return np.where(known, levels + int(ENGAGEMENT_LEVEL_LIGHT), ENGAGEMENT_LEVEL_UNSPECIFIED)


def _limit(limit: int) -> int:
    if limit > MAX_LIMIT:
        raise InputError(f"limit must be 1 to {MAX_LIMIT}")
    return limit or DEFAULT_LIMIT


def _question(question: NextAppQuestion) -> NextAppQuestion:
    if question not in _QUESTIONS:
        raise InputError("question must be NEXT_APP_QUESTION_SWITCH or NEXT_APP_QUESTION_UNLOCK")
    return question


def _length_seconds(seconds: int) -> int:
    check_limit("length_seconds", seconds, most=MAX_LENGTH_SECONDS, unit="seconds")
    return seconds or LONG_SECONDS


def _installed_apps(request: PredictNextAppRequest) -> list[str]:
    check_limit("installed_apps", len(request.installed_apps), most=MAX_INSTALLED, unit="names")
    names = request.installed_apps[:]
    longest = max(map(len, names), default=0)
    check_limit("a name in installed_apps", longest, most=MAX_NAME_LENGTH, unit="characters")
    return names
