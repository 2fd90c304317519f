"""NextAppService."""

import math
from typing import Any

import numpy as np

from dayloom.errors import InputError, LimitError
from dayloom.events.example import example_events
from dayloom.events.wire import MAX_NAME_LENGTH, decode, encode, encode_repairs, pack, timestamp
from dayloom.plugin import Model, Servicer
from dayloom.v1.next_app_pb2 import (
    NEXT_APP_BASIS_PERSONAL,
    NEXT_APP_BASIS_POPULATION,
    PredictNextAppRequest,
    PredictNextAppResponse,
    ReplayNextAppRequest,
    ReplayNextAppResponse,
)
from dayloom_next_app.cohorts import FEW_SWITCHES, SETTLED
from dayloom_next_app.person import Member, Person
from dayloom_next_app.predictor import Predictor

DEFAULT_LIMIT, MAX_LIMIT = 5, 30
MAX_INSTALLED = 2_000


class NextApp(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._predictor = Predictor(model)

    def warm_up(self) -> None:
        self.predict_next_app(PredictNextAppRequest(events=encode(example_events())))

    def predict_next_app(self, request: PredictNextAppRequest) -> PredictNextAppResponse:
        limit, predictor = _limit(request.limit), self._predictor
        person = Person(decode(request.events))
        member, timeline, row = (
            Member(person, predictor.population),
            person.timeline,
            person.last_row,
        )
        strangers = predictor.strangers(person, _installed(request))
        ranking = predictor.rank(
            member, np.array([row]), strangers, limit, foreseen=person.is_about_to_switch()
        )

        response = PredictNextAppResponse(
            basis=_basis(row),
            cohorts=member.labels(),
            current_app=timeline.apps[timeline.uses.app[-1]] if row else "",
            time=timestamp(timeline.now),
            repairs=encode_repairs(timeline.repairs),
        )
        add, cuts, with_levels = (
            response.apps.add,
            member.level_cuts,
            predictor.gives_levels(person),
        )
        for app, category, probability, levels in zip(
            *(column.tolist()[0] for column in ranking), strict=True
        ):
            if app and with_levels:
                medium, intensive = cuts[category].tolist()
                add(
                    app=strangers.names[app],
                    probability=probability,
                    level=1 + levels.index(max(levels)),
                    level_probabilities=levels,
                    medium_from_seconds=medium,
                    intensive_from_seconds=intensive,
                )
            elif app:
                add(app=strangers.names[app], probability=probability)
        if response.basis != NEXT_APP_BASIS_PERSONAL:
            for name, share in member.likely_categories(limit):
                response.categories.add(category=name, probability=share)
        return response

    def replay_next_app(self, request: ReplayNextAppRequest) -> ReplayNextAppResponse:
        limit, predictor = _limit(request.limit), self._predictor
        person = Person(decode(request.events))
        member, timeline = Member(person, predictor.population), person.timeline
        rows, strangers = np.arange(1, person.last_row), predictor.strangers(person)
        ranking, switches = predictor.rank(member, rows, strangers, limit), person.history.switches
        with_levels = (ranking.app > 0) & predictor.gives_levels(person)
        return pack(
            ReplayNextAppResponse(
                limit=limit, apps=strangers.names, repairs=encode_repairs(timeline.repairs)
            ),
            times_unix_ms=switches["time"][rows],
            app_indexes=switches["app"][rows],
            levels=(1 + member.levels[switches["use"][rows]]) * timeline.timed,
            bases=_basis(rows),
            predicted_indexes=ranking.app.ravel(),
            probabilities=ranking.probability.ravel(),
            predicted_levels=((1 + ranking.levels.argmax(axis=-1)) * with_levels).ravel(),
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


def _basis(row: Any) -> Any:
    """Of one row or an array of them. The first use is no switch."""
    return NEXT_APP_BASIS_POPULATION + (row - 1 >= FEW_SWITCHES) * 1 + (row - 1 > SETTLED)


def _limit(limit: int) -> int:
    if limit > MAX_LIMIT:
        raise InputError(f"limit must be 1 to {MAX_LIMIT}")
    return limit or DEFAULT_LIMIT


def _installed(request: PredictNextAppRequest) -> list[str]:
    if len(request.installed_apps) > MAX_INSTALLED:
        raise LimitError(f"installed_apps has more than the limit of {MAX_INSTALLED:,} names")
    names = request.installed_apps[:]
    if any(len(name) > MAX_NAME_LENGTH for name in names):
        raise LimitError(f"installed_apps has a name over {MAX_NAME_LENGTH:,} characters long")
    return names
