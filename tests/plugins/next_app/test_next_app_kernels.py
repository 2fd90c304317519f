"""Each kernel beside a plain twin."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dayloom.events.events import DAY, HOUR, SECOND, UNKNOWN_DURATION, Events
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.features.cohorts import FIRST_TOP_CATEGORY
from dayloom_next_app.features.columns import BY_APP, COLUMNS_PER_CUE
from dayloom_next_app.features.cues import Cue
from dayloom_next_app.features.habits import MEASURE_LABELS
from dayloom_next_app.features.history import RECENT, Way
from dayloom_next_app.features.levels import LENGTH_BINS, find_levels, length_bin
from dayloom_next_app.features.options import describe_options
from dayloom_next_app.model.network import Network, option_probabilities, shapes
from dayloom_next_app.model.placement import Placement
from dayloom_next_app.training import baselines
from dayloom_next_app.training.census import take_census
from dayloom_next_app.training.descent import Choices, forward, gradients, log_loss
from support import events

MONDAY = 20_094 * DAY
sequences = st.lists(st.integers(1, 4) | st.integers(1, 45), max_size=120)


def opens(apps, times=None, duration=UNKNOWN_DURATION):
    count = len(apps)
    if times is None:
        times = np.arange(count) * 1_000 * SECOND
    return Events(
        time=MONDAY + np.array(times, np.int64),
        kind=np.ones(count, np.uint8),
        app=np.array(apps, np.int32),
        screen=np.zeros(count, np.int32),
        duration=np.full(count, duration, np.int32),
        apps=("", *(f"app {number}" for number in range(1, 46))),
    )


def without_repeats(apps):
    return [app for at, app in enumerate(apps) if not at or app != apps[at - 1]]


def by_recency(apps):
    return list(dict.fromkeys(reversed(apps)))


@given(sequences)
def test_history_has_each_switch_with_its_recent_apps_and_like_switches(apps):
    switches, recent, alike, _ = AppSwitches(opens(apps)).history
    visits = without_repeats(apps)
    assert switches["app"].tolist() == [*visits, 0]
    for row, switch in enumerate(switches):
        latest = by_recency(visits[:row])[:RECENT]
        assert [visits[each] for each in recent[row] if each >= 0] == latest
        assert switch["rank"] == (latest.index(switch["app"]) if switch["app"] in latest else 0)
        for cue, length in ((Cue.CURRENT_APP, 1), (Cue.LAST_TWO_APPS, 2)):
            key = [tuple(visits[:each][-length:]) for each in range(row + 1)]
            assert alike[cue, row] == max((e for e in range(row) if key[e] == key[row]), default=-1)


@pytest.mark.parametrize(
    ("between", "way"),
    [
        ([], Way.DIRECT),
        (["home"], Way.HOME),
        (["home", "screen_off", "unlock"], Way.WAKE),
        (["screen_off", "screen_on", "unlock", "home"], Way.WAKE_THEN_HOME),
        (["screen_off", "screen_on"], Way.LOCKED),
        (["screen_off"], Way.LOCKED),
        (["screen_off", "unlock", "WhatsApp"], Way.DIRECT),
    ],
)
def test_the_way_to_a_switch(between, way):
    apps = {"home": "com.android.launcher3", "WhatsApp": "WhatsApp", "Gmail": "Gmail"}
    steps = ["unlock", "WhatsApp", *between, "Gmail"]
    rows = [("app_open", apps[step]) if step in apps else (step,) for step in steps]
    person = AppSwitches(events(*((10 * at, *row) for at, row in enumerate(rows))))
    assert person.history.switches["way"][1] == way


@given(sequences.filter(bool))
def test_features_count_what_followed_the_current_app(apps):
    person, visits = AppSwitches(opens(apps)), without_repeats(apps)
    population = take_census([person], name_apps=False, seed=0)
    # Another row is described first, and must leave no trace in the last.
    rows = np.array([person.last_row // 2, person.last_row])
    described = describe_options(
        person.history, Placement(person, population).cohorts, rows, moment_known=True
    )
    features = described.features[described.starts[1] :]
    options = [None, *by_recency(visits)[1:RECENT]]

    def weights(followers, kept):
        found = Counter()
        for age, app in enumerate(reversed(followers)):
            if app != visits[-1]:
                found[app if app in options else None] += kept**age
        return np.array([found[option] for option in options], float)

    overall = weights(visits, 0.998)
    share = (overall + 0.3) / (overall + 0.3).sum()
    after = weights([b for a, b in pairwise(visits) if a == visits[-1]], 0.99)
    lift = (after + 2 * share) / (after.sum() + 2) / share
    by_app = features[:, BY_APP::COLUMNS_PER_CUE]
    assert by_app[:, Cue.ANY] == pytest.approx(np.log(share) / 2 + 1.5, abs=1e-4)
    assert by_app[:, Cue.CURRENT_APP] == pytest.approx(np.log(lift) / 2, abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 600)), max_size=60))
def test_levels_are_thirds_of_the_earlier_uses_of_a_category(uses):
    # This population's uses are half instant and half endless.
    lengths = np.tile(np.array([0, *[0.5] * (LENGTH_BINS - 1), 1], np.float32), (2, 1))
    app, seconds = np.array(uses, np.int64).reshape(-1, 2).T.copy()

    def level(category, length, earlier):
        bins = (
            [0] * 3
            + [LENGTH_BINS - 1] * 3
            + [length_bin(s * SECOND) for c, s in earlier if c == category]
        )
        own = length_bin(length)
        middle = sum(each < own for each in bins) + bins.count(own) / 2
        return (3 * middle > len(bins)) + (3 * middle > 2 * len(bins))

    found, cuts = find_levels(
        category=app.astype(np.int32), length=seconds * SECOND, population_lengths=lengths
    )
    assert found.tolist() == [level(c, s * SECOND, uses[:at]) for at, (c, s) in enumerate(uses)]
    for length in (500, 5_500, 55_500, 555_500):
        assert (length / SECOND >= cuts[0]).sum() == level(0, length, uses)


def random_choices(features, dtype):
    random = np.random.default_rng(features)
    network = Network(
        *(random.normal(0, 0.4, s).astype(dtype) for s in shapes(features, first=7, second=5))
    )
    offered = np.arange(6) < np.array([[1], [4], [6]])
    rows = random.normal(size=(3, 6, features)).astype(dtype)
    return network, Choices(rows, offered, np.array([0, 3, 2]))


@pytest.mark.parametrize("features", [1, 4, 13, 82])
def test_the_served_network_is_the_trained_one(features):
    network, choices = random_choices(features, np.float32)
    starts = np.append(0, choices.offered.sum(axis=1).cumsum())
    served = option_probabilities(network, choices.features[choices.offered], starts)
    trained = forward(network, choices).probabilities[choices.offered]
    assert served == pytest.approx(trained, abs=1e-5)


def test_gradients_match_finite_differences():
    network, choices = random_choices(5, np.float64)
    before = log_loss(network, choices)
    for values, gradient in zip(network, gradients(network, choices), strict=True):
        for at in np.ndindex(values.shape):
            values[at] += 1e-6
            assert (log_loss(network, choices) - before) / 1e-6 == pytest.approx(
                gradient[at], abs=1e-4
            )
            values[at] -= 1e-6


@given(sequences.map(without_repeats))
def test_baselines_rank_as_their_names_say(visits):
    found = baselines.places(np.array(visits, int))
    for row, app in list(enumerate(visits))[1:]:
        past = visits[:row]
        after = Counter(b for a, b in pairwise(past) if a == past[-1])
        recent = by_recency(past)[1:]
        frequent = sorted(recent, key=past.count, reverse=True)
        markov = sorted(frequent, key=after.__getitem__, reverse=True)
        for places, ranked in zip(found.values(), (recent, frequent, markov), strict=True):
            assert places[row] == (ranked.index(app) if app in ranked else baselines.UNRANKED)


def test_baselines_for_app_and_level():
    apps, levels = np.array([1, 2, 1, 2, 1, 3, 1, 2]), np.array([0, 2, 0, 2, 1, 0, 0, 2])
    right = {
        rule: np.flatnonzero(hit).tolist()
        for rule, hit in baselines.pairs_right(apps, levels).items()
    }
    assert right == {
        "most recent other app": [2, 3],
        "most frequent": [2, 3, 6, 7],
        "Markov": [2, 3, 6, 7],
    }


def test_habits_of_someone_who_keeps_regular_hours():
    hours = [day * 24 + hour for day in range(10) for hour in (7, 10, 13, 16, 19, 22, 25)]
    log = opens([1, 2] * 35, np.array(hours) * HOUR, duration=60 * SECOND)
    habits = AppSwitches(log).habits()
    assert {name: getattr(habits, name) for name in MEASURE_LABELS} == pytest.approx(
        {
            "get_up": 7,
            "bedtime": 1 + 1 / 60,
            "night_use": math.log1p(60),
            "time_spent": 7 * 60,
            "frequency": 7,
        },
        rel=0.03,
    )
    assert np.flatnonzero(habits.revisits).tolist() == [9, 10]  # Six and nine hours.
    under_a_day = AppSwitches(log.take(slice(5))).habits()
    assert all(math.isnan(getattr(under_a_day, name)) for name in MEASURE_LABELS)


def test_cohorts_follow_the_switches_so_far(simulate_person):
    people = [AppSwitches(simulate_person(number, uses=100)) for number in range(12)]
    population = take_census(people, name_apps=False, seed=0)
    switches, cohorts = people[0].history.switches, Placement(people[0], population).cohorts
    assert len(population.community_names) == 2
    assert not cohorts.top_category[:6].any()
    assert not cohorts.community[:6].any()
    for row in range(6, len(switches)):
        category = cohorts.app_categories[switches["app"][:row]]
        counts = np.bincount(category)
        assert counts[cohorts.top_category[row] - FIRST_TOP_CATEGORY] == counts.max()
        likeness = population.communities[switches["period"][:row], category].sum(axis=0)
        assert cohorts.community[row] == population.first_community + likeness.argmax()
