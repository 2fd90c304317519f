"""The sensor features of the paper's Table 2. None looks past its own sample."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.categories import CATEGORIES
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND
from dayloom.kernels import kernel
from dayloom_time_killing.samples import CHOICES, COLUMNS, LEVELS, STEP, Samples
from dayloom_time_killing.sessions import INTERACTIONS, Activity

LOOK_BACK = HOUR
_SECONDS = (30, 60, 180, 300, 600, 900, 1_800, 3_600)
_SPANS = np.array(_SECONDS) * SECOND
_MEAL_HOURS = np.isin(np.arange(24), (11, 12, 17, 18))
_STATISTICS = ("mean", "std", "min", "max", "median")
_LEVELS, _CHOICES = len(LEVELS), len(CHOICES)
_VALUES = max(map(len, CHOICES.values()))
_REAL_VALUES = np.array([v < len(values) for values in CHOICES.values() for v in range(_VALUES)])
_TO_PERCENT = 100 / np.array(list(LEVELS.values()), np.float32)
_MOVEMENT = list(CHOICES).index("movement")
_CATEGORIES = len(CATEGORIES)
_LAST_PERIODS = 100  # Screen time looks this far back in a session, which bounds its cost.

STATE_NUMBERS = (
    *LEVELS,
    *(f"{level}_{name}" for level in LEVELS for name in (*_STATISTICS, "adjusted")),
    *(f"{choice}_{value}_seconds" for choice, values in CHOICES.items() for value in values),
    *(f"{choice}_changes" for choice in CHOICES),
)
INTERACTION_NUMBERS = tuple(
    f"{name}_{span}"
    for name in INTERACTIONS
    for span in (*(f"{seconds}s" for seconds in _SECONDS), "in_session", "per_minute")
)
# Models store positions in NUMBERS and FIELDS.
NUMBERS = (
    *STATE_NUMBERS,
    *INTERACTION_NUMBERS,
    *(f"screen_ons_{seconds}s" for seconds in _SECONDS[2:]),
    *("screen_ons_in_session", "screen_ons_per_minute"),
    *(f"screen_seconds_{name}" for name in (*_STATISTICS, "sum")),
    *("app_switches", "apps_used", "app_switches_per_minute"),
    *("session_seconds", "seconds_since_last_session", "hour_of_day", "weekend", "meal_time"),
    *(f"{category}_seconds" for category in CATEGORIES),
)
STATE_FIELDS = (*COLUMNS[_LEVELS:], "main_movement")
FIELDS = (*STATE_FIELDS, "category", "weekday", "hour")


class Features(NamedTuple):
    """A row for each sample."""

    numbers: Floats  # NUMBERS; NaN is missing, and nothing is negative.
    fields: Ints  # FIELDS; -1 is missing.
    app: Ints  # Into `apps`; 0 where none is known.
    apps: tuple[str, ...]


def features(activity: Activity, samples: Samples, first: int = 0) -> Features:
    """For the samples from row `first` on. Earlier ones only add to their session's totals."""
    timeline, sessions = activity.timeline, activity.sessions
    time, session = samples.time[first:], activity.session[first:]
    start = sessions.start[session]
    minutes = (time - start + STEP) / MINUTE

    def counts(times: Ints, spans: Ints) -> Floats:
        since = np.column_stack([time[:, None] - spans, start - 1])
        counted = times.searchsorted(time, "right")[:, None] - times.searchsorted(since, "right")
        return np.column_stack([counted, counted[:, -1] / minutes]).astype(np.float32)

    interactions = np.stack([counts(each, _SPANS) for each in activity.interactions.values()], 1)
    # An hour without one means that the phone does not record them.
    interactions[~interactions[:, :, len(_SPANS) - 1].any(axis=1)] = np.nan

    percent = samples.state[:, :_LEVELS] * _TO_PERCENT
    chosen = np.nan_to_num(samples.state[:, _LEVELS : _LEVELS + _CHOICES]).astype(np.int64) - 1
    held = _milliseconds_held(samples.time, sessions.start[activity.session])
    seconds, changes = _choice_totals(chosen, held, activity.session, first)
    moved = seconds[:, _MOVEMENT]
    shown, app = activity.foreground
    lit = timeline.screen_on
    categories = timeline.catalogued.categories
    front, used, by_category = _app_totals(time, start, shown, app, categories, *lit)

    local = timeline.clock.local(time)
    hour, weekday = local % DAY // HOUR, (local // DAY + 3) % 7
    rest = np.where(session > 0, start - sessions.end[session - 1], LOOK_BACK)
    numbers = [
        samples.state[first:, :_LEVELS],
        _level_statistics(percent, held, activity.session, first).reshape(len(time), -1),
        seconds.reshape(len(time), -1)[:, _REAL_VALUES],
        changes,
        interactions.reshape(len(time), -1),
        counts(activity.screen_ons, _SPANS[2:]),
        _screen_time(time, start, *lit),
        *(used, used[:, 0] / minutes),
        *((time - start) / SECOND, np.minimum(rest, LOOK_BACK) / SECOND),
        *(hour, weekday >= 5, _MEAL_HOURS[hour]),
        by_category,
    ]
    fields = [
        np.nan_to_num(samples.state[first:, _LEVELS:], nan=-1),
        np.where(np.isnan(moved[:, 0]), -1, moved.argmax(axis=1) + 1),
        *(np.where(front > 0, categories[front], -1), weekday, hour),
    ]
    return Features(
        np.hstack([each.reshape(len(time), -1) for each in numbers], dtype=np.float32),
        np.column_stack(fields).astype(np.int32),
        front,
        timeline.apps,
    )


