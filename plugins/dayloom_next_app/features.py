"""Describes each candidate for a switch by what followed like moments in the person's own past.

No feature names an app, so one network ranks for everyone. Option 0 stands for any app that is
not among the recent ones; option `n` is the app that was used `n` apps before the current one.
"""

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND
from dayloom.kernels import kernel
from dayloom_next_app.history import CUES, RECENT, Cue, History, Way

LOOK_BACK = 1_024  # Switches counted for the cue ANY,
LOOK_BACK_ALIKE = 192  # and for each other cue.
_SLOW, _SLOW_ALIKE, _MIDDLE, _FAST = 0.998, 0.99, 0.96, 0.75  # Weight kept for each step back.
_PRIOR = 2.0  # How many switches the overall shares count for beside a cue's own.
_NOTIFICATIONS = 16
_WAYS = len(Way)

_OWN = 3 * CUES  # After three columns for each cue come the option's own,
_SHARED = _OWN + 19  # then those that all options share.
FEATURES = _SHARED + CUES + _WAYS + 10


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
    now = switch.time if foreseen else last.time
    options = max((recent[row] >= 0).sum(), 1)
    own = np.zeros((options, FEATURES), np.float32)
    for option in range(1, options):
        option_of[switches[recent[row, option]].app] = option

    _add_cues(own, switches, alike, option_of, row, now, CUES if foreseen else Cue.WAY.value)
    own[0, _OWN + 3] = 1
    current = categories[last.app] if row else 0
    for option in range(1, options):
        visit = recent[row, option]
        category, left = categories[switches[visit].app], switches[visit + 1].opened
        own[option, _OWN + 4] = np.log(option) - 2
        own[option, _OWN + 5] = option == 1
        own[option, _OWN + 6] = option == 2
        own[option, _OWN + 7] = np.log(row - visit) / 2 - 1.5
        own[option, _OWN + 8] = _scaled(now - left)
        own[option, _OWN + 9] = _scaled(switches[visit + 1].time - left)
        own[option, _OWN + 10] = foreseen and visit >= switch.session_from
        own[option, _OWN + 11] = category == current
        own[option, _OWN + 12] = np.log(follows[current, category]) / 2 + 1.5
        for cohort in range(2):
            share = shares[cohorts[row, cohort], switch.period, category]
            own[option, _OWN + 13 + cohort] = np.log(share) / 2 + 1.5
        own[option, _OWN + 15] = switches[visit].rank == 1

    notifications = switch.notifications if foreseen else last.notifications
    for each in range(max(notifications - _NOTIFICATIONS, 0), notifications):
        option, when = option_of[notified[each, 0]], notified[each, 1]
        if option and when > switches[recent[row, option] + 1].opened:
            own[option, _OWN + 16] = 1
            own[option, _OWN + 17] = 1 / (1 + (now - when) / MINUTE)
            own[option, _OWN + 18] = each == notifications - 1

    shared = own[0, _SHARED + CUES :]
    shared[0] = np.log(1 + min(row, LOOK_BACK)) / 2 - 2.5
    shared[1] = options / RECENT
    shared[2] = last.rank == 1
    shared[3] = last.rank == 0
    shared[4] = last.way == Way.DIRECT
    if foreseen:
        shared[5] = _scaled(now - last.time)
        shared[6] = _scaled(now - switch.opened)
        shared[7] = _scaled(now - switch.left)
        shared[8] = _scaled(now - switch.stirred)
        shared[9] = switch.left > switch.opened
        shared[10 + switch.way] = 1
    for option in range(1, options):
        option_of[switches[recent[row, option]].app] = 0
        for column in range(_SHARED, FEATURES):
            own[option, column] = own[0, column]
    return own


@kernel
def _add_cues(
    own: Floats, switches: np.ndarray, alike: Ints, option_of: Ints, row: int, now: int, cues: int
) -> None:
    """For each cue, how often like switches went to each app, lately, and to each rank."""
    options = len(own)
    tally = np.zeros((6, RECENT), np.float32)
    by_app, lately, by_rank = tally[0], tally[1], tally[2]
    app_share, rank_share = np.empty(options, np.float32), np.empty(options, np.float32)
    current = switches[row - 1].app if row else 0
    for cue in range(cues):
        tally[:3] = 0
        slow = middle = fast = 1.0
        total = total_lately = total_ranked = 0.0
        earlier = alike[cue, row]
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
                    tally[3, option] += middle
                    tally[4, option] += now - switch.time < HOUR
                    tally[5, option] += now - switch.time < DAY
                # The floor keeps clear of denormal numbers, which are slow.
                middle, fast = max(middle * _MIDDLE, 1e-9), max(fast * _FAST, 1e-9)
            slow *= _SLOW_ALIKE if cue else _SLOW
            earlier = alike[cue, earlier]

        own[0, _SHARED + cue] = np.log(1 + total) / 2 - 1
        for option in range(options):
            if cue == Cue.ANY:
                app_share[option] = (by_app[option] + 0.3) / (total + 0.3 * options)
                rank_share[option] = (by_rank[option] + 1 / (1 + option)) / (total_ranked + 3)
                own[option, 0] = np.log(app_share[option]) / 2 + 1.5
                own[option, 2] = np.log(rank_share[option]) / 2 + 1.5
                own[option, _OWN] = np.log(np.float32(0.2) + tally[3, option]) / 2
                own[option, _OWN + 1] = np.log(np.float32(1) + tally[4, option])
                own[option, _OWN + 2] = np.log(np.float32(1) + tally[5, option]) / 2
            else:
                # Each is the log of how much likelier the cue makes the option.
                lift = (by_app[option] / app_share[option] + _PRIOR) / (total + _PRIOR)
                own[option, 3 * cue] = np.log(np.float32(lift)) / 2
                lift = (by_rank[option] / rank_share[option] + 8) / (total_ranked + 8)
                own[option, 3 * cue + 2] = np.log(np.float32(lift))
            own[option, 3 * cue + 1] = 3 * lately[option] / (total_lately + 1)


@kernel
def _scaled(length: int) -> float:
    """A length of time, from about -1 for none to 2 for a day or more."""
    return np.log(1 + min(max(length, 0), 30 * DAY) / SECOND) / 4 - 1
