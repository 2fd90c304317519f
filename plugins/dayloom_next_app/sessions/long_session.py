"""The chance that a session reaches a length, given that it has lasted some time so far.

It is a Bayesian logistic regression that learns after each session, from those that lasted at
least as long so far (landmarking). Long sessions are few, so its features count a session by its
*fullness*, which rises smoothly from 0 to 1 with its length.
"""

from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import MINUTE, SECOND
from dayloom.kernels import kernel
from dayloom_next_app.sessions.app_sessions import BREAKS, PARTINGS, AppSessions

LONG_SECONDS = 600  # Unless another length is asked about.


class Feature(IntEnum):
    """Up to PARTING, each is how much fuller the earlier sessions were that were alike in it."""

    APP = 0
    APP_AND_TIME_OF_DAY = auto()
    APP_AND_RETURN = auto()
    APP_AND_LOCK_SCREEN = auto()
    HOUR = auto()
    TIME_OF_WEEK = auto()
    BREAK = auto()
    LOCK_SCREEN = auto()
    PARTING = auto()
    RATE_OF_APP = auto()  # How much more often its sessions were long.
    USES_OF_APP = auto()  # How much longer its uses are than those of all apps.
    LAST_SESSION = auto()
    LAST_FEW_SESSIONS = auto()
    LAST_MANY_SESSIONS = auto()
    IS_RETURN = auto()  # To the app that the last session ended with.
    IDLE = auto()
    SHARE_IN_THIS_USE = auto()  # Of the session so far.
    INTERCEPT = auto()


_FEATURES = len(Feature)
_GROUPINGS = Feature.PARTING.value + 1
# Where the weights start, in the order of `Feature`. Those from IS_RETURN on start at 0.
_PRIOR_WEIGHTS = (0.5, 0.3, 0.3, 0.3, 0.6, 0.2, 0.4, 0.4, 0.3, 0.2, 0.2, 0.1, 0.2, 0.1)
_PRIOR_VARIANCE = 0.05
_INTERCEPT_VARIANCE = 1.0
_INTERCEPT_DRIFT = 1e-4  # The variance that each session adds, since people change.
_MEDIAN_LENGTH = MINUTE  # Of the log-logistic lengths assumed of someone with no history.
_PRIOR_FULLNESS = 0.2
_PRIOR_SESSIONS = 5  # How many sessions the wider group counts for, beside a group's own.
_FEW_RATE = 0.25  # Of the two moving averages.
_MANY_RATE = 0.05

_TIMES_OF_DAY = 6
_APP_GROUPS = 1 + _TIMES_OF_DAY + 2 + 2
_SHARED_GROUPS = 24 + 16 + BREAKS + 2 + 2 * PARTINGS
_COUNT, _SUM = range(2)


class Forecasts(NamedTuple):
    """For each session that lasted long enough to be asked about."""

    row: Ints  # In `AppSessions.rows`.
    app: Ints  # In front at that point.
    probability: Floats


class _UseColumns(NamedTuple):
    app: Ints
    start: Ints
    end: Ints


def forecast_lengths(sessions: AppSessions, *, elapsed: int, length: int) -> Forecasts:
    """The chance of reaching `length`, `elapsed` into each session. Both are milliseconds."""
    timeline = sessions.timeline
    uses = timeline.uses
    return _learn_and_forecast(
        sessions.rows,
        _UseColumns(app=uses.app, start=uses.start, end=uses.end),
        apps=len(timeline.apps),
        elapsed=elapsed,
        length=length,
    )


