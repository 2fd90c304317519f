"""Kernels for the features that add up over a session.

`held` is the milliseconds that each sample stands for. Results start at the sample `first`.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import MINUTE, SECOND
from dayloom.events.timeline import Periods
from dayloom.kernels import kernel
from dayloom_time_killing.features.names import LEVEL_STATISTICS, SCREEN_STATISTICS
from dayloom_time_killing.features.samples import CHOICES, STEP
from dayloom_time_killing.features.sessions import Foreground

MOST_VALUES = max(len(values) for values in CHOICES.values())
_LAST_PERIODS = 100  # Screen time looks this far back in a session, which bounds its cost.

_LEVEL_COLUMNS = len(LEVEL_STATISTICS)
_SCREEN_COLUMNS = len(SCREEN_STATISTICS)
# Both kinds of statistics start with the same five columns.
_MEAN, _STD, _MIN, _MAX, _MEDIAN = range(5)
_ADJUSTED = LEVEL_STATISTICS.index("adjusted")
_SUM = SCREEN_STATISTICS.index("sum")


class AppTotals(NamedTuple):
    """For each sample, about its session so far."""

    in_front: Ints  # The app; 0 where none is known.
    switches: Floats
    distinct: Floats
    category_seconds: Floats  # A column for each category.


@kernel
def level_statistics(percent: Floats, held: Ints, session: Ints, first: int) -> Floats:
    """Each level's statistics over its session so far, weighted by time, to a whole percent."""
    rows, levels = percent.shape
    statistics = np.full((rows - first, levels, _LEVEL_COLUMNS), np.nan, np.float32)
    histogram = np.zeros(101, np.int64)  # Milliseconds at each percent.
    for level in range(levels):
        total = weighted_sum = weighted_squares = 0
        low, high = 100, 0
        for row in range(rows):
            if row == 0 or session[row] != session[row - 1]:
                histogram[:] = 0
                total = weighted_sum = weighted_squares = 0
                low, high = 100, 0
            if not np.isnan(percent[row, level]):
                value = round(percent[row, level])
                histogram[value] += held[row]
                total += held[row]
                weighted_sum += held[row] * value
                weighted_squares += held[row] * value**2
                low = min(low, value)
                high = max(high, value)
            if row < first or total == 0:
                continue

            median = low
            reached = histogram[low]
            while 2 * reached < total:
                median += 1
                reached += histogram[median]
            mean = weighted_sum / total
            out = statistics[row - first, level]
            out[_MEAN] = mean
            out[_STD] = np.sqrt(max(weighted_squares / total - mean**2, 0.0))
            out[_MIN] = low
            out[_MAX] = high
            out[_MEDIAN] = median
            out[_ADJUSTED] = high > low
    return statistics


@kernel
def choice_totals(chosen: Ints, held: Ints, session: Ints, first: int) -> tuple[Floats, Floats]:
    """Seconds at each value of each choice in the session so far, and how often it changed.

    In `chosen`, values count from 0 and -1 is missing.
    """
    rows, choices = chosen.shape
    seconds = np.full((rows - first, choices, MOST_VALUES), np.nan, np.float32)
    changes = np.full((rows - first, choices), np.nan, np.float32)
    spent = np.zeros(MOST_VALUES, np.int64)
    for choice in range(choices):
        last, changed = -1, 0
        for row in range(rows):
            if row == 0 or session[row] != session[row - 1]:
                spent[:] = 0
                last, changed = -1, 0
            value = chosen[row, choice]
            if value >= 0:
                spent[value] += held[row]
                if last >= 0 and value != last:
                    changed += 1
                last = value
            if row >= first and last >= 0:
                changes[row - first, choice] = changed
                for each in range(MOST_VALUES):
                    seconds[row - first, choice, each] = spent[each] / SECOND
    return seconds, changes


@kernel
def event_counts(time: Ints, session_start: Ints, event_time: Ints, spans: Ints) -> Floats:
    """Events within each span before a sample, then in its session, then per minute of that."""
    in_session, per_minute = len(spans), len(spans) + 1
    counts = np.empty((len(time), len(spans) + 2), np.float32)
    # Samples are in time order, so each of these counts of earlier events only moves forward.
    until_now = before_session = 0
    before_span = np.zeros(len(spans), np.int64)
    for row in range(len(time)):
        until_now = _count_until(event_time, time[row], until_now)
        for span in range(len(spans)):
            before_span[span] = _count_until(event_time, time[row] - spans[span], before_span[span])
            counts[row, span] = until_now - before_span[span]
        before_session = _count_until(event_time, session_start[row] - 1, before_session)
        minutes = (time[row] - session_start[row] + STEP) / MINUTE
        counts[row, in_session] = until_now - before_session
        counts[row, per_minute] = (until_now - before_session) / minutes
    return counts


