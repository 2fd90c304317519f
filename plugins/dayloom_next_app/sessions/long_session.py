"""The chance that a session reaches a length, given that it has lasted some time so far.

It is learned from the earlier sessions that lasted at least as long so far (landmarking). Long
sessions are few, so most features count a session by its *fullness*, which rises smoothly from 0 to
1 with its length.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import MINUTE, SECOND, Events
from dayloom_next_app.features.app_switches import checked_timeline
from dayloom_next_app.sessions.app_sessions import AppSessions
from dayloom_next_app.sessions.online import RunningMeans, Term, log_odds_ratios, logistic_forecasts

LONG_SECONDS = 600  # Unless another length is asked about.

_MEDIAN_LENGTH = MINUTE  # Of the log-logistic lengths assumed of someone with no history.


class Forecasts(NamedTuple):
    """For each session that lasted long enough to be asked about."""

    row: Ints  # In `AppSessions.rows`.
    app: Ints  # The one used last at that point.
    probability: Floats


def whole_sessions(events: Events) -> AppSessions:
    """Only later events show that a use was resumed, so that counts in lengths and nothing else."""
    whole = checked_timeline(events)
    if not whole.resumed.any():
        return AppSessions(whole)
    return AppSessions(checked_timeline(events, resume=False), lengths_from=whole)


def forecast_lengths(sessions: AppSessions, *, elapsed: int, length: int) -> Forecasts:
    """The chance of reaching `length`, `elapsed` into each session. Both are milliseconds."""
    uses = sessions.timeline.uses
    rows = np.flatnonzero(sessions.rows["length"][:-1] >= elapsed)
    asked = sessions.rows.take(rows)
    use = asked["use"]
    if elapsed:
        latest = uses.start.searchsorted(asked["time"] + elapsed, "right") - 1
        use = np.minimum(latest, sessions.rows["use"][rows + 1] - 1)
    app, hour, on_lock_screen = uses.app[use], asked["hour"], asked["on_lock_screen"]
    is_return = app == asked["last_app"]
    is_long = asked["length"] >= length
    remaining = length - elapsed
    prior_rate = (_MEDIAN_LENGTH + elapsed) / (_MEDIAN_LENGTH + length)

    rates = RunningMeans(is_long, prior=prior_rate)
    fullness = RunningMeans(_fullness(asked["length"] - elapsed, remaining), prior=0.2)
    of_app = fullness.within(app, wider=fullness.overall)
    use_fullness = RunningMeans(_fullness(uses.end - uses.start, remaining), prior=0.1)
    terms = [
        Term(rates.lift(app), weight=0.2, variance=0.05),
        Term(log_odds_ratios(of_app, fullness.overall), weight=0.5, variance=0.05),
        Term(use_fullness.lift(uses.app)[use], weight=0.25),
        Term(fullness.lift(app * 6 + hour // 4, over=of_app), weight=0.3),
        Term(fullness.lift(app * 2 + is_return, over=of_app), weight=0.3),
        Term(fullness.lift(app * 2 + on_lock_screen, over=of_app), weight=0.3),
        Term(fullness.lift((hour + 1) % 24 // 2), weight=0.4),
        Term(fullness.lift(hour // 3 * 2 + asked["is_weekend"]), weight=0.3),
        Term(fullness.lift(asked["break_before"]), weight=0.4),
        Term(fullness.lift(on_lock_screen), weight=0.4),
        Term(fullness.lift(asked["parting"] * 2 + is_return), weight=0.3),
        Term(fullness.lift_lately(decay=0.5), weight=0.7, variance=0.1),
        Term(fullness.lift_lately(decay=0.9), weight=0.5, variance=0.05),
        Term(np.log1p(asked["idle"] / SECOND) / 2 - 3, weight=0),
        Term(np.cos(hour * (np.pi / 12)), weight=0),
        Term(np.sin(hour * (np.pi / 12)), weight=0),
    ]
    if elapsed:
        share_in_this_use = (asked["time"] + elapsed - uses.start[use]) / elapsed
        terms.append(Term(2 * share_in_this_use - 1, weight=0))
    probability = logistic_forecasts(terms, is_long, prior_rate=prior_rate)
    return Forecasts(row=rows, app=app, probability=probability)


def _fullness(lengths: Ints, target: int) -> Floats:
    return lengths / (lengths + target / 2)
