"""Describes each candidate for a switch by what followed like moments in the person's own past.

No feature names an app, so one network ranks for everyone. Option 0 stands for any app that is
not among the recent ones; option `n` is the app that was used `n` apps before the current one.
The divisors and offsets only bring each feature to about -1 to 1; stored models rely on them.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND
from dayloom.kernels import kernel
from dayloom_next_app.features.cohorts import CohortContext
from dayloom_next_app.features.columns import (
    BY_APP,
    BY_APP_LATELY,
    BY_RANK,
    COLUMNS_PER_CUE,
    FEATURES,
    Column,
)
from dayloom_next_app.features.cues import CUES, Cue
from dayloom_next_app.features.history import RECENT, History, Way

_LOOK_BACK = 1_024  # Switches counted for the cue ANY.
_LOOK_BACK_ALIKE = 192  # Switches counted for each other cue.
_NOTIFICATIONS = 16  # The latest ones that count.

# The share of its weight that a switch keeps with each step back.
_SLOW_DECAY = 0.998
_SLOW_DECAY_ALIKE = 0.99
_MEDIUM_DECAY = 0.96
_FAST_DECAY = 0.75
_LEAST_WEIGHT = 1e-9  # Keeps features clear of denormal numbers, which are slow.

# How many switches the overall shares count for beside a cue's own.
_APP_PRIOR = 2
_RANK_PRIOR = 8


class Options(NamedTuple):
    """The options of several choices, one choice after another."""

    features: Floats  # By option and column.
    starts: Ints  # Each choice's first option, and then the number of options.


@kernel
def describe_options(
    history: History, cohorts: CohortContext, rows: Ints, moment_known: bool
) -> Options:
    """The apps on offer at each of these rows.

    With `moment_known`, a switch is known to come at its row's time and by its way. Without it,
    nothing after the switch before is used.
    """
    switches, recent = history.switches, history.recent
    starts = np.zeros(len(rows) + 1, np.int64)
    for index, row in enumerate(rows):
        options = 1
        while options < RECENT and recent[row, options] >= 0:
            options += 1
        starts[index + 1] = starts[index] + options

    all_features = np.zeros((starts[-1], FEATURES), np.float32)
    option_of_app = np.zeros(len(cohorts.app_categories), np.int32)
    for index, row in enumerate(rows):
        features = all_features[starts[index] : starts[index + 1]]
        for option in range(1, len(features)):
            option_of_app[switches[recent[row, option]].app] = option
        _fill_cues(features, history, row, moment_known, option_of_app)
        _fill_last_visits(features, history, row, moment_known)
        _fill_categories(features, history, row, moment_known, cohorts)
        _fill_notifications(features, history, row, moment_known, option_of_app)
        _fill_shared(features, history, row, moment_known)
        for option in range(1, len(features)):
            option_of_app[switches[recent[row, option]].app] = 0
    return Options(features=all_features, starts=starts)


@kernel
def latest_known(row: int, moment_known: bool) -> int:
    """The last row whose time and circumstances a prediction for this row may use."""
    return row if moment_known else max(row - 1, 0)


@kernel
def _fill_cues(
    features: Floats, history: History, row: int, moment_known: bool, option_of_app: Ints
) -> None:
    """For each cue, how often like switches went to each app, lately, and to each rank."""
    switches, alike = history.switches, history.alike
    options = len(features)
    now = switches[latest_known(row, moment_known)].time
    current_app = switches[row - 1].app if row else 0

    # Weighted counts for each option, in one allocation for speed. Each cue resets the first three.
    counts = np.zeros((6, RECENT))
    by_app, by_app_lately, by_rank = counts[0], counts[1], counts[2]
    medium_term, this_hour, this_day = counts[3], counts[4], counts[5]
    # The cue ANY comes first and sets these, with which the other cues are compared.
    app_share = np.empty(options, np.float32)
    rank_share = np.empty(options, np.float32)

    for cue in range(CUES if moment_known else Cue.WAY.value):
        is_any = cue == Cue.ANY
        counts[:3] = 0
        total = total_lately = total_by_rank = 0.0
        slow = medium = fast = 1.0
        # A switch at an unknown time is taken to come in the hour of the one before.
        earlier = alike[cue, row] if moment_known or cue < Cue.HOUR else row - 1
        for _ in range(_LOOK_BACK if is_any else _LOOK_BACK_ALIKE):
            if earlier < 0:
                break
            switch = switches[earlier]
            by_rank[switch.rank] += slow
            total_by_rank += slow
            if switch.app != current_app:
                option = option_of_app[switch.app]
                by_app[option] += slow
                total += slow
                by_app_lately[option] += fast
                total_lately += fast
                if is_any:
                    medium_term[option] += medium
                    if now - switch.time < HOUR:
                        this_hour[option] += 1
                    if now - switch.time < DAY:
                        this_day[option] += 1
                    medium *= _MEDIUM_DECAY
                fast *= _FAST_DECAY
            slow *= _SLOW_DECAY if is_any else _SLOW_DECAY_ALIKE
            earlier = alike[cue, earlier]

        features[0, Column.EVIDENCE + cue] = np.log(1 + total) / 2 - 1
        first = COLUMNS_PER_CUE * cue
        for option in range(options):
            lately = by_app_lately[option] + _LEAST_WEIGHT
            features[option, first + BY_APP_LATELY] = 3 * lately / (total_lately + 1)
            if is_any:
                app_share[option] = (by_app[option] + 0.3) / (total + 0.3 * options)
                rank_share[option] = (by_rank[option] + 1 / (1 + option)) / (total_by_rank + 3)
                features[option, first + BY_APP] = _log_share(app_share[option])
                features[option, first + BY_RANK] = _log_share(rank_share[option])
                features[option, Column.LATELY] = np.log(0.2 + medium_term[option]) / 2
                features[option, Column.THIS_HOUR] = np.log(1 + this_hour[option])
                features[option, Column.THIS_DAY] = np.log(1 + this_day[option]) / 2
            else:
                app_lift = _log_lift(by_app[option], total, app_share[option], _APP_PRIOR)
                features[option, first + BY_APP] = app_lift / 2
                features[option, first + BY_RANK] = _log_lift(
                    by_rank[option], total_by_rank, rank_share[option], _RANK_PRIOR
                )


@kernel
def _fill_last_visits(features: Floats, history: History, row: int, moment_known: bool) -> None:
    switches = history.switches
    now = switches[latest_known(row, moment_known)].time
    features[0, Column.IS_OTHER] = 1
    for option in range(1, len(features)):
        visit = history.recent[row, option]
        departure = switches[visit + 1]
        features[option, Column.RANK] = np.log(option) - 2
        features[option, Column.IS_PREVIOUS] = option == 1
        features[option, Column.IS_BEFORE_PREVIOUS] = option == 2
        features[option, Column.SWITCHES_SINCE] = np.log(row - visit) / 2 - 1.5
        features[option, Column.TIME_SINCE] = _log_length(now - departure.opened)
        features[option, Column.LAST_STAY] = _log_length(departure.time - departure.opened)
        features[option, Column.IN_SESSION] = moment_known and visit >= switches[row].session_from
        features[option, Column.WAS_A_RETURN] = switches[visit].rank == 1


@kernel
def _fill_categories(
    features: Floats, history: History, row: int, moment_known: bool, cohorts: CohortContext
) -> None:
    switches = history.switches
    period = switches[latest_known(row, moment_known)].period
    current = cohorts.app_categories[switches[max(row - 1, 0)].app]
    top_category_shares = cohorts.shares[cohorts.top_category[row], period]
    community_shares = cohorts.shares[cohorts.community[row], period]
    for option in range(1, len(features)):
        category = cohorts.app_categories[switches[history.recent[row, option]].app]
        features[option, Column.SAME_CATEGORY] = category == current
        features[option, Column.FOLLOWS] = _log_share(cohorts.follows[current, category])
        features[option, Column.TOP_CATEGORY_SHARE] = _log_share(top_category_shares[category])
        features[option, Column.COMMUNITY_SHARE] = _log_share(community_shares[category])


@kernel
def _fill_notifications(
    features: Floats, history: History, row: int, moment_known: bool, option_of_app: Ints
) -> None:
    """Marks the apps that have notified since they were last opened."""
    known = history.switches[latest_known(row, moment_known)]
    for index in range(max(known.notifications - _NOTIFICATIONS, 0), known.notifications):
        notification = history.notifications[index]
        option = option_of_app[notification.app]
        if option and notification.time > history.switches[history.recent[row, option] + 1].opened:
            minutes_ago = (known.time - notification.time) / MINUTE
            features[option, Column.NOTIFIED] = 1
            features[option, Column.NOTIFIED_JUST_NOW] = 1 / (1 + minutes_ago)
            features[option, Column.NOTIFIED_LAST] = index == known.notifications - 1


@kernel
def _fill_shared(features: Floats, history: History, row: int, moment_known: bool) -> None:
    """Describes the switch itself in option 0, and copies that to the other options."""
    switch, last = history.switches[row], history.switches[max(row - 1, 0)]
    shared = features[0]
    shared[Column.SWITCHES] = np.log(1 + min(row, _LOOK_BACK)) / 2 - 2.5
    shared[Column.OPTIONS] = len(features) / RECENT
    shared[Column.CAME_BACK] = last.rank == 1
    shared[Column.CAME_ANEW] = last.rank == 0
    shared[Column.CAME_DIRECTLY] = last.way == Way.DIRECT
    if moment_known:
        shared[Column.SINCE_SWITCH] = _log_length(switch.time - last.time)
        shared[Column.SINCE_OPEN] = _log_length(switch.time - switch.opened)
        shared[Column.SINCE_LEFT] = _log_length(switch.time - switch.left)
        shared[Column.SINCE_EVENT] = _log_length(switch.time - switch.last_event)
        shared[Column.END_IS_KNOWN] = switch.left > switch.opened
        shared[Column.WAY + switch.way] = 1
    for option in range(1, len(features)):
        for column in range(Column.EVIDENCE.value, FEATURES):
            features[option, column] = shared[column]


@kernel
def _log_lift(count: float, total: float, overall_share: float, prior: int) -> float:
    """The log of how much likelier a cue makes an option than it is overall."""
    return np.log(np.float32((count / overall_share + prior) / (total + prior)))


@kernel
def _log_share(share: float) -> float:
    return np.log(share) / 2 + 1.5


@kernel
def _log_length(length: int) -> float:
    """A length of time, from -1 for none to about 2 for a day."""
    return np.log(1 + min(max(length, 0), 30 * DAY) / SECOND) / 4 - 1
