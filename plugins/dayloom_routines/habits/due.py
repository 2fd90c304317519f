"""When each habit is next expected."""

from collections.abc import Sequence

import numpy as np

from dayloom.events.clock import clock_of
from dayloom.events.events import DAY, HOUR, MINUTE
from dayloom.events.timeline import Timeline
from dayloom_routines.habits.days import Days, Visits, weekday_of
from dayloom_routines.habits.finder import Habit
from dayloom_routines.habits.windows import NEAR

_EARLY = HOUR  # A habit that occurs this long before its window is done for the day.


def minutes_until_due(
    habits: Sequence[Habit], timeline: Timeline, visits: Visits, days: Days, day_start: int
) -> list[int]:
    """For each habit, the time until its next window opens, or 0 while that is open."""
    if not habits:
        return []
    events, now = timeline.events, timeline.now
    # The timeline's own clock may stop short of next week's change to summer time.
    clock = clock_of(events.time_zone, events.utc_offsets, now, now + 8 * DAY)
    local_now = int(clock.local(np.array([now]))[0])
    last_waking = int(visits.start[days.bounds[-2]])
    opens = [_next_window(habit, local_now, last_waking, day_start) for habit in habits]
    real_opens, _ = clock.readings(np.array(opens))
    return [max(-((now - time) // MINUTE), 0) for time in real_opens.tolist()]


def _next_window(habit: Habit, now: int, last_waking: int, day_start: int) -> int:
    """When the first window that is neither over nor done with opens. Times are local."""
    date = (now - day_start) // DAY
    begins = date * DAY + day_start
    if habit.window.anchor == "waking":
        awake = begins <= last_waking < now - NEAR
        done = awake or habit.last_opened >= begins
    else:
        done = habit.last_opened >= begins + max(habit.start - _EARLY, 0)
    if done or now >= begins + habit.end:
        date += 1
    while not habit.weekdays >> weekday_of(date) & 1:
        date += 1
    return date * DAY + day_start + habit.start
