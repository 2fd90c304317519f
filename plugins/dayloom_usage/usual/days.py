"""A person's main measures by day, beside what was usual for them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.events import DAY, HOUR
from dayloom.events.timeline import Timeline
from dayloom_usage.measures.calendar import Calendar, calendar_of, local_span, real_time, weekday
from dayloom_usage.measures.definitions import MEASURES, Unit
from dayloom_usage.measures.measuring import measure_windows
from dayloom_usage.measures.phone_use import PhoneUse, Validity
from dayloom_usage.measures.repeated_times import joined
from dayloom_usage.measures.windows import Windows
from dayloom_usage.usual.changes import Change, recent_change
from dayloom_usage.usual.ranges import Ranges, usual_ranges

# These grow through the day, so a day that is not over is compared with the same hours of others.
_AMOUNTS = (
    "screen_seconds",
    "app_seconds",
    "sessions",
    "unlocks",
    "glances",
    "opens",
    "switches",
    "notifications",
    "night_seconds",
)
_REST = ("rest_seconds", "rest_start", "rest_end")
MAIN_MEASURES = (*_AMOUNTS, *_REST)

_IS_AMOUNT = np.array([name in _AMOUNTS for name in MAIN_MEASURES])
_IS_TIME = np.array([MEASURES[name].unit is Unit.TIME for name in MAIN_MEASURES])
_IS_COUNT = np.array([MEASURES[name].unit is Unit.COUNT for name in MAIN_MEASURES])


class Usual(NamedTuple):
    """Rows are days, of which the last is today, and columns are MAIN_MEASURES."""

    day: Ints
    is_weekend: Bools
    valid: Bools
    values: Floats  # Times are hours from the day's midnight.
    ranges: Ranges
    until: int  # How far today has got, in milliseconds since 1970.
    changes: Sequence[Change | None]  # For each measure, up to yesterday.


class _Days(NamedTuple):
    values: Floats
    valid: Bools

    @property
    def trusted(self) -> Floats:
        return np.where(self.valid[:, None], self.values, np.nan)


def usual_days(timeline: Timeline, *, validity: Validity, weekend: Sequence[int]) -> Usual:
    """The timeline must have an event. `weekend` has days of the week, with Monday as 0."""
    _, local_now = local_span(timeline)
    calendar = calendar_of(timeline, "day").up_to(local_now)
    windows, local_start = calendar.windows, calendar.local_start
    day = local_start // DAY
    is_weekend = np.isin(weekday(day), weekend)
    # A millisecond past the last event, so that it counts.
    reached = max(timeline.events.time[-1] + 1, timeline.now, *timeline.logged.end[-1:])
    until = int(np.clip(reached, windows.start[-1] + 1, windows.end[-1]))
    elapsed = timeline.clock.local(np.array([until]))[0] - local_start[-1]
    cut = real_time(timeline.events, local_start + elapsed)
    cut[-1] = until

    whole, so_far = _measure(timeline, calendar, cut=cut, day=day, validity=validity)
    # Cut short, earlier days would show only the rests that ended early.
    so_far.values[:-1, ~_IS_AMOUNT] = whole.trusted[:-1, ~_IS_AMOUNT]
    ranges = _ranges(whole.trusted, day, is_weekend)
    for column, today in zip(ranges, _ranges(so_far.trusted, day, is_weekend), strict=True):
        column[-1] = today[-1]
    return Usual(
        day=day,
        is_weekend=is_weekend,
        valid=np.append(whole.valid[:-1], so_far.valid[-1]),
        values=np.concatenate([whole.values[:-1], so_far.values[-1:]]),
        ranges=ranges,
        until=until,
        changes=[recent_change(values, day, int(day[-1])) for values in whole.trusted.T],
    )


def _measure(
    timeline: Timeline, calendar: Calendar, *, cut: Ints, day: Ints, validity: Validity
) -> Iterator[_Days]:
    """The whole days, and then the same days up to `cut`."""
    whole = calendar.stretches
    cut_end = np.clip(cut[calendar.window_of_stretch], whole.start + 1, whole.end)
    windows = Windows(start=np.tile(whole.start, 2), end=np.append(whole.end, cut_end))
    both = dict(measure_windows(PhoneUse(timeline, windows, validity), ["valid", *MAIN_MEASURES]))
    for half in (slice(len(whole)), slice(len(whole), None)):
        found = {name: joined(calendar, name, values[half]) for name, values in both.items()}
        valid = found.pop("valid") == 1
        values = np.column_stack(list(found.values()))
        times = values[:, _IS_TIME]
        offset = timeline.clock.offset_at(np.nan_to_num(times).astype(np.int64))
        values[:, _IS_TIME] = ((times + offset - day[:, None] * DAY) / HOUR).round(3)
        yield _Days(values=values, valid=valid)


def _ranges(values: Floats, day: Ints, is_weekend: Bools) -> Ranges:
    # Amounts are skewed and never negative. Their square roots are close to normal.
    roots = np.where(_IS_AMOUNT, np.sqrt(np.abs(values)), values)
    found = usual_ranges(np.ascontiguousarray(roots), day, is_weekend)

    def restored(edge: Floats) -> Floats:
        edge = np.where(_IS_TIME, edge, np.maximum(edge, 0))
        edge = np.where(_IS_AMOUNT, edge**2, edge)
        return np.where(_IS_COUNT, edge.round(1), edge.round(3))

    return found._replace(
        low=restored(found.low), typical=restored(found.typical), high=restored(found.high)
    )
