"""Simple rules to beat. Each counts as it goes, and never names the app in use."""

from collections import Counter, defaultdict

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom_next_app.features.columns import LEVELS

MOST_RECENT = "most recent other app"
MOST_FREQUENT = "most frequent"
MARKOV = "Markov"
RULES = (MOST_RECENT, MOST_FREQUENT, MARKOV)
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
    base = (
        len(apps) + 1
    )  # A score's criteria are its digits in this base, so later ones break ties.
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
