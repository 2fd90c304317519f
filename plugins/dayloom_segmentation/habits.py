"""The thesis's log-sequence features (5.3.1.3), counted by category over the training people."""

from collections.abc import Iterable

import numpy as np

from dayloom.arrays import Floats
from dayloom.events.timeline import Timeline

HABIT_FEATURES = ("pmi", "follows", "switch_probability", "ends_session")


def count_habits(timelines: Iterable[Timeline], categories: tuple[str, ...]) -> Floats:
    """HABIT_FEATURES for each earlier and later category, smoothed towards zero."""
    size = len(categories)
    together = np.zeros((size, size))  # Sessions that have both.
    follows = np.zeros((size, size))  # Steps a > b within a session.
    switches = np.zeros((size, size))  # Runs a > b > a within a session.
    uses = np.zeros(size)
    last_uses = np.zeros(size)  # Uses that end a session.
    sessions = 0
    for timeline in timelines:
        category = timeline.catalogued.categories_in(categories)[timeline.uses.app]
        session = timeline.uses.session
        present = np.zeros((session[-1] + 1, size), np.float32)
        present[session, category] = 1
        together += present.T @ present
        sessions += len(present)

        steps = np.flatnonzero(session[:-1] == session[1:])
        np.add.at(follows, (category[steps], category[steps + 1]), 1)
        returns = np.flatnonzero((session[:-2] == session[2:]) & (category[:-2] == category[2:]))
        np.add.at(switches, (category[returns], category[returns + 1]), 1)
        np.add.at(uses, category, 1)
        ends_session = np.roll(timeline.starts_session, -1)
        np.add.at(last_uses, category[ends_session], 1)

    sessions_with = together.diagonal()
    together_by_chance = np.outer(sessions_with, sessions_with) / sessions
    columns = {
        "pmi": np.log((together + 1) / (together_by_chance + 1)),  # Pointwise mutual information.
        "follows": follows / (follows.max(axis=1, keepdims=True) + 1),
        "switch_probability": switches / (follows + 2),
        "ends_session": np.broadcast_to(last_uses / (uses + 2), (size, size)),
    }
    return np.dstack([columns[name] for name in HABIT_FEATURES]).astype(np.float32)
