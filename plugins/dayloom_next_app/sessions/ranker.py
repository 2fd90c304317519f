"""Ranks the apps that a session may open with: a multinomial logit, learned online by AdaGrad.

Each recent app has a slot, and slot 0 stands for any other app. Each circumstance of a session,
such as its hour, selects a row of weights: a bias for each slot, and then a weight for each
feature. The selected rows are added up. Every loop has a fixed length, so that it is vectorised.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import MINUTE, SECOND
from dayloom.kernels import kernel
from dayloom_next_app.features.history import RECENT
from dayloom_next_app.sessions.app_sessions import BREAKS, AppSessions

SLOTS = RECENT
LAST_APP = 1  # Its column in the result.
_OTHER = 0
_LAST_RANK = SLOTS - 2


class Circumstance(IntEnum):
    ALWAYS = 0
    HOUR = 1
    LOCK_SCREEN = 2
    PARTING_AND_BREAK = 3
    LAST_APP = 4  # By slot.


class Feature(IntEnum):
    """Of a slot's app, from 0 to 1."""

    IS_LAST = 0
    RECENCY = 1
    USED_LATELY = 2
    FIRST_LATELY = 3
    OPENED_NOT_LONG_AGO = 4
    NOTIFIED = 5  # Since it was last opened, as are the next two.
    NOTIFIED_LATELY = 6
    NOTIFIED_JUST_NOW = 7


# Where the weights start, in the order of `Feature`.
_PRIOR_WEIGHTS = (1.0, 1.0, 0.5, 0.5, 0.5, 0.5, 1.0, 2.0)

_CIRCUMSTANCES = len(Circumstance)
_FEATURES = len(Feature)
_WIDTH = SLOTS + _FEATURES
_LEARNING_RATE = np.float32(0.12)
_ONE = np.float32(1)
_USE_WEIGHT = np.float32(0.5)  # What any use counts for, beside a session's first.

# The share of a count that is kept at each step.
_SLOW_DECAY = np.float32(0.997)
_MEDIUM_DECAY = np.float32(0.95)
_FAST_DECAY = np.float32(0.85)
_LEAST_COUNT = np.float32(1e-6)  # Keeps clear of denormal numbers, which are slow.

# One record, and no tuple of arrays: a kernel would count references to each at every call.
_LEARNER = np.dtype(
    [
        ("weights", np.float32, (_CIRCUMSTANCES, SLOTS, _WIDTH)),
        ("squared_gradients", np.float32, (_CIRCUMSTANCES, SLOTS, _WIDTH)),
        # By slot.
        ("opened", np.float64, SLOTS),
        ("notified", np.float64, SLOTS),  # 0 if it has not since it was opened.
        ("app", np.int32, SLOTS),  # 0 while the slot is empty.
        ("rank", np.int32, SLOTS),  # Of recency, from 0.
        ("firsts", np.float32, SLOTS),
        ("firsts_lately", np.float32, SLOTS),
        ("uses", np.float32, SLOTS),
        ("uses_lately", np.float32, SLOTS),
        # About the session being predicted.
        ("circumstances", np.int32, _CIRCUMSTANCES),
        ("features", np.float32, (_FEATURES, SLOTS)),
        ("summed_weights", np.float32, _WIDTH),
        ("probabilities", np.float32, SLOTS),
        ("gradient", np.float32, _WIDTH),
    ],
    align=True,
)


def rank_recent_apps(sessions: AppSessions, notifications: np.ndarray) -> Floats:
    """For each session, the probability of any other app, and then of each, the latest first."""
    timeline = sessions.timeline
    learner = np.zeros(1, _LEARNER)
    learner["rank"][0] = np.roll(np.arange(SLOTS), 1)
    return _learn_and_predict(
        learner,
        sessions.rows,
        use_app=timeline.uses.app,
        use_start=timeline.uses.start,
        notifications=notifications,
        apps=len(timeline.apps),
    )