@kernel
def _learn_and_forecast(
    sessions: np.ndarray, uses: _UseColumns, apps: int, elapsed: int, length: int
) -> Forecasts:
    remaining = length - elapsed
    prior_rate = (_MEDIAN_LENGTH + elapsed) / (_MEDIAN_LENGTH + length)
    weights, covariance = _prior(prior_rate)
    features, gain = np.zeros(_FEATURES), np.zeros(_FEATURES)
    groups = np.zeros(_GROUPINGS, np.int64)
    by_group = np.zeros((_SHARED_GROUPS + apps * _APP_GROUPS, 2))
    uses_by_app = np.zeros((apps, 2))
    long_by_app = np.zeros(apps)
    all_long = 0
    all_sessions, all_uses = np.zeros(2), np.zeros(2)
    last = last_few = last_many = 0.0

    rows = np.empty(len(sessions), np.int64)
    apps_in_front = np.empty(len(sessions), np.int32)
    probabilities = np.empty(len(sessions))
    count = 0
    for row in range(len(sessions) - 1):
        session = sessions[row]
        next_first_use = sessions[row + 1].use
        if session.length >= elapsed:
            use = session.use
            now = session.time + elapsed
            while elapsed and use + 1 < next_first_use and uses.start[use + 1] <= now:
                use += 1
            app = uses.app[use]

            overall = _shrunk(all_sessions[_COUNT], all_sessions[_SUM], _PRIOR_FULLNESS)
            _find_groups(groups, session, app)
            _fill_groupings(features, by_group, groups, overall)
            of_any_use = _shrunk(all_uses[_COUNT], all_uses[_SUM], _PRIOR_FULLNESS / 2)
            of_its_uses = _shrunk(uses_by_app[app, _COUNT], uses_by_app[app, _SUM], of_any_use)
            any_rate = _shrunk(all_sessions[_COUNT], all_long, prior_rate)
            its_rate = _shrunk(
                by_group[groups[Feature.APP.value], _COUNT], long_by_app[app], any_rate
            )
            stay_share = (now - uses.start[use]) / elapsed - 0.5 if elapsed else 0.0
            # The factors and offsets only bring each feature to about -1 to 1.
            features[Feature.RATE_OF_APP.value] = _log_odds_ratio(its_rate, any_rate)
            features[Feature.USES_OF_APP.value] = _log_odds_ratio(of_its_uses, of_any_use)
            features[Feature.LAST_SESSION.value] = 3 * last
            features[Feature.LAST_FEW_SESSIONS.value] = 5 * last_few
            features[Feature.LAST_MANY_SESSIONS.value] = 8 * last_many
            features[Feature.IS_RETURN.value] = (app == session.last_app) - 0.5
            features[Feature.IDLE.value] = np.log1p(session.idle / SECOND) / 2 - 3
            features[Feature.SHARE_IN_THIS_USE.value] = 2 * stay_share
            features[Feature.INTERCEPT.value] = 1

            is_long = session.length >= length
            rows[count], apps_in_front[count] = row, app
            probabilities[count] = _probability(weights, features)
            _update(weights, covariance, gain, features, probabilities[count], is_long)
            count += 1

            all_long += is_long
            long_by_app[app] += is_long
            fullness = _fullness(session.length - elapsed, remaining)
            all_sessions[_COUNT] += 1
            all_sessions[_SUM] += fullness
            for grouping in range(_GROUPINGS):
                by_group[groups[grouping], _COUNT] += 1
                by_group[groups[grouping], _SUM] += fullness
            last = fullness - overall
            last_few += _FEW_RATE * (last - last_few)
            last_many += _MANY_RATE * (last - last_many)

        for use in range(session.use, next_first_use):
            fullness = _fullness(uses.end[use] - uses.start[use], remaining)
            all_uses[_COUNT] += 1
            all_uses[_SUM] += fullness
            uses_by_app[uses.app[use], _COUNT] += 1
            uses_by_app[uses.app[use], _SUM] += fullness
    return Forecasts(row=rows[:count], app=apps_in_front[:count], probability=probabilities[:count])


