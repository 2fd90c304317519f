"""CompareWithUsual."""

import numpy as np

from dayloom.errors import InputError
from dayloom.events.events import DAY
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode_repairs, pack
from dayloom.limits import check_limit
from dayloom.v1 import usage_pb2 as v1
from dayloom_usage.measures.definitions import MEASURES, Unit
from dayloom_usage.measures.rpc import MAX_WINDOWS, decode_validity
from dayloom_usage.usual.changes import Change
from dayloom_usage.usual.days import MAIN_MEASURES, usual_days

_SATURDAY_AND_SUNDAY = (6, 7)


def answer(request: v1.CompareWithUsualRequest) -> v1.CompareWithUsualResponse:
    validity = decode_validity(request.validity)
    check_limit("weekend_days", len(request.weekend_days), most=7, unit="days")
    if not all(1 <= day <= 7 for day in request.weekend_days):
        raise InputError("weekend_days must each be from 1, for Monday, to 7")
    weekend = [day - 1 for day in request.weekend_days or _SATURDAY_AND_SUNDAY]
    timeline = Timeline(decode(request.events))
    response = v1.CompareWithUsualResponse(repairs=encode_repairs(timeline.repairs))
    if not len(timeline.events):
        return response
    check_limit("events", (timeline.now - timeline.first) / DAY, most=MAX_WINDOWS // 4, unit="days")

    usual = usual_days(timeline, validity=validity, weekend=weekend)
    answered = usual.valid & request.replay
    answered[-1] = True
    response.until_unix_ms = usual.until
    pack(
        response,
        days=usual.day[answered],
        weekend=usual.is_weekend[answered],
        valid=usual.valid[answered],
    )
    for column, name in enumerate(MAIN_MEASURES):
        if np.isnan(usual.values[:, column]).all():
            continue
        unit = MEASURES[name].unit
        measure = response.measures.add(
            name=name,
            unit="hour of the day" if unit is Unit.TIME else unit,
            change=_encode_change(usual.changes[column]),
        )
        pack(
            measure,
            values=usual.values[answered, column],
            lows=usual.ranges.low[answered, column],
            typicals=usual.ranges.typical[answered, column],
            highs=usual.ranges.high[answered, column],
            history_days=usual.ranges.days[answered, column],
        )
    return response


def _encode_change(change: Change | None) -> v1.RecentChange | None:
    if change is None:
        return None
    trend = v1.TREND_STEADY
    if abs(change.evidence) > 1:
        trend = v1.TREND_UP if change.evidence > 0 else v1.TREND_DOWN
    return v1.RecentChange(
        since_day=change.since,
        recent=round(change.recent, 2),
        earlier=round(change.earlier, 2),
        trend=trend,
    )
