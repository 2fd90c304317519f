"""Learns a `Population` from people's logs, in the catalogue's present categories."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.categories import APP_CATEGORIES, CATEGORIES
from dayloom.events.events import SECOND
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.features.habits import (
    FIFTHS,
    MEASURE_LABELS,
    REVISIT_BINS,
    REVISITATION,
    Habits,
)
from dayloom_next_app.features.history import PERIODS, QUARTERS, TIMES_OF_DAY
from dayloom_next_app.features.levels import LENGTH_BINS, length_bin
from dayloom_next_app.model.population import FEW_PEOPLE, Population, category_slots

MAX_COMMUNITIES = 12
MAX_POPULAR_APPS = 100

_SLOTS = category_slots(CATEGORIES)
_IS_APP_CATEGORY = np.arange(_SLOTS) < len(APP_CATEGORIES)
_DAMPING = 5  # Added to a person's count of a category, so that a few uses of it weigh little.


def take_census(people: Sequence[AppSwitches], *, name_apps: bool, seed: int) -> Population:
    """Everyone counts alike, however long their log."""
    # By person, period and category.
    profiles = _normalised(np.array([_switch_counts(person) for person in people]), axis=(1, 2))
    # No share may be 0, since the features take its log.
    overall = _normalised(profiles.sum(axis=(0, 1)) + 0.002 * _IS_APP_CATEGORY + 1e-6)
    everyone = _shrunk(profiles.sum(axis=0) * PERIODS, prior=overall)

    flat_profiles = profiles.reshape(len(people), -1)
    centroids, community = _k_means(
        _unit_rows(flat_profiles),
        clusters=min(len(people) // FEW_PEOPLE, MAX_COMMUNITIES),
        seed=seed,
    )
    top_category = profiles.sum(axis=1).argmax(axis=1)
    in_top_category = [top_category == category for category in range(_SLOTS)]
    in_community = [community == each for each in range(len(centroids))]
    cohort_shares = [
        _shrunk(profiles[members].sum(axis=0) * PERIODS, prior=everyone)
        for members in in_top_category + in_community
    ]

    follows = _shrunk(np.sum([_follows(person) for person in people], axis=0), prior=overall)
    communities = _unit_rows(centroids).T.reshape(PERIODS, _SLOTS, len(centroids))
    habits = [person.habits() for person in people]
    return Population(
        categories=CATEGORIES,
        shares=np.array([everyone, *cohort_shares], np.float32),
        follows=follows.astype(np.float32),
        communities=np.ascontiguousarray(communities, np.float32),
        revisitation=_revisitation_curves(habits, seed=seed),
        lengths=_lengths(people),
        people=len(people),
        community_names=_community_names(
            [flat_profiles[members] for members in in_community], everyone=flat_profiles
        ),
        cuts=_cuts(habits),
        popular_apps=_popular_apps(people) if name_apps else {},
    )


def _normalised(counts: Floats, axis: int | tuple[int, ...] = -1) -> Floats:
    return counts / np.maximum(counts.sum(axis, keepdims=True), 1e-9)


def _shrunk(people: Floats, *, prior: Floats) -> Floats:
    """Shares of something counted in people, as if a few more had followed the prior."""
    return _normalised(people + FEW_PEOPLE * prior)


def _unit_rows(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


def _k_means(rows: Floats, *, clusters: int, seed: int) -> tuple[Floats, Ints]:
    """The centroids and each row's cluster; or no cluster, if the rows are too few."""
    if clusters < 2 or len(np.unique(rows, axis=0)) < max(clusters, FEW_PEOPLE):
        return rows[:0], np.full(len(rows), -1)
    from sklearn.cluster import KMeans

    fitted = KMeans(clusters, n_init=4, random_state=seed).fit(rows)
    return fitted.cluster_centers_, fitted.labels_


def _switch_categories(person: AppSwitches) -> Ints:
    return person.timeline.catalogued.categories[person.history.switches["app"][:-1]]