@kernel
def _learn_and_predict(
    learners: np.ndarray,
    sessions: np.ndarray,
    use_app: Ints,
    use_start: Ints,
    notifications: np.ndarray,
    apps: int,
) -> Floats:
    learner = learners[0]
    by_rank = np.zeros((len(sessions), SLOTS), np.float32)
    slot_of = np.zeros(apps, np.int32)
    notified = 0
    for row in range(len(sessions)):
        session = sessions[row]
        while notified < session.notifications:
            notification = notifications[notified]
            slot = slot_of[notification.app]
            if slot != _OTHER and notification.time > learner.opened[slot]:
                learner.notified[slot] = notification.time
            notified += 1

        _note_circumstances(learner, session, slot_of[session.last_app])
        _describe_slots(learner, session.time)
        _predict(learner)
        by_rank[row, _OTHER] = learner.probabilities[_OTHER]
        for slot in range(1, SLOTS):
            by_rank[row, LAST_APP + learner.rank[slot]] = learner.probabilities[slot]
        if row == len(sessions) - 1:
            break

        _learn(learner, slot_of[session.app])
        for use in range(session.use, sessions[row + 1].use):
            app = use_app[use]
            is_new = slot_of[app] == _OTHER
            if is_new:
                slot = _least_recent_slot(learner)
                slot_of[learner.app[slot]] = _OTHER
                slot_of[app] = slot
                _reassign(learner, slot, app)
            if use == session.use:
                _count_first(learner, slot_of[app], is_new)
            _count_use(learner, slot_of[app], use_start[use])
    return by_rank


@kernel
def _note_circumstances(learner: Any, session: Any, last_slot: int) -> None:
    rows = learner.circumstances
    rows[Circumstance.HOUR.value] = session.hour // 2
    rows[Circumstance.LOCK_SCREEN.value] = session.on_lock_screen
    rows[Circumstance.PARTING_AND_BREAK.value] = session.parting * BREAKS + session.break_before
    rows[Circumstance.LAST_APP.value] = last_slot


@kernel
def _describe_slots(learner: Any, now: int) -> None:
    features = learner.features
    for slot in range(SLOTS):
        rank = np.float32(learner.rank[slot])
        uses, firsts = learner.uses_lately[slot], learner.firsts_lately[slot]
        since_opened = np.float32(now - learner.opened[slot])
        since_notified = np.float32(now - learner.notified[slot])
        features[Feature.IS_LAST.value, slot] = rank == 0
        features[Feature.RECENCY.value, slot] = _fading(rank, half_at=3)
        features[Feature.USED_LATELY.value, slot] = _ONE - _fading(uses, half_at=1)
        features[Feature.FIRST_LATELY.value, slot] = _ONE - _fading(firsts, half_at=2)
        features[Feature.OPENED_NOT_LONG_AGO.value, slot] = _fading(since_opened, 30 * MINUTE)
        features[Feature.NOTIFIED.value, slot] = learner.notified[slot] > 0
        features[Feature.NOTIFIED_LATELY.value, slot] = _fading(since_notified, 10 * MINUTE)
        features[Feature.NOTIFIED_JUST_NOW.value, slot] = _fading(since_notified, 30 * SECOND)


@kernel
def _fading(amount: np.float32, half_at: int) -> np.float32:
    """From 1 for no amount towards 0."""
    return np.float32(half_at) / (np.float32(half_at) + amount)


@kernel
def _predict(learner: Any) -> None:
    """The odds of a slot are the square root of its count, times the exponential of its score."""
    summed, odds = learner.summed_weights, learner.probabilities
    for column in range(_WIDTH):
        summed[column] = 0
    for circumstance in range(_CIRCUMSTANCES):
        row = learner.circumstances[circumstance]
        for column in range(_WIDTH):
            summed[column] += learner.weights[circumstance, row, column]
    for feature in range(_FEATURES):
        weight = summed[SLOTS + feature] + np.float32(_PRIOR_WEIGHTS[feature])
        for slot in range(SLOTS):
            summed[slot] += weight * learner.features[feature, slot]

    for slot in range(SLOTS):
        count = learner.firsts[slot] + _USE_WEIGHT * learner.uses[slot]
        odds[slot] = np.sqrt(count) if learner.app[slot] else np.float32(0)
    odds[_OTHER] = np.sqrt(learner.firsts[_OTHER] + _ONE)
    for slot in range(SLOTS):
        odds[slot] *= _rough_exp(summed[slot])
    total = np.float32(0)
    for slot in range(SLOTS):
        total += odds[slot]
    for slot in range(SLOTS):
        odds[slot] /= total


