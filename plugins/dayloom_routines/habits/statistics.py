"""Tests on counts of days: is a share above chance, tied to some weekdays, or changing?"""

import math

from dayloom.arrays import Ints
from dayloom.kernels import kernel

# Sets of days of the week have a bit for each, with Monday's the lowest.
EVERY_DAY = 0b1111111
WEEKDAYS = 0b0011111
WEEKENDS = 0b1100000
SUNDAY_TO_THURSDAY = 0b1001111  # The nights before work or, in many countries, the working week.
FRIDAY_AND_SATURDAY = 0b0110000
_COMMON_SETS = (WEEKDAYS, WEEKENDS, SUNDAY_TO_THURSDAY, FRIDAY_AND_SATURDAY)

# The log-likelihood ratios that it takes to believe that a share is not the same on all days.
_FOR_WEEKDAYS_OR_WEEKENDS = 2.0
_FOR_ANOTHER_COMMON_SET = 3.5
_FOR_OTHER_DAYS = 6.0  # There are 122 such sets, so one of them often fits by luck.
_FOR_A_CHANGE = 5.0


@kernel
def surprise(hits: int, trials: int, expected: float) -> float:
    """Minus the log of the probability of this many hits or more, erring on the low side.

    Days differ in their chance. A binomial with the same mean has the heavier tail (Hoeffding,
    1956), and that tail is below the geometric series of its first two terms.
    """
    if hits < expected + 1:
        return 0.0
    chance = expected / trials
    misses = trials - hits
    ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(misses + 1)
    first_term = ways + hits * math.log(chance) + misses * math.log1p(-chance)
    ratio = misses * chance / ((hits + 1) * (1 - chance))
    return math.log1p(-ratio) - first_term


@kernel
def _log_likelihood(hits: int, days: int) -> float:
    if hits == 0 or hits == days:
        return 0.0
    return hits * math.log(hits / days) + (days - hits) * math.log(1 - hits / days)


@kernel
def _evidence(hits: int, days: int, other_hits: int, other_days: int, times: float) -> float:
    """The log-likelihood ratio for two shares over one; 0 unless the first is `times` as high."""
    if days == 0 or other_days == 0 or hits * other_days < times * other_hits * days:
        return 0.0
    apart = _log_likelihood(hits, days) + _log_likelihood(other_hits, other_days)
    return apart - _log_likelihood(hits + other_hits, days + other_days)


@kernel
def total_on(weekdays: int, by_weekday: Ints) -> int:
    total = 0
    for weekday in range(7):
        if weekdays >> weekday & 1:
            total += by_weekday[weekday]
    return total


@kernel
def _evidence_for_days(weekdays: int, hits: Ints, days: Ints) -> float:
    others = EVERY_DAY - weekdays
    evidence = _evidence(
        total_on(weekdays, hits),
        total_on(weekdays, days),
        total_on(others, hits),
        total_on(others, days),
        2.0,
    )
    if weekdays in (WEEKDAYS, WEEKENDS):
        return evidence - _FOR_WEEKDAYS_OR_WEEKENDS
    if weekdays in _COMMON_SETS:
        return evidence - _FOR_ANOTHER_COMMON_SET
    return evidence - _FOR_OTHER_DAYS


@kernel
def usual_weekdays(hits: Ints, days: Ints) -> int:
    """The days of the week that a habit keeps to, given its hits and the days logged on each."""
    candidates = list(_COMMON_SETS)
    for weakest in range(7):
        as_strong = 0
        for weekday in range(7):
            if hits[weekday] and hits[weekday] * days[weakest] >= hits[weakest] * days[weekday]:
                as_strong |= 1 << weekday
        candidates.append(as_strong)

    best, most = EVERY_DAY, 0.0
    for weekdays in candidates:
        evidence = _evidence_for_days(weekdays, hits, days)
        if evidence > most:
            best, most = weekdays, evidence
    return best


@kernel
def weekday_sets_like(weekdays: int) -> int:
    """How many tests this set stands for. The reciprocals over all 127 sets add up to 1."""
    if weekdays == EVERY_DAY:
        return 2
    if weekdays in (WEEKDAYS, WEEKENDS):
        return 8
    if weekdays in _COMMON_SETS:
        return 16
    return 8 * 122


@kernel
def change_point(hits_before: Ints, first: int, stop: int, rising: bool, times: float) -> int:
    """The day from which the share is surely `times` as high, or as low; -1 if there is none.

    `hits_before[i]` counts the hits before day `i`. Only days from `first` up to `stop` count.
    """
    best, most = -1, _FOR_A_CHANGE
    for day in range(first + 1, stop):
        earlier = hits_before[day] - hits_before[first]
        later = hits_before[stop] - hits_before[day]
        if rising:
            evidence = _evidence(later, stop - day, earlier, day - first, times)
        else:
            evidence = _evidence(earlier, day - first, later, stop - day, times)
        if evidence > most:
            best, most = day, evidence
    return best
