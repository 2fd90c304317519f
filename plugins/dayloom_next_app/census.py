"""Learns a `Population` from people's logs."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.categories import CATEGORIES
from dayloom.events.events import SECOND
from dayloom_next_app.cohorts import (
    CATEGORY_SLOTS,
    FEW_PEOPLE,
    MEASURES,
    REVISIT_BINS,
    REVISITATION,
    follow_cohorts,
)
from dayloom_next_app.history import PERIODS
from dayloom_next_app.levels import BINS, bin_of
from dayloom_next_app.person import Person
from dayloom_next_app.population import Population

MAX_COMMUNITIES = 12
MAX_POPULAR_APPS = 100
_TIMES_OF_DAY = ("night", "morning", "afternoon", "evening")
_USED = np.arange(CATEGORY_SLOTS) < CATEGORIES.index("launcher")


def take_census(people: Sequence[Person], *, name_apps: bool, seed: int) -> Population:
    """Everyone counts alike, however long their log."""
    no_communities = np.zeros((PERIODS, CATEGORY_SLOTS, 0), np.float32)
    counts = [follow_cohorts(p.history.switches, p.categories, no_communities)[1] for p in people]
    profiles = _shares_of(np.array(counts), axis=(1, 2))
    overall = _shares_of(profiles.sum(axis=(0, 1)) + 0.002 * _USED + 1e-6)
    everyone = _shrunk(profiles.sum(axis=0) * PERIODS, overall)

    groups = min(len(people) // FEW_PEOPLE, MAX_COMMUNITIES)
    flat = profiles.reshape(len(people), -1)
    centroids, community = _clusters(_unit(flat), groups if groups > 1 else 0, seed)
    top = profiles.sum(axis=1).argmax(axis=1)
    members = [top == category for category in range(CATEGORY_SLOTS)]
    members += [community == each for each in range(len(centroids))]
    shares = [_shrunk(profiles[among].sum(axis=0) * PERIODS, everyone) for among in members]

    habits = [person.habits() for person in people]
    curves = np.array([each.revisits for each in habits if each.revisits.any()])
    curves, _ = _clusters(curves.reshape(-1, REVISIT_BINS), len(REVISITATION), seed)
    return Population(
        shares=np.array([everyone, *shares], np.float32),
        follows=_shrunk(np.sum([_follows(each) for each in people], axis=0), overall).astype(
            np.float32
        ),
        communities=np.ascontiguousarray(
            _unit(centroids).T.reshape(PERIODS, CATEGORY_SLOTS, len(centroids)), np.float32
        ),
        revisitation=curves[np.argsort(curves @ np.arange(REVISIT_BINS))].astype(np.float32),
        lengths=_lengths(people),
        people=len(people),
        community_names=_names([flat[among] for among in members[CATEGORY_SLOTS:]], flat),
        cuts=_cuts(np.array([each.measures for each in habits])),
        popular_apps=_popular_apps(people) if name_apps else {},
    )


def _shares_of(counts: Floats, axis: int | tuple[int, ...] = -1) -> Floats:
    return counts / np.maximum(counts.sum(axis, keepdims=True), 1e-9)


def _shrunk(people: Floats, prior: Floats) -> Floats:
    """Shares of something counted in people, as if a few more had followed the prior."""
    return _shares_of(people + FEW_PEOPLE * prior)


def _unit(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


def _clusters(rows: Floats, groups: int, seed: int) -> tuple[Floats, Ints]:
    """Centroids and each row's group by k-means, or no group if the rows are too few."""
    if not groups or len(np.unique(rows, axis=0)) < max(groups, FEW_PEOPLE):
        return rows[:0], np.full(len(rows), -1)
    from sklearn.cluster import KMeans

    fitted = KMeans(groups, n_init=4, random_state=seed).fit(rows)
    return fitted.cluster_centers_, fitted.labels_


def _names(communities: list[Floats], everyone: Floats) -> list[str]:
    """Each is named for what it does most beyond everyone, unless that name is taken."""
    names: list[str] = []
    for members in communities:
        for cell in np.argsort(everyone.mean(axis=0) - members.mean(axis=0)).tolist():
            period, category = divmod(cell, CATEGORY_SLOTS)
            when = ("weekend " if period >= 4 else "") + _TIMES_OF_DAY[period % 4]
            if _USED[category] and (name := f"{when} {CATEGORIES[category]}") not in names:
                names.append(name)
                break
    return names


def _follows(person: Person) -> Floats:
    category = person.categories[person.history.switches["app"][:-1]]
    counts = np.zeros((CATEGORY_SLOTS, CATEGORY_SLOTS))
    np.add.at(counts, (category[:-1], category[1:]), 1)
    return counts / (counts.sum(axis=1, keepdims=True) + 5)


def _lengths(people: Sequence[Person]) -> Floats:
    counts = np.zeros((CATEGORY_SLOTS, BINS))
    for person in people:
        if person.timeline.timed:
            uses, own = person.timeline.uses, np.zeros_like(counts)
            bins = np.fromiter(map(bin_of, (uses.end - uses.start).tolist()), int)
            np.add.at(own, (person.categories[uses.app], bins), 1)
            counts += own / (own.sum(axis=1, keepdims=True) + 5)
    # Where no log has lengths, the terciles start at about 10 and 45 seconds.
    usual = _shares_of(np.exp(-0.5 * ((np.arange(BINS) - bin_of(20 * SECOND)) / 9) ** 2))
    shares = _shares_of(counts + _shares_of(counts.sum(axis=0) + usual))
    return np.pad(shares.cumsum(axis=1), ((0, 0), (1, 0))).astype(np.float32)


def _cuts(measures: Floats) -> dict[str, list[float]]:
    """Ways of living are cut a standard deviation from the mean, and engagement into fifths."""
    cuts = {}
    for (name, labels), column in zip(MEASURES.items(), measures.T, strict=True):
        known = column[~np.isnan(column)]
        if len(known) >= FEW_PEOPLE and known.std() > 0:
            ends = known.mean() + known.std() * np.array([-1, 1])
            at = ends if len(labels) == 3 else np.quantile(known, [0.2, 0.4, 0.6, 0.8])
            cuts[name] = at.round(3).tolist()
    return cuts


def _popular_apps(people: Sequence[Person]) -> dict[str, float]:
    users: Counter[str] = Counter()
    shares: dict[str, float] = {}
    for person in people:
        for app, count in Counter(person.history.switches["app"][:-1].tolist()).items():
            name = person.timeline.apps[app]
            users[name] += 1
            shares[name] = shares.get(name, 0) + count / person.last_row / len(people)
    shared = sorted((name for name in users if users[name] >= FEW_PEOPLE), key=shares.__getitem__)
    return {name: float(f"{shares[name]:.3g}") for name in shared[::-1][:MAX_POPULAR_APPS]}