@kernel
def _rough_exp(score: np.float32) -> np.float32:
    """(1 + score / 256) ** 256. Unlike `np.exp`, it is vectorised."""
    power = _ONE + min(max(score, np.float32(-30)), np.float32(30)) / np.float32(256)
    for _ in range(8):
        power *= power
    return power


@kernel
def _learn(learner: Any, chosen: int) -> None:
    """One step down the gradient of the log loss, for the rows of this session's circumstances."""
    gradient = learner.gradient
    for slot in range(SLOTS):
        gradient[slot] = learner.probabilities[slot]
    gradient[chosen] -= _ONE
    for feature in range(_FEATURES):
        total = np.float32(0)
        for slot in range(SLOTS):
            total += gradient[slot] * learner.features[feature, slot]
        gradient[SLOTS + feature] = total
    for circumstance in range(_CIRCUMSTANCES):
        row = learner.circumstances[circumstance]
        for column in range(_WIDTH):
            slope = gradient[column]
            squares = learner.squared_gradients[circumstance, row, column] + slope * slope
            learner.squared_gradients[circumstance, row, column] = squares
            step = _LEARNING_RATE * slope / np.sqrt(_ONE + squares)
            learner.weights[circumstance, row, column] -= step


@kernel
def _least_recent_slot(learner: Any) -> int:
    for slot in range(SLOTS):
        if learner.rank[slot] == _LAST_RANK:
            return slot
    return _OTHER


@kernel
def _reassign(learner: Any, slot: int, app: int) -> None:
    """Gives the slot to a new app, and forgets what was learned about the old one."""
    was_empty = learner.app[slot] == 0
    learner.app[slot] = app
    if was_empty:
        return
    learner.firsts[slot] = learner.firsts_lately[slot] = 0
    learner.uses[slot] = learner.uses_lately[slot] = 0
    for circumstance in range(_CIRCUMSTANCES):
        for row in range(SLOTS):
            learner.weights[circumstance, row, slot] = 0
            learner.squared_gradients[circumstance, row, slot] = 0
    for column in range(_WIDTH):
        learner.weights[Circumstance.LAST_APP.value, slot, column] = 0
        learner.squared_gradients[Circumstance.LAST_APP.value, slot, column] = 0


@kernel
def _count_first(learner: Any, chosen: int, is_new: bool) -> None:
    for slot in range(SLOTS):
        learner.firsts[slot] = max(learner.firsts[slot] * _SLOW_DECAY, _LEAST_COUNT)
        learner.firsts_lately[slot] = max(learner.firsts_lately[slot] * _MEDIUM_DECAY, _LEAST_COUNT)
    learner.firsts[chosen] += _ONE
    learner.firsts_lately[chosen] += _ONE
    if is_new:
        learner.firsts[_OTHER] += _ONE
        learner.firsts_lately[_OTHER] += _ONE


@kernel
def _count_use(learner: Any, used: int, time: int) -> None:
    old_rank = learner.rank[used]
    for slot in range(SLOTS):
        learner.uses[slot] = max(learner.uses[slot] * _SLOW_DECAY, _LEAST_COUNT)
        learner.uses_lately[slot] = max(learner.uses_lately[slot] * _FAST_DECAY, _LEAST_COUNT)
        learner.rank[slot] += learner.rank[slot] < old_rank
    learner.uses[used] += _ONE
    learner.uses_lately[used] += _ONE
    learner.rank[used] = 0
    learner.opened[used] = time
    learner.notified[used] = 0
