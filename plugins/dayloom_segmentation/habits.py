"""The thesis's log-sequence features (5.3.1.3), counted by category over the training people."""

from collections.abc import Iterable

import numpy as np

from dayloom.arrays import Floats
from dayloom.events.categories import CATEGORIES
from dayloom.events.timeline import Timeline


def count_habits(timelines: Iterable[Timeline]) -> Floats:
    """The features OF_HABITS for each earlier and later category, smoothed towards nothing."""
    size = len(CATEGORIES)
    together, follows, switches = (np.zeros((size, size)) for _ in range(3))
    uses, last_uses, sessions = np.zeros(size), np.zeros(size), 0
    for timeline in timelines:
        category, session = timeline.catalogued.categories[timeline.uses.app], timeline.uses.session
        present = np.zeros((session[-1] + 1, size), np.float32)
        present[session, category] = 1
        together += present.T @ present
        sessions += len(present)

        steps = np.flatnonzero(session[:-1] == session[1:])
        np.add.at(follows, (category[steps], category[steps + 1]), 1)
        back = np.flatnonzero((session[:-2] == session[2:]) & (category[:-2] == category[2:]))
        np.add.at(switches, (category[back], category[back + 1]), 1)
        np.add.at(uses, category, 1)
        np.add.at(last_uses, category[np.roll(timeline.starts_session, -1)], 1)

    alone = together.diagonal()
    return np.dstack(
        [
            np.log((together + 1) / (np.outer(alone, alone) / sessions + 1)),
            follows / (follows.max(axis=1, keepdims=True) + 1),
            switches / (follows + 2),
            np.broadcast_to(last_uses / (uses + 2), (size, size)),
        ]
    ).astype(np.float32)
