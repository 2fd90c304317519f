"""Today's chance of stress while it is still going on, from events and reports alone."""

from collections.abc import Mapping

import numpy as np

from dayloom.events.timeline import Timeline
from dayloom.v1 import stress_pb2 as v1
from dayloom_labeler.api import label_all_by_rules
from dayloom_stress.features.day_table import DayTable
from dayloom_stress.features.days import Day, spell_date, spell_dates
from dayloom_stress.features.occurrences import RoutineSet
from dayloom_stress.features.periods import WARM_UP_DAYS, mine_routines
from dayloom_stress.features.so_far import up_to_this_hour
from dayloom_stress.features.summaries import summarize_days
from dayloom_stress.model.history import History
from dayloom_stress.model.settings import Settings
from dayloom_stress.model.shared import SharedModel
from dayloom_stress.model.track_record import laplace_rate
from dayloom_stress.model.walk_forward import WalkForward, explain_wait, reports_needed

_NO_EVENTS_TODAY = "there are no events today, so the base rate answers"


def predict_today(
    timeline: Timeline,
    *,
    stressed: Mapping[str, bool],
    own_measures: Mapping[str, Day],
    settings: Settings,
    shared: SharedModel | None,
) -> v1.PredictTodayResponse:
    """`stressed` and `own_measures` are by date. A report about today is not used."""
    today = spell_date(int(timeline.day_of(np.array([timeline.now]))[0]))
    observed = set(spell_dates(timeline.observed_days))
    earlier = {date: value for date, value in stressed.items() if date < today}
    matched = {date: value for date, value in earlier.items() if date in observed}
    counts = {"stressed_days": sum(matched.values()), "reported_days": len(matched)}
    base_rate = laplace_rate(**counts)
    response = v1.PredictTodayResponse(
        prediction=v1.StressPrediction(
            date=today,
            probability=base_rate,
            base_rate=base_rate,
            basis=v1.STRESS_BASIS_BASE_RATE,
        ),
        reports_needed=reports_needed(**counts),
        reported_days=len(matched),
        unmatched_days=len(earlier) - len(matched),
    )
    if today not in observed:
        response.explanation = _NO_EVENTS_TODAY
        return response
    if response.reports_needed and shared is None:
        # Behaviour cannot count yet, so there is no need to measure it.
        response.explanation = explain_wait(stand_in="the base rate", **counts)
        return response

    table = _days_so_far(timeline, settings).with_own_measures(own_measures)
    earlier_days = History.of_table(table.take(slice(-1)), matched)
    walk = WalkForward(earlier_days, settings=settings, shared=shared)
    response.prediction.CopyFrom(walk.fit().predict(table.days()[-1]))
    response.explanation = response.prediction.fallback_reason or walk.explanation
    return response


def _days_so_far(timeline: Timeline, settings: Settings) -> DayTable:
    """Each day's measures up to this time of day, with routines from the days before today."""
    events = up_to_this_hour(timeline)
    routines = []
    if settings.features != "comparison" and len(timeline.observed_days) > WARM_UP_DAYS:
        before_today = timeline.day_of(events.time) < timeline.observed_days[-1]
        routines = mine_routines(Timeline(events.take(before_today)), label=label_all_by_rules)
    return summarize_days(Timeline(events), RoutineSet(routines))
