"""The measures of a day, week or hour that came in several stretches.

Someone who flies west over midnight lives a date twice, with some of the next one in between.
"""

import numpy as np

from dayloom.arrays import Floats
from dayloom_usage.measures.calendar import Calendar

_TOTALS = {
    "logged_hours",
    "screen_seconds",
    "app_seconds",
    "screen_off_seconds",
    "sessions",
    "glances",
    "unlocks",
    "opens",
    "night_seconds",
    "night_sessions",
    "short_sessions",
    "long_sessions",
    "unlocked_seconds",
    "unlocked_periods",
    "switches",
    "notifications",
    "responses",
    "characters",
    "backspaces",
    "typing_uses",
    "typing_seconds",
    "routine_occurrences",
}
_DECIMALS = 6


def joined(calendar: Calendar, name: str, values: Floats) -> Floats:
    """A measure for each window, from its value in each stretch.

    Totals and extremes cover all of a window. Other measures are those of its longest stretch.
    """
    if not calendar.has_repeats:
        return values
    if name in _TOTALS:
        return summed(calendar, values)
    if name == "coverage":
        seconds = calendar.stretches.seconds
        return (summed(calendar, values * seconds) / summed(calendar, seconds)).round(_DECIMALS)
    result = values[calendar.longest_stretch]
    if name.startswith("first_") or name.endswith("_min_seconds"):
        np.fmin.at(result, calendar.window_of_stretch, values)
    elif name.startswith(("last_", "longest_")) or name.endswith("_max_seconds"):
        np.fmax.at(result, calendar.window_of_stretch, values)
    return result


def summed(calendar: Calendar, values: Floats) -> Floats:
    """NaN only for a window in which no stretch has a value."""
    if not calendar.has_repeats:
        return values
    is_known = ~np.isnan(values)
    total = np.bincount(calendar.window_of_stretch, weights=np.where(is_known, values, 0))
    any_known = np.bincount(calendar.window_of_stretch, weights=is_known) > 0
    return np.where(any_known, total.round(_DECIMALS), np.nan)
