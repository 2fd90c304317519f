"""What has changed over recent weeks."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom_usage.defaults import MIN_HISTORY_DAYS
from dayloom_usage.usual.ranges import student

_RECENT_DAYS = (7, 14, 21, 28)
_EARLIER_DAYS = 28
# A two-sided chance of 1 in 200, since four spans of a dozen measures are tried.
_NORMAL_QUANTILE = 2.807


class Change(NamedTuple):
    since: int  # The first of the recent days.
    recent: float  # Their mean.
    earlier: float  # That of the four weeks before them.
    evidence: float  # Above 1 for a rise, and below -1 for a fall, that chance does not explain.


def recent_change(values: Floats, day: Ints, today: int) -> Change | None:
    """The last one to four weeks beside those before, for the span that differs most clearly.

    Where none differs, it is the last week.
    """
    known = ~np.isnan(values) & (day < today)
    values, day = values[known], day[known]
    changes = []
    for span in _RECENT_DAYS:
        since = today - span
        recent = values[day >= since]
        earlier = values[(day < since) & (day >= since - _EARLIER_DAYS)]
        if min(len(recent), len(earlier)) >= MIN_HISTORY_DAYS:
            evidence = _evidence(recent, earlier)
            changes.append(Change(since, float(recent.mean()), float(earlier.mean()), evidence))
    clear = [change for change in changes if abs(change.evidence) > 1]
    if clear:
        return max(clear, key=lambda change: abs(change.evidence))
    return changes[0] if changes else None


def _evidence(recent: Floats, earlier: Floats) -> float:
    """Student's t, as a multiple of the least that counts."""
    degrees = len(recent) + len(earlier) - 2
    variance = (len(recent) * recent.var() + len(earlier) * earlier.var()) / degrees
    error = np.sqrt(variance * (1 / len(recent) + 1 / len(earlier)))
    difference = recent.mean() - earlier.mean()
    return float(difference / max(error, 1e-6) / student(_NORMAL_QUANTILE, float(degrees)))
