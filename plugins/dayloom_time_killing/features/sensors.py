"""The sensor features of the paper's Table 2. None looks past its own sample."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dayloom.arrays import Floats, Ints
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND
from dayloom_time_killing.features import totals
from dayloom_time_killing.features.names import SCREEN_ON_SPAN_SECONDS, SPAN_SECONDS
from dayloom_time_killing.features.samples import CHOICES, LEVELS, STEP, Samples
from dayloom_time_killing.features.sessions import Activity

LOOK_BACK = HOUR  # No feature needs events from longer than this before its session.

_SPANS = np.array(SPAN_SECONDS) * SECOND
_SCREEN_ON_SPANS = np.array(SCREEN_ON_SPAN_SECONDS) * SECOND
_LAST_HOUR = SPAN_SECONDS.index(3_600)
_IS_MEAL_HOUR = np.isin(np.arange(24), (11, 12, 17, 18))
_THURSDAY, _SATURDAY = 3, 5  # Monday is 0, and 1970-01-01 was a Thursday.
_TO_PERCENT = 100 / np.array(list(LEVELS.values()), np.float32)
_MOVEMENT = list(CHOICES).index("movement")
# The kernel pads every choice to the same number of values; this picks out those that exist.
_VALUE_EXISTS = np.array(
    [value < len(values) for values in CHOICES.values() for value in range(totals.MOST_VALUES)]
)


class Features(NamedTuple):
    """A row for each sample. `names` has the columns."""

    numbers: Floats  # NaN is missing, and nothing is negative.
    fields: Ints  # Categorical; -1 is missing.
    app: Ints  # Into `apps`; 0 where none is known.
    apps: tuple[str, ...]
    categories: tuple[str, ...]  # Those that `numbers` and `fields` are expressed in.

    def take(self, rows: Ints) -> "Features":
        return self._replace(
            numbers=self.numbers[rows], fields=self.fields[rows], app=self.app[rows]
        )


class _Columns(NamedTuple):
    """Some features, in the order of their names. An array may hold several columns."""

    numbers: list[NDArray[Any]]
    fields: list[NDArray[Any]]


def features(
    activity: Activity, samples: Samples, *, categories: tuple[str, ...], first: int = 0
) -> Features:
    """For the samples from row `first` on. Earlier ones only add to their session's totals."""
    timeline, sessions = activity.timeline, activity.sessions
    time, session = samples.time[first:], activity.session[first:]
    start = sessions.start[session]
    minutes = (time - start + STEP) / MINUTE

    interactions = np.empty((len(time), len(activity.interactions), len(_SPANS) + 2), np.float32)
    for number, event_time in enumerate(activity.interactions.values()):
        interactions[:, number] = totals.event_counts(time, start, event_time, _SPANS)
    # An hour without one means that the phone does not record them.
    interactions[~interactions[:, :, _LAST_HOUR].any(axis=1)] = np.nan

    app_category = timeline.catalogued.categories_in(categories)
    apps = totals.app_totals(
        time=time,
        session_start=start,
        foreground=activity.foreground,
        screen_on=timeline.screen_on,
        app_category=app_category,
        category_count=len(categories),
    )
    state = _state_columns(activity, samples, first)
    local = timeline.clock.local(time)
    hour = local % DAY // HOUR
    weekday = (local // DAY + _THURSDAY) % 7
    since_last_session = np.where(session > 0, start - sessions.end[session - 1], LOOK_BACK)

    numbers = [
        *state.numbers,
        interactions,
        totals.event_counts(time, start, activity.screen_ons, _SCREEN_ON_SPANS),
        totals.screen_statistics(time, start, timeline.screen_on),
        apps.switches,
        apps.distinct,
        apps.switches / minutes,
        (time - start) / SECOND,
        np.minimum(since_last_session, LOOK_BACK) / SECOND,
        hour,
        weekday >= _SATURDAY,
        _IS_MEAL_HOUR[hour],
        apps.category_seconds,
    ]
    category = np.where(apps.in_front > 0, app_category[apps.in_front], -1)
    return Features(
        numbers=_side_by_side(numbers, np.float32),
        fields=_side_by_side([*state.fields, category, weekday, hour], np.int32),
        app=apps.in_front,
        apps=timeline.apps,
        categories=categories,
    )


def _side_by_side(parts: list[NDArray[Any]], dtype: type[np.generic]) -> NDArray[Any]:
    tables = [part.reshape(len(part), -1) for part in parts]
    return np.concatenate(tables, axis=1, dtype=dtype, casting="unsafe")


def _state_columns(activity: Activity, samples: Samples, first: int) -> _Columns:
    """STATE_NUMBERS and STATE_FIELDS: the phone's state now, and over the session so far."""
    levels = samples.state[:, : len(LEVELS)]
    categorical = samples.state[:, len(LEVELS) :]
    values = np.where(np.isnan(categorical), -1, categorical).astype(np.int64)
    chosen = np.maximum(values[:, : len(CHOICES)] - 1, -1)

    # A sample stands for the time since the one before, so a window may drop a repeat unnoticed.
    previous = np.concatenate([[0], samples.time[:-1]])
    held = samples.time - np.maximum(previous, activity.sessions.start[activity.session] - 1)

    seconds, changes = totals.choice_totals(chosen, held, activity.session, first)
    movement_seconds = seconds[:, _MOVEMENT]
    movement_unknown = np.isnan(movement_seconds[:, 0])
    main_movement = np.where(movement_unknown, -1, movement_seconds.argmax(axis=1) + 1)
    return _Columns(
        numbers=[
            levels[first:],
            totals.level_statistics(levels * _TO_PERCENT, held, activity.session, first),
            seconds.reshape(len(seconds), -1)[:, _VALUE_EXISTS],
            changes,
        ],
        fields=[values[first:], main_movement],
    )
