"""The range that should hold four days in five, from earlier days alone.

It is a prediction interval about a mean that favours recent days and days of the same kind. As
in adaptive conformal inference (Gibbs and Candès 2021), it then widens after each day that it
missed and narrows after each that it held, so it suits a person whatever their days' distribution.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.kernels import kernel
from dayloom_usage.defaults import MIN_HISTORY_DAYS

_MISSES = 0.2  # The share of days that a range should miss.
_NORMAL_QUANTILE = 1.2816  # With half of that above it.
_HALF_LIFE_DAYS = 21
_MEMORY_DAYS = 84
_KIND_PRIOR_DAYS = 4  # After this many days of a kind, their own mean counts half.
# In the log of the width: a miss widens a range by 27%, and a hit narrows it by 6%.
_STEP = 0.3
_MOST_ADAPTED = 1.0


class Ranges(NamedTuple):
    """A row for each day and a column for each measure; NaN until there are enough days."""

    low: Floats
    typical: Floats
    high: Floats
    days: Ints  # How many earlier days each rests on.


@kernel
def usual_ranges(values: Floats, day: Ints, is_weekend: Bools) -> Ranges:
    """Each day's ranges. `values` has a row for each day in order, and NaN where one is unknown."""
    day_count, measure_count = values.shape
    ranges = Ranges(
        low=np.full(values.shape, np.nan),
        typical=np.full(values.shape, np.nan),
        high=np.full(values.shape, np.nan),
        days=np.zeros(values.shape, np.int64),
    )
    log_width = np.zeros(measure_count)
    oldest = 0
    for today in range(day_count):
        while day[today] - day[oldest] > _MEMORY_DAYS:
            oldest += 1
        weight = 0.5 ** ((day[today] - day[oldest:today]) / _HALF_LIFE_DAYS)
        same_kind = is_weekend[oldest:today] == is_weekend[today]
        for measure in range(measure_count):
            days, centre, reach = _interval(values[oldest:today, measure], weight, same_kind)
            ranges.days[today, measure] = days
            if days < MIN_HISTORY_DAYS:
                continue
            reach *= np.exp(log_width[measure])
            ranges.low[today, measure] = centre - reach
            ranges.typical[today, measure] = centre
            ranges.high[today, measure] = centre + reach
            # Days that were all alike say nothing about how wide a range should be.
            if not np.isnan(values[today, measure]) and reach > 1e-6:
                missed = abs(values[today, measure] - centre) > reach
                adapted = log_width[measure] + _STEP * (missed - _MISSES)
                log_width[measure] = min(max(adapted, -_MOST_ADAPTED), _MOST_ADAPTED)
    return ranges


@kernel
def _interval(values: Floats, weight: Floats, same_kind: Bools) -> tuple[int, float, float]:
    """How many days are known, and the centre and half-width of Student's prediction interval."""
    days = 0
    # By kind of day: the other kind, then today's.
    weights = np.zeros(2)
    sums = np.zeros(2)
    counts = np.zeros(2)
    squared_weights = 0.0
    for row in range(len(values)):
        if not np.isnan(values[row]):
            kind = int(same_kind[row])
            days += 1
            counts[kind] += 1
            weights[kind] += weight[row]
            sums[kind] += weight[row] * values[row]
            squared_weights += weight[row] ** 2
    if days < MIN_HISTORY_DAYS:
        return days, np.nan, np.nan

    total_weight = weights[0] + weights[1]
    mean = (sums[0] + sums[1]) / total_weight
    centres = np.full(2, mean)
    for kind in range(2):
        if counts[kind]:
            own_share = counts[kind] / (counts[kind] + _KIND_PRIOR_DAYS)
            centres[kind] += own_share * (sums[kind] / weights[kind] - mean)
    squares = 0.0
    for row in range(len(values)):
        if not np.isnan(values[row]):
            squares += weight[row] * (values[row] - centres[int(same_kind[row])]) ** 2

    effective_days = max(total_weight**2 / squared_weights, 2.0)
    variance = squares / total_weight * (effective_days + 1) / (effective_days - 1)
    return days, centres[1], student(_NORMAL_QUANTILE, effective_days - 1) * np.sqrt(variance)


@kernel
def student(z: float, degrees: float) -> float:
    """The quantile of Student's t that matches a normal one (Cornish and Fisher's expansion)."""
    return z + (z**3 + z) / (4 * degrees) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees**2)
