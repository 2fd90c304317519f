"""MeasureUsage."""

import numpy as np

from dayloom.errors import InputError
from dayloom.events.events import DAY, HOUR, Events
from dayloom.events.timeline import Periods, Timeline
from dayloom.events.wire import MAX_NAME_LENGTH, decode, encode, encode_repairs, pack
from dayloom.limits import check_limit
from dayloom.v1 import usage_pb2 as v1
from dayloom_usage.measures import calendar
from dayloom_usage.measures.calendar import LAST_TIME, Calendar
from dayloom_usage.measures.definitions import FROM_ROUTINES, FROM_TASKS, MEASURES
from dayloom_usage.measures.measuring import app_totals, category_totals, measure_windows
from dayloom_usage.measures.phone_use import Occurrences, PhoneUse, Validity
from dayloom_usage.measures.repeated_times import joined, summed
from dayloom_usage.measures.windows import Windows, merged

MAX_WINDOWS = 200_000
MAX_GROUPS = 5_000
MAX_VALUES = 20_000_000

_UNITS: dict[int, calendar.Unit] = {
    v1.CALENDAR_UNIT_UNSPECIFIED: "day",
    v1.CALENDAR_UNIT_HOUR: "hour",
    v1.CALENDAR_UNIT_PART: "part",
    v1.CALENDAR_UNIT_DAY: "day",
    v1.CALENDAR_UNIT_WEEK: "week",
}


def warm_up(events: Events) -> None:
    """Windows that overlap this much take the statistics' other path."""
    answer(v1.MeasureUsageRequest(events=encode(events), categories=["messaging"]))
    everything = v1.TimeSpans(starts_unix_ms=[0] * 20, ends_unix_ms=[LAST_TIME] * 20)
    answer(v1.MeasureUsageRequest(events=encode(events), windows=everything))


def answer(request: v1.MeasureUsageRequest) -> v1.MeasureUsageResponse:
    names = _names(request)
    validity = decode_validity(request.validity)
    timeline = Timeline(decode(request.events))
    asked = _windows(request, timeline)
    windows, local_start = asked.windows, asked.local_start
    _check_size(request, window_count=len(windows), measure_count=len(names))

    # Searching for windows in order is several times faster.
    order = np.argsort(asked.stretches.start, kind="stable")
    as_given = np.argsort(order, kind="stable")
    use = PhoneUse(
        timeline=timeline,
        windows=asked.stretches.take(order),
        validity=validity,
        multi_app_uses=merged(_spans(request.multi_app_uses, "multi_app_uses")),
        routines=_occurrences(request.routines),
    )
    response = v1.MeasureUsageResponse(repairs=encode_repairs(timeline.repairs))
    pack(response.windows, starts_unix_ms=windows.start, ends_unix_ms=windows.end)
    days = (local_start - timeline.events.day_start_hour * HOUR) // DAY
    pack(response, days=days, hours=local_start % DAY // HOUR)
    for name, values in measure_windows(use, names):
        column = response.measures.add(name=name, unit=MEASURES[name].unit)
        pack(column, values=joined(asked, name, values[as_given]))
    for groups, totals_of, columns in (
        (request.apps, app_totals, response.apps),
        (request.categories, category_totals, response.categories),
    ):
        if groups:
            for name, seconds, opens in zip(groups, *totals_of(use, groups), strict=True):
                pack(
                    columns.add(name=name),
                    seconds=summed(asked, seconds[as_given]),
                    opens=summed(asked, opens[as_given]),
                )
    return response


def decode_validity(rule: v1.ValidityRule) -> Validity:
    validity = Validity(**{field.name: value for field, value in rule.ListFields()})
    if not 0 <= validity.min_coverage <= 1:
        raise InputError("min_coverage must be a share from 0 to 1")
    if not validity.max_gap_hours > 0:
        raise InputError("max_gap_hours must be above 0")
    return validity


def _names(request: v1.MeasureUsageRequest) -> list[str]:
    check_limit("measures", len(request.measures), most=MAX_GROUPS, unit="names")
    lacking: dict[str, str] = {}
    if not request.HasField("multi_app_uses"):
        lacking |= dict.fromkeys(FROM_TASKS, "multi_app_uses")
    if not request.HasField("routines"):
        lacking |= dict.fromkeys(FROM_ROUTINES, "routines")
    for index, name in enumerate(request.measures):
        if name not in MEASURES:
            raise InputError(f"measures[{index}] is unknown; choose from {', '.join(MEASURES)}")
        if name in lacking:
            raise InputError(f"measures[{index}] needs the request's `{lacking[name]}`")
    return [name for name in dict.fromkeys(request.measures or MEASURES) if name not in lacking]


def _windows(request: v1.MeasureUsageRequest, timeline: Timeline) -> Calendar:
    if not request.HasField("windows"):
        if request.by not in _UNITS:
            raise InputError("by is unknown; use one of CalendarUnit")
        return calendar.calendar_of(timeline, _UNITS[request.by])
    start, end = _spans(request.windows, "windows")
    if (start == end).any():
        raise InputError(f"windows[{np.argmax(start == end)}] must end after it starts")
    local_start = calendar.local_time(timeline.events, start)
    return Calendar.of_windows(Windows(start=start, end=end), local_start)


def _check_size(request: v1.MeasureUsageRequest, *, window_count: int, measure_count: int) -> None:
    check_limit(
        "the answer", window_count, most=MAX_WINDOWS, unit="windows", advice="ask for fewer"
    )
    group_count = len(request.apps) + len(request.categories)
    check_limit("apps and categories", group_count, most=MAX_GROUPS, unit="names")
    for groups in (request.apps, request.categories):
        longest = max(map(len, groups), default=0)
        check_limit("an app or category", longest, most=MAX_NAME_LENGTH, unit="characters")
        if len(set(groups)) < len(groups):
            raise InputError("apps and categories must each be named only once")
    check_limit(
        "the answer",
        window_count * (measure_count + 2 * group_count),
        most=MAX_VALUES,
        unit="values",
        advice="ask for fewer windows, apps or categories",
    )


def _spans(spans: v1.TimeSpans, field: str) -> Periods:
    start = np.array(spans.starts_unix_ms, np.int64)
    end = np.array(spans.ends_unix_ms, np.int64)
    if len(start) != len(end):
        raise InputError(f"{field} must have as many ends as starts")
    if (outside := (start < 0) | (end > LAST_TIME)).any():
        raise InputError(f"{field}[{outside.argmax()}] must lie between the years 1970 and 2099")
    if (end < start).any():
        raise InputError(f"{field}[{np.argmax(end < start)}] must end after it starts")
    return Periods(start=start, end=end)


def _occurrences(routines: v1.RoutineOccurrences) -> Occurrences:
    start = np.array(routines.starts_unix_ms, np.int64)
    if len(start) != len(routines.routines):
        raise InputError("routines must have as many routines as starts")
    numbers, routine = np.unique(np.asarray(routines.routines, np.int64), return_inverse=True)
    check_limit("routines", len(numbers), most=20 * MAX_GROUPS, unit="routines")
    order = np.argsort(start)
    return Occurrences(start=start[order], routine=routine[order].astype(np.int32))
