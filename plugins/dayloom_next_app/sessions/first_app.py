"""Which app a session opens with: is it the last app again, and if not, which other?"""

import numpy as np

from dayloom.arrays import Floats
from dayloom_next_app.sessions.app_sessions import BREAKS, PARTINGS, STAYS, AppSessions
from dayloom_next_app.sessions.online import RunningMeans, Term, log_odds_ratios, logistic_forecasts
from dayloom_next_app.sessions.ranker import LAST_APP, rank_recent_apps

_PRIOR_RATE = 0.5


def first_app_probabilities(
    sessions: AppSessions, notifications: np.ndarray, *, first_row: int
) -> Floats:
    """For each session from `first_row` on: any other app, and then the apps, the latest first."""
    ranked = rank_recent_apps(sessions, notifications)
    again = _last_app_again(sessions.rows, ranked[:, LAST_APP].astype(np.float64))[first_row:]
    probabilities = ranked[first_row:].astype(np.float64)
    probabilities[:, LAST_APP] = 0
    probabilities *= ((1 - again) / probabilities.sum(axis=1))[:, np.newaxis]
    probabilities[:, LAST_APP] = again
    return probabilities


def _last_app_again(sessions: np.ndarray, by_ranker: Floats) -> Floats:
    """Corrects the ranker, which is slow to learn how surely a phone resumes the last app."""
    app, parting, stay = sessions["last_app"], sessions["parting"], sessions["last_stay"]
    break_before = sessions["break_before"]
    is_again = sessions["app"] == app
    rates = RunningMeans(is_again, prior=_PRIOR_RATE)
    of_app = rates.within(app, wider=rates.overall)
    terms = [
        Term(log_odds_ratios(by_ranker, rates.overall), weight=0.4, variance=0.2),
        Term(log_odds_ratios(of_app, rates.overall), weight=0.2, variance=0.2),
        Term(rates.lift(app * 2 + sessions["on_lock_screen"], over=of_app), weight=0.2),
        Term(rates.lift(app * PARTINGS + parting, over=of_app), weight=0.1),
        Term(rates.lift(app * STAYS + stay, over=of_app), weight=0.1),
        Term(rates.lift(app * BREAKS + break_before, over=of_app), weight=0.1),
        Term(rates.lift(parting), weight=0.1, variance=0.1),
        Term(rates.lift(parting * BREAKS + break_before), weight=0.1, variance=0.1),
        Term(rates.lift(stay), weight=0.1, variance=0.1),
        Term(rates.lift(sessions["alert"]), weight=0.2, variance=0.1),
        Term(rates.lift_lately(decay=0.8), weight=0.1),
    ]
    probabilities = logistic_forecasts(terms, is_again, prior_rate=_PRIOR_RATE)
    probabilities[0] = 0  # No app came before the first session.
    return probabilities