def _milliseconds_held(time: Ints, session_start: Ints) -> Ints:
    """A sample stands for the time since the one before, so a repeat may be dropped unnoticed."""
    return time - np.maximum(np.append(0, time[:-1]), session_start - 1)


@kernel
def _level_statistics(percent: Floats, held: Ints, session: Ints, first: int) -> Floats:
    """Each level's statistics over its session so far, weighted by time, to a whole percent."""
    statistics = np.full((len(held) - first, _LEVELS, 6), np.nan, np.float32)
    spent = np.zeros(101, np.int64)
    for level in range(_LEVELS):
        total = sums = squares = high = 0
        low = 100
        for row in range(len(held)):
            if row == 0 or session[row] != session[row - 1]:
                spent[:] = 0
                total, sums, squares, low, high = 0, 0, 0, 100, 0
            if not np.isnan(percent[row, level]):
                value, weight = round(percent[row, level]), held[row]
                spent[value] += weight
                total, sums, squares = (
                    total + weight,
                    sums + weight * value,
                    squares + weight * value**2,
                )
                low, high = min(low, value), max(high, value)
            if row < first or total == 0:
                continue
            median, reached = low, spent[low]
            while 2 * reached < total:
                median += 1
                reached += spent[median]
            mean = sums / total
            out = statistics[row - first, level]
            out[0], out[1] = mean, np.sqrt(max(squares / total - mean**2, 0.0))
            out[2], out[3], out[4], out[5] = low, high, median, high > low
    return statistics


@kernel
def _choice_totals(chosen: Ints, held: Ints, session: Ints, first: int) -> tuple[Floats, Floats]:
    """Seconds at each value of each choice in the session so far, and how often it changed."""
    seconds = np.full((len(held) - first, _CHOICES, _VALUES), np.nan, np.float32)
    changes = np.full((len(held) - first, _CHOICES), np.nan, np.float32)
    spent = np.zeros(_VALUES, np.int64)
    for choice in range(_CHOICES):
        last, changed = -1, 0
        for row in range(len(held)):
            if row == 0 or session[row] != session[row - 1]:
                spent[:] = 0
                last, changed = -1, 0
            value = chosen[row, choice]
            if value >= 0:
                spent[value] += held[row]
                changed, last = changed + (last >= 0 and value != last), value
            if row >= first and last >= 0:
                changes[row - first, choice] = changed
                for each in range(_VALUES):
                    seconds[row - first, choice, each] = spent[each] / SECOND
    return seconds, changes


@kernel
def _screen_time(time: Ints, start: Ints, lit_start: Ints, lit_end: Ints) -> Floats:
    """Statistics of the session's screen-on periods so far. With none logged, it is one period."""
    statistics = np.empty((len(time), 6), np.float32)
    seconds = np.empty(_LAST_PERIODS)
    for row in range(len(time)):
        period, count = np.searchsorted(lit_start, time[row], "right") - 1, 0
        while period >= 0 and lit_start[period] >= start[row] and count < _LAST_PERIODS:
            length = (min(lit_end[period], time[row]) - lit_start[period]) / SECOND
            at = count
            while at and seconds[at - 1] > length:
                seconds[at], at = seconds[at - 1], at - 1
            seconds[at], period, count = length, period - 1, count + 1
        if count == 0:
            seconds[0], count = (time[row] - start[row]) / SECOND, 1
        lengths, out = seconds[:count], statistics[row]
        out[0], out[1], out[2], out[3] = lengths.mean(), lengths.std(), lengths[0], lengths[-1]
        out[4], out[5] = (lengths[(count - 1) // 2] + lengths[count // 2]) / 2, lengths.sum()
    return statistics


@kernel
def _app_totals(
    time: Ints, start: Ints, shown: Ints, app: Ints, category: Ints, lit_start: Ints, lit_end: Ints
) -> tuple[Ints, Floats, Floats]:
    """The app in front; the session's switches and apps so far; its seconds in each category."""
    front, used = np.zeros(len(time), np.int32), np.zeros((len(time), 2), np.float32)
    by_category = np.zeros((len(time), _CATEGORIES), np.float32)
    spent, seen_in = np.zeros(_CATEGORIES, np.int64), np.full(len(category), -1, np.int64)
    at = current = since = switches = apps = 0
    for row in range(len(time)):
        if row == 0 or start[row] != start[row - 1]:
            at, since = np.searchsorted(shown, start[row]), start[row]
            spent[:] = 0
            current = switches = apps = 0
        while True:
            switching = at < len(shown) and shown[at] <= time[row]
            until = shown[at] if switching else time[row]
            if current:
                spent[category[current]] += _lit_between(since, until, lit_start, lit_end)
            since = until
            if not switching:
                break
            switches += current != 0 and app[at] != current
            apps += seen_in[app[at]] != start[row]
            current, at = app[at], at + 1
            seen_in[current] = start[row]
        front[row], used[row, 0], used[row, 1] = current, switches, apps
        for each in range(_CATEGORIES):
            by_category[row, each] = spent[each] / SECOND
    return front, used, by_category


@kernel
def _lit_between(since: int, until: int, lit_start: Ints, lit_end: Ints) -> int:
    """Milliseconds with the screen on; all of them in a log without screen events."""
    if len(lit_start) == 0:
        return until - since
    lit, period = 0, np.searchsorted(lit_end, since)
    while period < len(lit_start) and lit_start[period] < until:
        lit, period = lit + min(lit_end[period], until) - max(lit_start[period], since), period + 1
    return lit
