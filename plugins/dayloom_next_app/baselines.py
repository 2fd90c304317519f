"""Simple rules to beat. Each counts as it goes, and never names the app in use."""

from collections import Counter, defaultdict

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom_next_app.levels import LEVELS

MOST_RECENT, MOST_FREQUENT, MARKOV = "most recent other app", "most frequent", "Markov"
UNRANKED = 1_000_000


def places(apps: Ints) -> dict[str, Ints]:
    """Where each rule ranked each app of a sequence of switches, from 0.

    Markov breaks ties by frequency, and frequency by recency.
    """
    _, apps = np.unique(apps, return_inverse=True)
    found = {rule: np.full(len(apps), UNRANKED) for rule in (MOST_RECENT, MOST_FREQUENT, MARKOV)}
    latest, count = np.zeros((2, len(apps) and apps.max() + 1), np.int64)
    follows: defaultdict[int, Counter[int]] = defaultdict(Counter)
    current, scale = -1, len(apps) + 1
    for row, app in enumerate(apps.tolist()):
        if count[app]:
            frequent = count * scale + latest
            markov = frequent.copy()
            after = follows[current]
            markov[list(after)] += np.fromiter(after.values(), np.int64) * scale**2
            for place, score in zip(found.values(), (latest, frequent, markov), strict=True):
                place[row] = np.count_nonzero(score > score[app]) - (score[current] > score[app])
        follows[current][app] += 1
        latest[app], count[app], current = row + 1, count[app] + 1, app
    return found


def pairs_right(apps: Ints, levels: Ints) -> dict[str, Bools]:
    """Whether each rule named both the app and the level (thesis 4.5.2.2).

    The rules are the most frequent pair, the pair that most often followed the current pair, and
    the most recent other app at its last level.
    """
    _, apps = np.unique(apps, return_inverse=True)
    pairs = (apps * LEVELS + levels).tolist()
    right = {rule: np.zeros(len(apps), np.bool_) for rule in (MOST_RECENT, MOST_FREQUENT, MARKOV)}
    count = np.zeros(max(pairs, default=0) + LEVELS, np.int64)
    follows: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for row in range(1, len(pairs)):
        current, pair = pairs[row - 1], pairs[row]
        count[current] += 1
        others, after = count.copy(), follows[current]
        others[current - current % LEVELS :][:LEVELS] = 0
        frequent = int(others.argmax()) if others.any() else -1
        markov = max(after, key=lambda each: (after[each], count[each]), default=frequent)
        right[MOST_RECENT][row] = row > 1 and pair == pairs[row - 2]
        right[MOST_FREQUENT][row], right[MARKOV][row] = pair == frequent, pair == markov
        after[pair] += 1
    return right
