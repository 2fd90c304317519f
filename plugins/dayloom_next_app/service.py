"""NextAppService."""

import math
from typing import Any

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.errors import InputError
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
    NextAppBasis,
    PredictNextAppRequest,
    PredictNextAppResponse,
    ReplayNextAppRequest,
    ReplayNextAppResponse,
)
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.features.cohorts import FEW_SWITCHES, NEWCOMER_SWITCHES
from dayloom_next_app.model.placement import Placement
from dayloom_next_app.model.predictor import Predictor

DEFAULT_LIMIT = 5
MAX_LIMIT = 30
MAX_INSTALLED = 2_000


class NextApp(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._predictor = Predictor(model)

    def warm_up(self) -> None:
        self.predict_next_app(PredictNextAppRequest(events=encode(example_events())))

    def predict_next_app(self, request: PredictNextAppRequest) -> PredictNextAppResponse:
        predictor = self._predictor
        limit = _limit(request.limit)
        person = AppSwitches(decode(request.events))
        placement = Placement(person, predictor.population)
        candidates = predictor.candidates(person, _installed_apps(request))
        ranking = predictor.rank(
            placement,
            candidates,
            rows=np.array([person.last_row]),
            limit=limit,
            moment_known=person.is_about_to_switch(),
        )

        timeline = person.timeline
        response = PredictNextAppResponse(
            basis=_basis(person.count),
            cohorts=placement.labels(),
            current_app=timeline.apps[timeline.uses.app[-1]] if person.last_row else "",
            time=timestamp(timeline.now),
            repairs=encode_repairs(timeline.repairs),
        )
        gives_levels = predictor.gives_levels(person)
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
        rows = np.arange(1, person.last_row)
        ranking = predictor.rank(placement, candidates, rows=rows, limit=limit)

        switches = person.history.switches
        levels = _level_enums(
            placement.levels.of_use[switches["use"][rows]], known=person.timeline.timed
        )
        predicted_levels = _level_enums(
            ranking.levels.argmax(axis=-1), known=(ranking.app > 0) & predictor.gives_levels(person)
        )
        response = ReplayNextAppResponse(
            limit=limit, apps=candidates.names, repairs=encode_repairs(person.timeline.repairs)
        )
        return pack(
            response,
            times_unix_ms=switches["time"][rows],
            app_indexes=switches["app"][rows],
            levels=levels,
            bases=np.fromiter(map(_basis, range(person.count)), np.int64),
            predicted_indexes=ranking.app.ravel(),
            probabilities=ranking.probability.ravel(),
            predicted_levels=predicted_levels.ravel(),
        )

    def observe(self, request: Any, response: Any) -> dict[str, float]:
        if not isinstance(response, PredictNextAppResponse) or not response.apps:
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


def _level_enums(levels: Ints, *, known: Bools | bool) -> Ints:
    return np.where(known, levels + int(ENGAGEMENT_LEVEL_LIGHT), ENGAGEMENT_LEVEL_UNSPECIFIED)


def _limit(limit: int) -> int:
    if limit > MAX_LIMIT:
        raise InputError(f"limit must be 1 to {MAX_LIMIT}")
    return limit or DEFAULT_LIMIT


def _installed_apps(request: PredictNextAppRequest) -> list[str]:
    check_limit("installed_apps", len(request.installed_apps), most=MAX_INSTALLED, unit="names")
    names = request.installed_apps[:]
    longest = max(map(len, names), default=0)
    check_limit("a name in installed_apps", longest, most=MAX_NAME_LENGTH, unit="characters")
    return names
