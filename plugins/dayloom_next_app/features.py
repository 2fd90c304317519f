"""Describes each candidate for a switch by what followed like moments in the person's own past.

No feature names an app, so one network ranks for everyone. Option 0 stands for any app that is
not among the recent ones; option `n` is the app that was used `n` apps before the current one.
"""

from enum import IntEnum, auto

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND
from dayloom.kernels import kernel
from dayloom_next_app.history import CUES, RECENT, Cue, History, Way

LOOK_BACK = 1_024  # Switches counted for the cue ANY,
LOOK_BACK_ALIKE = 192  # and for each other cue.
_SLOW, _SLOW_ALIKE, _MIDDLE, _FAST = 0.998, 0.99, 0.96, 0.75  # Weight kept for each step back.
_PRIOR, _RANK_PRIOR = 2, 8  # How many switches the overall shares count for beside a cue's own.
_NOTIFICATIONS = 16


class _Column(IntEnum):
    """A row of features: three for each cue, and then these. Stored models rely on the order."""

    LATELY = 3 * CUES
    THIS_HOUR = auto()
    THIS_DAY = auto()
    IS_OTHER = auto()
    RANK = auto()
    IS_PREVIOUS = auto()
    IS_BEFORE_PREVIOUS = auto()
    SWITCHES_SINCE = auto()
    TIME_SINCE = auto()
    LAST_STAY = auto()
    IN_SESSION = auto()
    SAME_CATEGORY = auto()
    FOLLOWS = auto()
    TOP_CATEGORY_SHARE = auto()
    COMMUNITY_SHARE = auto()
    WAS_A_RETURN = auto()
    NOTIFIED = auto()
    NOTIFIED_JUST_NOW = auto()
    NOTIFIED_LAST = auto()
    # The rest are the same for every option.
    EVIDENCE = auto()  # One for each cue.
    SWITCHES = EVIDENCE + CUES  # type: ignore[operator]
    OPTIONS = auto()
    CAME_BACK = auto()
    CAME_ANEW = auto()
    CAME_DIRECTLY = auto()
    SINCE_SWITCH = auto()
    SINCE_OPEN = auto()
    SINCE_LEFT = auto()
    SINCE_EVENT = auto()
    END_IS_KNOWN = auto()
    WAY = auto()  # One for each way.


FEATURES = _Column.WAY + len(Way)


@kernel
def describe_options(
    history: History,
    row: int,
    foreseen: bool,
    categories: Ints,
    cohorts: Ints,
    shares: Floats,
    follows: Floats,
    option_of: Ints,
) -> Floats:
    """The features of each of a row's options.

    With `foreseen` the switch is known to come at the row's time and by its way. `cohorts` has
    each row's positions in `shares`; see `Population` for that and `follows`. `option_of` is room
    to work in: a zero for each app, and left so.
    """
    switches, recent, alike, notified = history
    switch, last = switches[row], switches[max(row - 1, 0)]
    now, period = (switch.time, switch.period) if foreseen else (last.time, last.period)
    options = max((recent[row] >= 0).sum(), 1)
    own = np.zeros((options, FEATURES), np.float32)
    for option in range(1, options):
        option_of[switches[recent[row, option]].app] = option

    _add_cues(own, switches, alike, option_of, row, now, foreseen)
    own[0, _Column.IS_OTHER] = 1
    current, top_category, community = categories[last.app], cohorts[row, 0], cohorts[row, 1]
    for option in range(1, options):
        visit = recent[row, option]
        category, left = categories[switches[visit].app], switches[visit + 1].opened
        own[option, _Column.RANK] = np.log(option) - 2
        own[option, _Column.IS_PREVIOUS] = option == 1
        own[option, _Column.IS_BEFORE_PREVIOUS] = option == 2
        own[option, _Column.SWITCHES_SINCE] = np.log(row - visit) / 2 - 1.5
        own[option, _Column.TIME_SINCE] = _scaled(now - left)
        own[option, _Column.LAST_STAY] = _scaled(switches[visit + 1].time - left)
        own[option, _Column.IN_SESSION] = foreseen and visit >= switch.session_from
        own[option, _Column.SAME_CATEGORY] = category == current
        own[option, _Column.FOLLOWS] = _log_share(follows[current, category])
        own[option, _Column.TOP_CATEGORY_SHARE] = _log_share(shares[top_category, period, category])
        own[option, _Column.COMMUNITY_SHARE] = _log_share(shares[community, period, category])
        own[option, _Column.WAS_A_RETURN] = switches[visit].rank == 1

    notifications = switch.notifications if foreseen else last.notifications
    for each in range(max(notifications - _NOTIFICATIONS, 0), notifications):
        option, when = option_of[notified[each, 0]], notified[each, 1]
        if option and when > switches[recent[row, option] + 1].opened:
            own[option, _Column.NOTIFIED] = 1
            own[option, _Column.NOTIFIED_JUST_NOW] = 1 / (1 + (now - when) / MINUTE)
            own[option, _Column.NOTIFIED_LAST] = each == notifications - 1

    shared = own[0]
    shared[_Column.SWITCHES] = np.log(1 + min(row, LOOK_BACK)) / 2 - 2.5
    shared[_Column.OPTIONS] = options / RECENT
    shared[_Column.CAME_BACK] = last.rank == 1
    shared[_Column.CAME_ANEW] = last.rank == 0
    shared[_Column.CAME_DIRECTLY] = last.way == Way.DIRECT
    if foreseen:
        shared[_Column.SINCE_SWITCH] = _scaled(now - last.time)
        shared[_Column.SINCE_OPEN] = _scaled(now - switch.opened)
        shared[_Column.SINCE_LEFT] = _scaled(now - switch.left)
        shared[_Column.SINCE_EVENT] = _scaled(now - switch.stirred)
        shared[_Column.END_IS_KNOWN] = switch.left > switch.opened
        shared[_Column.WAY + switch.way] = 1
    for option in range(1, options):
        option_of[switches[recent[row, option]].app] = 0
        for column in range(_Column.EVIDENCE.value, FEATURES):
            own[option, column] = shared[column]
    return own