def _switch_counts(person: AppSwitches) -> Floats:
    counts = np.zeros((PERIODS, _SLOTS), np.float32)
    np.add.at(counts, (person.history.switches["period"][:-1], _switch_categories(person)), 1)
    return counts


def _follows(person: AppSwitches) -> Floats:
    category = _switch_categories(person)
    counts = np.zeros((_SLOTS, _SLOTS))
    np.add.at(counts, (category[:-1], category[1:]), 1)
    return counts / (counts.sum(axis=1, keepdims=True) + _DAMPING)


def _community_names(communities: list[Floats], *, everyone: Floats) -> list[str]:
    """Each is named for what it does most beyond everyone, unless that name is taken."""
    names: list[str] = []
    for members in communities:
        for cell in np.argsort(everyone.mean(axis=0) - members.mean(axis=0)).tolist():
            period, category = divmod(cell, _SLOTS)
            if not _IS_APP_CATEGORY[category]:
                continue
            name = f"{TIMES_OF_DAY[period % QUARTERS]} {CATEGORIES[category]}"
            if period >= QUARTERS:
                name = f"weekend {name}"
            if name not in names:
                names.append(name)
                break
    return names


def _revisitation_curves(habits: Sequence[Habits], *, seed: int) -> Floats:
    """In the order of REVISITATION: the quickest returns first."""
    revisits = np.array([each.revisits for each in habits if each.revisits.any()])
    curves, _ = _k_means(revisits.reshape(-1, REVISIT_BINS), clusters=len(REVISITATION), seed=seed)
    mean_bin = curves @ np.arange(REVISIT_BINS)
    return curves[np.argsort(mean_bin)].astype(np.float32)


def _lengths(people: Sequence[AppSwitches]) -> Floats:
    counts = np.zeros((_SLOTS, LENGTH_BINS))
    for person in people:
        uses, is_timed = person.timeline.uses, person.timeline.is_timed
        bins = np.fromiter(map(length_bin, (uses.end - uses.start)[is_timed].tolist()), int)
        own = np.zeros_like(counts)
        np.add.at(own, (person.timeline.catalogued.categories[uses.app[is_timed]], bins), 1)
        counts += own / (own.sum(axis=1, keepdims=True) + _DAMPING)
    # A bell curve around 20 seconds: where no log has lengths, the cuts are about 10 and 45.
    z_scores = (np.arange(LENGTH_BINS) - length_bin(20 * SECOND)) / 9
    prior = _normalised(np.exp(-0.5 * z_scores**2))
    of_any_category = _normalised(counts.sum(axis=0) + prior)
    cumulative = _normalised(counts + of_any_category).cumsum(axis=1)
    return np.insert(cumulative, 0, 0, axis=1).astype(np.float32)


def _cuts(habits: Sequence[Habits]) -> dict[str, list[float]]:
    """Engagement is cut into fifths, and the rest at a standard deviation from the mean."""
    cuts = {}
    for name, labels in MEASURE_LABELS.items():
        values = np.array([getattr(each, name) for each in habits])
        known = values[~np.isnan(values)]
        if len(known) < FEW_PEOPLE or known.std() == 0:
            continue
        if labels == FIFTHS:
            edges = np.quantile(known, [0.2, 0.4, 0.6, 0.8])
        else:
            edges = np.array([known.mean() - known.std(), known.mean() + known.std()])
        cuts[name] = edges.round(3).tolist()
    return cuts


def _popular_apps(people: Sequence[AppSwitches]) -> dict[str, float]:
    users: Counter[str] = Counter()
    shares: defaultdict[str, float] = defaultdict(float)
    for person in people:
        for app, count in Counter(person.history.switches["app"][:-1].tolist()).items():
            name = person.timeline.apps[app]
            users[name] += 1
            shares[name] += count / person.last_row / len(people)
    shared = [name for name in users if users[name] >= FEW_PEOPLE]
    most_used_first = sorted(shared, key=lambda name: shares[name])[::-1]
    return {name: float(f"{shares[name]:.3g}") for name in most_used_first[:MAX_POPULAR_APPS]}
