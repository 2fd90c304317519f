"""Clustering, naming and saving task types."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.stats import entropy, zscore

from dayloom.errors import InputError, ModelError
from dayloom.events.categories import CATEGORIES
from dayloom_next_task import clustering, gower
from dayloom_next_task.api import TaskTypes, Vectors
from dayloom_next_task.linkage import complete_linkage
from dayloom_next_task.tasks import Role
from dayloom_next_task.traits import BANDS, word_for

seeds = st.integers(0, 2**32 - 1)


def random_tasks(seed, count, timed=True):
    random = np.random.default_rng(seed)
    numbers = random.uniform((0, 0, 1, 2, 1, 1), (24, 7, 4, 6, 12, 900), (count, 6))
    if not timed:
        numbers[:, 5] = np.nan
    content = random.integers(0, 32, (count, 5))
    content[:, Role.FIRST] = 1 << random.integers(5, size=count)
    content[:, Role.USED] |= content[:, Role.FIRST]
    return Vectors(numbers.astype(np.float32), content)


def planted(first, second, count, hour):
    """Tasks that go first > second > first."""
    a, b = 1 << CATEGORIES.index(first), 1 << CATEGORIES.index(second)
    numbers = np.tile(np.float32([hour, 2, 2, 2, 2, 100]), (count, 1))
    return Vectors(numbers, np.tile([a | b, a, a, a | b, a], (count, 1)))


def plain_gower(tasks, one, other):
    (a, b), (bits_a, bits_b) = tasks.numbers[[one, other]], tasks.content[[one, other]]
    hours, days, *sizes = abs(a - b)
    differences = [min(hours, 24 - hours) / 12, min(days, 7 - days) / 3]
    differences += [min(size, 1) for size in sizes if not np.isnan(size)]
    for role in range(4 if np.isnan(sizes[-1]) else 5):
        pairs = [(bits_a[role] >> at & 1, bits_b[role] >> at & 1) for at in range(len(CATEGORIES))]
        differences += [x != y for x, y in pairs if x or y]
    return np.mean(differences)


@settings(max_examples=30)
@given(seeds, st.booleans())
def test_distances_are_gowers(seed, timed):
    tasks = random_tasks(seed, 6, timed)
    tasks = gower.scaled(tasks, gower.spans_of(tasks))
    expected = [[plain_gower(tasks, one, other) for other in range(6)] for one in range(6)]
    np.testing.assert_allclose(gower.distances(tasks), expected, atol=1e-5)


@settings(max_examples=40)
@given(seeds, st.integers(10, 60))
def test_the_cut_is_complete_linkage_at_the_best_cp_score(seed, count):
    tasks = random_tasks(seed, count)
    tasks = gower.scaled(tasks, gower.spans_of(tasks))
    between = gower.distances(tasks).astype(float)
    tree = linkage(squareform(between), "complete")

    cuts, terms = [fcluster(tree, clusters, "maxclust") for clusters in range(2, 9)], []
    for cut in cuts:
        same, sizes = cut[:, None] == cut, np.bincount(cut)
        dunn = between[~same].min() / between[same].max()
        terms.append((entropy(sizes), dunn, 1 - sizes.max() / count))
    best = cuts[(np.nan_to_num(zscore(terms)) @ (0.3, 0.23, 0.23)).argmax()]
    members = [np.flatnonzero(best == cluster) for cluster in np.unique(best)]
    medoids = [own[between[np.ix_(own, own)].sum(axis=1).argmin()] for own in members]

    assert sorted(clustering.find_medoids(tasks, 8)) == sorted(medoids)


def test_planted_types_are_found_named_and_explained():
    parts = [("email", "calendar", 300, 9), ("shopping", "browser", 200, 21), ("sms", "sms", 90, 9)]
    tasks = Vectors.join(planted(*part) for part in parts)
    types = TaskTypes.fit(tasks, sample=100)

    names = [each.name for each in types.each]
    assert names == ["Email with calendar", "Shopping with browser", "SMS", "Mixed apps"]
    assert types.assign(tasks).tolist() == [0] * 300 + [1] * 200 + [2] * 90
    assert types.each[1].categories == ("shopping", "browser")
    assert {"starts in shopping", "returns to shopping"} <= set(types.each[1].features)


def test_types_that_differ_only_in_time_say_so():
    tasks = Vectors.join([planted("email", "browser", 30, 9), planted("email", "browser", 20, 21)])
    morning, evening, _ = TaskTypes.fit(tasks).each
    assert morning.features == ("in the morning",)
    assert evening.name == "Email with browser (in the evening)"


@settings(max_examples=60)
@given(seeds, st.integers(1, 80), st.booleans())
def test_any_tasks_get_distinct_types_that_survive_saving(seed, count, timed):
    tasks = random_tasks(seed, count, timed)
    tasks = tasks.take(np.random.default_rng(seed).integers(count, size=count))  # With repeats.
    types = TaskTypes.fit(tasks, sample=40)
    sizes = np.bincount(types.assign(tasks), minlength=len(types))[:-1]  # The last is Mixed apps.

    assert len(set(types.names)) == len(sizes) + 1
    assert all(each.features for each in types.each)
    assert sizes.min() > 0 and sizes.tolist() == sorted(sizes, reverse=True)
    loaded = TaskTypes.from_json(types.to_json())
    assert loaded.each == types.each
    assert (loaded.assign(tasks) == types.assign(tasks)).all()


@settings(max_examples=60)
@given(seeds, st.integers(1, 80), st.booleans(), st.integers(2, 30))
def test_a_name_is_true_of_every_task_of_its_type(seed, count, timed, max_types):
    types = TaskTypes.fit(random_tasks(seed, count, timed), max_types=max_types)
    later = random_tasks(seed // 2, 100, timed)
    bit_of = {word_for(name).lower(): 1 << at for at, name in enumerate(CATEGORIES)}

    assert len(types) <= max_types
    for numbers, content, index in zip(*later, types.assign(later), strict=True):
        if types.names[index] == "Mixed apps":
            continue
        apps, _, band = types.names[index].lower().rstrip(")").partition(" (")
        first, *companions = re.split(" with | and ", apps)
        assert content[Role.FIRST] == bit_of[first]
        assert all(content[Role.USED] & bit_of[word] for word in companions)
        if band:
            assert BANDS[band].low <= numbers[BANDS[band].number] < BANDS[band].high


def test_a_task_takes_the_most_specific_name_that_fits_or_else_mixed_apps():
    known = [planted("camera", "photos", 30, 9), planted("camera", "camera", 20, 21)]
    types = TaskTypes.fit(Vectors.join(known))
    kinds = [("camera", "photos"), ("camera", "email"), ("photos", "camera")]
    later = Vectors.join(planted(*kind, count=1, hour=21) for kind in kinds)
    names = [types.names[index] for index in types.assign(later)]
    assert names == ["Camera with photos", "Camera", "Mixed apps"]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 3}, "newer format"), ({"types": []}, "damaged"), ({"spans": [1]}, "damaged")],
)
def test_damaged_or_newer_types_are_refused(change, message):
    saved = json.loads(TaskTypes.fit(random_tasks(0, 20)).to_json())
    with pytest.raises(ModelError, match=message):
        TaskTypes.from_json(json.dumps(saved | change).encode())


def test_there_must_be_a_task_to_cluster():
    with pytest.raises(InputError, match="no complex task"):
        TaskTypes.fit(random_tasks(0, 0))


@pytest.mark.parametrize("seed", range(30))
def test_linkage_breaks_ties_as_scipy_does(seed):
    random = np.random.default_rng(seed)
    count = 2 + seed
    condensed = random.integers(5, size=count * (count - 1) // 2).astype(np.float32)
    first_task = list(range(count))
    expected = []
    for one, other, height, _ in linkage(condensed, "complete"):
        kept, joined = sorted((first_task[int(one)], first_task[int(other)]))
        first_task.append(kept)
        expected.append((kept, joined, height))
    assert list(zip(*complete_linkage(squareform(condensed)), strict=True)) == expected[::-1]
