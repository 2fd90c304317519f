"""Simple rules to beat. Each counts as it goes. Those for switches never name the app in use."""

from collections import Counter, defaultdict

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom_next_app.features.columns import LEVELS

MOST_RECENT = "most recent other app"
MOST_FREQUENT = "most frequent"
MARKOV = "Markov"
RULES = (MOST_RECENT, MOST_FREQUENT, MARKOV)
MOST_RECENT_APPS = "most recent apps"
MOST_OFTEN_FIRST = "most often first"
FIRST_APP_RULES = (MOST_RECENT_APPS, MOST_OFTEN_FIRST)
APP_RATE = "the app's own rate"
UNRANKED = 1_000_000  # The place of an app that was not predicted at all.


def places(apps: Ints) -> dict[str, Ints]:
    """Where each rule ranked each app of a sequence of switches, from 0.

    Markov breaks ties by frequency, and frequency by recency.
    """
    distinct, apps = np.unique(apps, return_inverse=True)
    found = {rule: np.full(len(apps), UNRANKED) for rule in RULES}
    recency = np.zeros(len(distinct), np.int64)
    count = np.zeros(len(distinct), np.int64)
    followers: defaultdict[int, Counter[int]] = defaultdict(Counter)
    # A score's criteria are its digits in this base, so later ones break ties.
    base = len(apps) + 1
    current = -1
    for row, app in enumerate(apps.tolist()):
        after = followers[current]
        if count[app]:
            frequency = count * base + recency
            markov = frequency.copy()
            markov[list(after)] += np.fromiter(after.values(), np.int64) * base**2
            scores = {MOST_RECENT: recency, MOST_FREQUENT: frequency, MARKOV: markov}
            for rule, score in scores.items():
                ahead = score > score[app]
                ahead[current] = False
                found[rule][row] = np.count_nonzero(ahead)
        after[app] += 1
        recency[app] = row + 1
        count[app] += 1
        current = app
    return found


def pairs_right(apps: Ints, levels: Ints) -> dict[str, Bools]:
    """Whether each rule named both the app and the level (thesis 4.5.2.2).

    The rules are the most frequent pair, the pair that most often followed the current pair, and
    the most recent other app at its last level.
    """
    distinct, apps = np.unique(apps, return_inverse=True)
    pairs = (apps * LEVELS + levels).tolist()
    right = {rule: np.zeros(len(apps), np.bool_) for rule in RULES}
    count = np.zeros(len(distinct) * LEVELS, np.int64)
    followers: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for row in range(1, len(pairs)):
        current, pair = pairs[row - 1], pairs[row]
        count[current] += 1
        of_other_apps = count.copy()
        of_other_apps.reshape(-1, LEVELS)[apps[row - 1]] = 0
        frequent = int(of_other_apps.argmax()) if of_other_apps.any() else -1
        after = followers[current]
        markov = max(after, key=lambda each: (after[each], count[each]), default=frequent)
        right[MOST_RECENT][row] = row > 1 and pair == pairs[row - 2]
        right[MOST_FREQUENT][row] = pair == frequent
        right[MARKOV][row] = pair == markov
        after[pair] += 1
    return right


def first_app_places(apps: Ints, *, is_first: Bools) -> dict[str, Ints]:
    """Where each rule ranked each session's first app, from 0. `apps` has every use."""
    distinct, apps = np.unique(apps, return_inverse=True)
    found = {rule: np.full(np.count_nonzero(is_first), UNRANKED) for rule in FIRST_APP_RULES}
    recency = np.zeros(len(distinct), np.int64)
    firsts = np.zeros(len(distinct), np.int64)
    session = 0
    for use, app in enumerate(apps.tolist()):
        if is_first[use]:
            if recency[app]:
                frequency = firsts * (len(apps) + 1) + recency
                found[MOST_RECENT_APPS][session] = np.count_nonzero(recency > recency[app])
                found[MOST_OFTEN_FIRST][session] = np.count_nonzero(frequency > frequency[app])
            firsts[app] += 1
            session += 1
        recency[app] = use + 1
    return found


def app_rates(apps: Ints, is_long: Bools) -> Floats:
    """The share of each app's earlier sessions that were long, with two more at the overall one."""
    rates = np.empty(len(apps))
    sessions: Counter[int] = Counter()
    long: Counter[int] = Counter()
    all_long = 0
    for row, app in enumerate(apps.tolist()):
        overall = (all_long + 1) / (row + 10)
        rates[row] = (long[app] + 2 * overall) / (sessions[app] + 2)
        sessions[app] += 1
        if is_long[row]:
            long[app] += 1
            all_long += 1
    return rates


def place_of(apps: Ints, *, ranked: Ints) -> Ints:
    """Where each row of `ranked` has its app, from 0."""
    hit = ranked == apps[:, np.newaxis]
    return np.where(hit.any(axis=1), hit.argmax(axis=1), UNRANKED)
