"""The cohorts that only describe a person: their hours, engagement and returns (thesis 3.3)."""

import math
from bisect import bisect
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND
from dayloom.kernels import kernel
from dayloom_next_app.features.history import Moments

REVISIT_BINS = 15
REVISITATION = ("checker", "responsive", "waiter")

FIFTHS = ("tourist", "interested", "average", "active", "VIP")
MEASURE_LABELS = {
    "get_up": ("early bird", "normal", "late riser"),
    "bedtime": ("early to bed", "normal", "night bird"),
    "night_use": ("light", "normal", "heavy"),
    "time_spent": FIFTHS,
    "frequency": FIFTHS,
}


class Habits(NamedTuple):
    """A measure is NaN where the log cannot tell it."""

    get_up: float  # In hours after midnight.
    bedtime: float  # Likewise; negative before midnight.
    night_use: float  # The log of 1 + the seconds a day in apps from midnight to 06:00.
    time_spent: float  # Seconds a day in apps.
    frequency: float  # Uses a day.
    revisits: Floats  # The share of returns to an app within 1, 2, 4 ... minutes; or zeros.


@kernel
def measure_habits(app: Ints, end: Ints, moments: Moments, apps: int, is_timed: Bools) -> Habits:
    """From each use's app and end, in a log with this many app names. It takes a day of uses."""
    start, local = moments.utc, moments.local
    uses = len(app)
    get_up = bedtime = night_use = time_spent = frequency = np.nan
    revisits: Floats = np.zeros(REVISIT_BINS)
    if uses and start[uses - 1] - start[0] >= DAY:
        dates = timed_dates = last_timed_date = total_length = night_length = 0
        for use in range(uses):
            if use == 0 or local[use] // DAY != local[use - 1] // DAY:
                dates += 1
            if is_timed[use] and local[use] // DAY != last_timed_date:
                timed_dates += 1
                last_timed_date = local[use] // DAY
            time_of_day, length = local[use] % DAY, end[use] - start[use]
            before_six = min(length, max(6 * HOUR - time_of_day, 0))
            past_midnight = max(time_of_day + length - DAY, 0)
            total_length += length
            night_length += before_six + past_midnight

        # The first and last dates are seldom whole, and a date with no use is missing, not idle.
        days = min(dates, (start[uses - 1] - start[0]) / DAY)
        frequency = uses / days
        if timed_dates:
            timed_days = min(timed_dates, days)
            night_use = np.log1p(night_length / timed_days / SECOND)
            time_spent = total_length / timed_days / SECOND
        get_up, bedtime = _sleep_hours(end, moments)
        revisits = _revisits(app, start, apps)
    return Habits(
        get_up=get_up,
        bedtime=bedtime,
        night_use=night_use,
        time_spent=time_spent,
        frequency=frequency,
        revisits=revisits,
    )


@kernel
def _sleep_hours(end: Ints, moments: Moments) -> tuple[float, float]:
    """The mean hours at which the long idle spells of the night ended and began."""
    nights = get_up = bedtime = 0
    for use in range(1, len(end)):
        idle = moments.utc[use] - end[use - 1]
        woke = moments.local[use] % DAY
        slept = woke - idle
        if 4 * HOUR < idle < DAY and 4 * HOUR <= woke < 13 * HOUR and -4 * HOUR <= slept < 5 * HOUR:
            nights += 1
            get_up += woke
            bedtime += slept
    if not nights:
        return np.nan, np.nan
    return get_up / nights / HOUR, bedtime / nights / HOUR


@kernel
def _revisits(app: Ints, start: Ints, apps: int) -> Floats:
    counts = np.zeros(REVISIT_BINS)
    last_opened = np.zeros(apps, np.int64)
    for use in range(len(app)):
        if last_opened[app[use]]:
            _, binary_digits = math.frexp((start[use] - last_opened[app[use]]) // MINUTE)
            counts[min(binary_digits, REVISIT_BINS - 1)] += 1
        last_opened[app[use]] = start[use]
    return counts / max(counts.sum(), 1)


@kernel
def nearest_curve(revisits: Floats, curves: Floats) -> int:
    """Which revisitation curve is nearest; -1 if there is none, or the person never returned."""
    if not revisits.any():
        return -1
    nearest, least = -1, np.inf
    for curve in range(len(curves)):
        distance = ((curves[curve] - revisits) ** 2).sum()
        if distance < least:
            nearest, least = curve, distance
    return nearest


def label_measures(habits: Habits, cuts: dict[str, list[float]]) -> dict[str, str]:
    """A label for each measure that both the person and the population have."""
    found = {}
    for name, labels in MEASURE_LABELS.items():
        value = getattr(habits, name)
        if name in cuts and not math.isnan(value):
            found[name] = labels[bisect(cuts[name], value)]
    return found