@kernel
def _count_until(times: Ints, last: int, at_least: int) -> int:
    """How many of these rising times are no later than `last`."""
    count = at_least
    while count < len(times) and times[count] <= last:
        count += 1
    return count


@kernel
def screen_statistics(time: Ints, session_start: Ints, screen_on: Periods) -> Floats:
    """Statistics of the session's screen-on periods so far. With none logged, it is one period."""
    statistics = np.empty((len(time), _SCREEN_COLUMNS), np.float32)
    seconds = np.empty(_LAST_PERIODS)
    start, end = screen_on
    begun = 0
    for row in range(len(time)):
        begun = _count_until(start, time[row], begun)
        period = begun - 1
        count = 0
        while period >= 0 and start[period] >= session_start[row] and count < _LAST_PERIODS:
            length = (min(end[period], time[row]) - start[period]) / SECOND
            # An insertion sort, for the median.
            at = count
            while at and seconds[at - 1] > length:
                seconds[at] = seconds[at - 1]
                at -= 1
            seconds[at] = length
            count += 1
            period -= 1
        if count == 0:
            seconds[0] = (time[row] - session_start[row]) / SECOND
            count = 1

        total = squares = 0.0
        for at in range(count):
            total += seconds[at]
        for at in range(count):
            squares += (seconds[at] - total / count) ** 2
        statistics[row, _MEAN] = total / count
        statistics[row, _STD] = np.sqrt(squares / count)
        statistics[row, _MIN] = seconds[0]
        statistics[row, _MAX] = seconds[count - 1]
        statistics[row, _MEDIAN] = (seconds[(count - 1) // 2] + seconds[count // 2]) / 2
        statistics[row, _SUM] = total
    return statistics


@kernel
def app_totals(
    time: Ints,
    session_start: Ints,
    foreground: Foreground,
    screen_on: Periods,
    app_category: Ints,
    category_count: int,
) -> AppTotals:
    """Walk through the apps that came to the front, up to each sample in turn."""
    totals = AppTotals(
        in_front=np.zeros(len(time), np.int32),
        switches=np.zeros(len(time), np.float32),
        distinct=np.zeros(len(time), np.float32),
        category_seconds=np.zeros((len(time), category_count), np.float32),
    )
    spent = np.zeros(category_count, np.int64)
    last_session_of = np.full(len(app_category), -1, np.int64)  # By app; the session's start.
    upcoming = current = since = switches = distinct = 0
    ended = 0  # How many screen-on periods ended before `since`.
    for row in range(len(time)):
        if row == 0 or session_start[row] != session_start[row - 1]:
            since = session_start[row]
            upcoming = _count_until(foreground.time, session_start[row] - 1, upcoming)
            spent[:] = 0
            current = switches = distinct = 0
        while True:
            opens = upcoming < len(foreground.time) and foreground.time[upcoming] <= time[row]
            until = foreground.time[upcoming] if opens else time[row]
            if current:
                ended = _count_until(screen_on.end, since - 1, ended)
                spent[app_category[current]] += _screen_on_between(since, until, screen_on, ended)
            since = until
            if not opens:
                break
            opened = foreground.app[upcoming]
            if current and opened != current:
                switches += 1
            if last_session_of[opened] != session_start[row]:
                last_session_of[opened] = session_start[row]
                distinct += 1
            current = opened
            upcoming += 1

        totals.in_front[row] = current
        totals.switches[row] = switches
        totals.distinct[row] = distinct
        for category in range(category_count):
            totals.category_seconds[row, category] = spent[category] / SECOND
    return totals


@kernel
def _screen_on_between(since: int, until: int, screen_on: Periods, first_period: int) -> int:
    """Milliseconds with the screen on; all of them in a log without screen events."""
    start, end = screen_on
    if len(start) == 0:
        return until - since
    milliseconds = 0
    period = first_period
    while period < len(start) and start[period] < until:
        milliseconds += min(end[period], until) - max(start[period], since)
        period += 1
    return milliseconds
