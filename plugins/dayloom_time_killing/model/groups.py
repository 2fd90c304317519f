"""Groups of people with like habits, by the paper's two stages of k-means (section 6.1)."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats, Ints

GENERAL = 0  # Groups are counted from 1.
MIN_SESSIONS = 10  # With fewer finished sessions, someone is a newcomer.
_MOST_KINDS = 8


class Grouping(NamedTuple):
    mean: Floats  # Of each trait of a session.
    standard_deviation: Floats
    kinds: Floats  # The centre of each kind of session.
    groups: Floats  # The centre of each group: its share of each kind.

    @classmethod
    def fit(cls, people: Sequence[Floats], most_groups: int, seed: int) -> Self:
        """From the traits of each person's sessions."""
        sessions = np.vstack(people)
        mean = sessions.mean(axis=0)
        standard_deviation = sessions.std(axis=0) + 1e-3
        kinds = _k_means_at_elbow((sessions - mean) / standard_deviation, _MOST_KINDS, seed)
        ungrouped = cls(
            mean=mean, standard_deviation=standard_deviation, kinds=kinds, groups=np.empty(0)
        )
        shares = np.array([ungrouped.one_hot_kinds(traits).mean(axis=0) for traits in people])
        return ungrouped._replace(groups=_k_means_at_elbow(shares, most_groups, seed))

    def to_stored(self) -> dict[str, Any]:
        return {
            "mean": self.mean.tolist(),
            "spread": self.standard_deviation.tolist(),
            "kinds": self.kinds.tolist(),
            "groups": self.groups.tolist(),
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            mean=np.array(stored["mean"]),
            standard_deviation=np.array(stored["spread"]),
            kinds=np.array(stored["kinds"]),
            groups=np.array(stored["groups"]),
        )

    def one_hot_kinds(self, traits: Floats) -> Ints:
        """A row for each session, with 1 under its kind."""
        kind = _nearest((traits - self.mean) / self.standard_deviation, self.kinds)
        return np.eye(len(self.kinds), dtype=np.int64)[kind]

    def running_counts(self, traits: Floats, earlier: Ints | int = 0) -> Ints:
        """The count of each kind before each of these sessions, and then after the last."""
        none = np.zeros((1, len(self.kinds)), np.int64)
        return np.vstack([none, self.one_hot_kinds(traits)]).cumsum(axis=0) + earlier

    def place(self, counts: Ints) -> Ints:
        """The group for each row of counts."""
        sessions = counts.sum(axis=1)
        group = _nearest(counts / np.maximum(sessions, 1)[:, None], self.groups) + 1
        return np.where(sessions >= MIN_SESSIONS, group, GENERAL)


def _nearest(points: Floats, centres: Floats) -> Ints:
    return ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)


def _k_means_at_elbow(points: Floats, most: int, seed: int) -> Floats:
    """The centres for the k whose inertia lies furthest below the line from first to last."""
    from sklearn.cluster import KMeans

    # Inertia can only bend before its last point, so that one is past `most`.
    last = min(most + 1, len(np.unique(points, axis=0)))
    fits = [KMeans(k, n_init=4, random_state=seed).fit(points) for k in range(1, last + 1)]
    inertia = np.array([fit.inertia_ for fit in fits])
    below = np.linspace(inertia[0], inertia[-1], last) - inertia
    return fits[int(below.argmax())].cluster_centers_