@kernel
def _add_cues(
    own: Floats,
    switches: np.ndarray,
    alike: Ints,
    option_of: Ints,
    row: int,
    now: int,
    foreseen: bool,
) -> None:
    """For each cue, how often like switches went to each app, lately, and to each rank."""
    options = len(own)
    tally = np.zeros((6, RECENT), np.float32)
    by_app, lately, by_rank = tally[0], tally[1], tally[2]
    of_late, this_hour, this_day = tally[3], tally[4], tally[5]
    app_share, rank_share = np.empty(options, np.float32), np.empty(options, np.float32)
    current = switches[row - 1].app if row else 0
    for cue in range(CUES if foreseen else Cue.WAY.value):
        tally[:3] = 0
        slow = middle = fast = 1.0
        total = total_lately = total_ranked = 0.0
        # A switch at an unknown time is taken to come in the hour of the one before.
        earlier = alike[cue, row] if foreseen or cue < Cue.HOUR else row - 1
        for _ in range(LOOK_BACK_ALIKE if cue else LOOK_BACK):
            if earlier < 0:
                break
            switch = switches[earlier]
            by_rank[switch.rank] += slow
            total_ranked += slow
            if switch.app != current:
                option = option_of[switch.app]
                by_app[option] += slow
                lately[option] += fast
                total, total_lately = total + slow, total_lately + fast
                if cue == Cue.ANY:
                    of_late[option] += middle
                    this_hour[option] += now - switch.time < HOUR
                    this_day[option] += now - switch.time < DAY
                # The floor keeps clear of denormal numbers, which are slow.
                middle, fast = max(middle * _MIDDLE, 1e-9), max(fast * _FAST, 1e-9)
            slow *= _SLOW_ALIKE if cue else _SLOW
            earlier = alike[cue, earlier]

        own[0, _Column.EVIDENCE + cue] = np.log(1 + total) / 2 - 1
        for option in range(options):
            if cue == Cue.ANY:
                app_share[option] = (by_app[option] + 0.3) / (total + 0.3 * options)
                rank_share[option] = (by_rank[option] + 1 / (1 + option)) / (total_ranked + 3)
                own[option, 0] = _log_share(app_share[option])
                own[option, 2] = _log_share(rank_share[option])
                own[option, _Column.LATELY] = np.log(np.float32(0.2) + of_late[option]) / 2
                own[option, _Column.THIS_HOUR] = np.log(np.float32(1) + this_hour[option])
                own[option, _Column.THIS_DAY] = np.log(np.float32(1) + this_day[option]) / 2
            else:
                # Each is the log of how much likelier the cue makes the option.
                lift = (by_app[option] / app_share[option] + _PRIOR) / (total + _PRIOR)
                own[option, 3 * cue] = np.log(np.float32(lift)) / 2
                lift = (by_rank[option] / rank_share[option] + _RANK_PRIOR) / (
                    total_ranked + _RANK_PRIOR
                )
                own[option, 3 * cue + 2] = np.log(np.float32(lift))
            own[option, 3 * cue + 1] = 3 * lately[option] / (total_lately + 1)


@kernel
def _log_share(share: float) -> float:
    return np.log(share) / 2 + 1.5


@kernel
def _scaled(length: int) -> float:
    """A length of time, from about -1 for none to 2 for a day or more."""
    return np.log(1 + min(max(length, 0), 30 * DAY) / SECOND) / 4 - 1