@kernel
def _prior(rate: float) -> tuple[Floats, Floats]:
    weights = np.zeros(_FEATURES)
    covariance = np.zeros((_FEATURES, _FEATURES))
    for feature in range(_FEATURES):
        covariance[feature, feature] = _PRIOR_VARIANCE
    for feature, weight in enumerate(_PRIOR_WEIGHTS):
        weights[feature] = weight
    intercept = Feature.INTERCEPT.value
    weights[intercept] = np.log(rate / (1 - rate))
    covariance[intercept, intercept] = _INTERCEPT_VARIANCE
    return weights, covariance


@kernel
def _find_groups(groups: Ints, session: Any, app: int) -> None:
    """For each grouping, the row of the table of counts that this session belongs to."""
    is_return = int(app == session.last_app)
    on_lock_screen = int(session.on_lock_screen)

    first = 0
    groups[Feature.HOUR.value] = first + session.hour
    first += 24
    groups[Feature.TIME_OF_WEEK.value] = first + session.hour // 3 * 2 + session.is_weekend
    first += 16
    groups[Feature.BREAK.value] = first + session.break_before
    first += BREAKS
    groups[Feature.LOCK_SCREEN.value] = first + on_lock_screen
    first += 2
    groups[Feature.PARTING.value] = first + session.parting * 2 + is_return

    first = _SHARED_GROUPS + app * _APP_GROUPS
    groups[Feature.APP.value] = first
    first += 1
    groups[Feature.APP_AND_TIME_OF_DAY.value] = first + session.hour * _TIMES_OF_DAY // 24
    first += _TIMES_OF_DAY
    groups[Feature.APP_AND_RETURN.value] = first + is_return
    first += 2
    groups[Feature.APP_AND_LOCK_SCREEN.value] = first + on_lock_screen


@kernel
def _fill_groupings(features: Floats, by_group: Floats, groups: Ints, overall: float) -> None:
    """An app's finer groups are compared with the app, and the others with all sessions."""
    of_app = overall
    for grouping in range(_GROUPINGS):
        group = groups[grouping]
        count, total = by_group[group, _COUNT], by_group[group, _SUM]
        if grouping == Feature.HOUR:
            for neighbour in ((group + 1) % 24, (group + 23) % 24):
                count += by_group[neighbour, _COUNT] / 2
                total += by_group[neighbour, _SUM] / 2
        wider = of_app if grouping < Feature.HOUR else overall
        fullness = _shrunk(count, total, wider)
        features[grouping] = _log_odds_ratio(fullness, wider)
        if grouping == Feature.APP:
            of_app = fullness


@kernel
def _probability(weights: Floats, features: Floats) -> float:
    log_odds = 0.0
    for feature in range(_FEATURES):
        log_odds += weights[feature] * features[feature]
    return 1 / (1 + np.exp(-log_odds))


@kernel
def _update(
    weights: Floats,
    covariance: Floats,
    gain: Floats,
    features: Floats,
    probability: float,
    came_true: bool,
) -> None:
    """One step of the extended Kalman filter. `gain` is only room to work in."""
    gain[:] = 0
    for row in range(_FEATURES):
        value = features[row]
        for column in range(_FEATURES):
            gain[column] += covariance[row, column] * value
    variance = 0.0
    for feature in range(_FEATURES):
        variance += gain[feature] * features[feature]
    curvature = probability * (1 - probability)
    damping = 1 / (1 + curvature * variance)
    for row in range(_FEATURES):
        weights[row] += gain[row] * damping * (came_true - probability)
        learned = gain[row] * damping * curvature
        for column in range(_FEATURES):
            covariance[row, column] -= learned * gain[column]
    covariance[Feature.INTERCEPT.value, Feature.INTERCEPT.value] += _INTERCEPT_DRIFT


@kernel
def _fullness(length: int, target: int) -> float:
    return length / (length + target / 2)


@kernel
def _shrunk(count: float, total: float, prior: float) -> float:
    return (total + _PRIOR_SESSIONS * prior) / (count + _PRIOR_SESSIONS)


@kernel
def _log_odds_ratio(share: float, other: float) -> float:
    return np.log(share * (1 - other) / (other * (1 - share)))
