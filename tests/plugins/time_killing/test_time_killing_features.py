"""Features and windows, which need no torch."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dayloom.events.categories import CATEGORIES
from dayloom.events.timeline import Timeline
from dayloom_time_killing.features.names import FIELDS, number_names
from dayloom_time_killing.features.samples import CHOICES, COLUMNS, Samples
from dayloom_time_killing.features.sensors import features
from dayloom_time_killing.features.sessions import Activity, times_in_use
from dayloom_time_killing.features.window import still_needed
from support import NOON, events

START = int(NOON.timestamp()) * 1000
NOTHING = events((-9_000, "notification", "mail"))


def samples_at(seconds, **columns):
    samples = Samples.blank(START + np.array(seconds, np.int64) * 1000)
    for name, values in columns.items():
        samples.state[:, COLUMNS.index(name)] = np.array(values, float)
    return samples


def found(log, samples, categories=CATEGORIES):
    result = features(Activity(Timeline(log), samples.time), samples, categories=categories)
    columns = np.hstack([result.numbers, result.fields]).T
    return dict(zip((*number_names(categories), *FIELDS), columns, strict=True))


def test_a_session_worked_by_hand():
    log = events(
        (-200, "screen_on"),
        (-190, "scroll", "YouTube"),
        (-100, "screen_off"),
        (0, "screen_on"),
        (0, "app_open", "WhatsApp"),
        (3, "key", "WhatsApp"),
        (10, "screen_off"),
        (30, "screen_on"),
        (30, "app_open", "YouTube"),
        (35, "scroll", "YouTube"),
        (45, "scroll", "YouTube"),
        (70, "screen_off"),
        (300, "scroll", "YouTube"),
    )
    samples = samples_at([10, 40, 60], battery=[80, 70, None], movement=[1, 2, 1])
    last = {name: column[-1] for name, column in found(log, samples).items()}
    expected = {
        "session_seconds": 60,
        "seconds_since_last_session": 100,
        "screen_ons_in_session": 2,
        "scrolls_30s": 2,
        "scrolls_180s": 2,
        "scrolls_300s": 3,
        "scrolls_in_session": 2,
        "text_changes_30s": 0,
        "text_changes_60s": 1,
        "screen_ons_300s": 3,
        "screen_seconds_sum": 40,
        "screen_seconds_median": 20,
        "screen_seconds_max": 30,
        "messaging_seconds": 10,
        "video_seconds": 30,
        "app_switches": 1,
        "apps_used": 2,
        "battery_mean": 72.5,
        "battery_median": 70,
        "battery_max": 80,
        "battery_adjusted": 1,
        "movement_still_seconds": 30,
        "movement_on_foot_seconds": 30,
        "movement_changes": 2,
        "hour": 12,
        "meal_time": 1,
        "weekday": 0,
        "weekend": 0,
        "ringer": -1,
    }
    assert {name: last[name] for name in expected} == pytest.approx(expected, abs=0.01)
    assert np.isnan([last["battery"], last["volume_ring_mean"], last["ringer_changes"]]).all()


def test_interactions_that_a_phone_does_not_record_are_missing():
    row = found(events((0, "app_open", "YouTube", None, 60)), samples_at([30]))
    assert np.isnan(row["scrolls_30s"]) and row["video_seconds"] == 30


def test_apps_count_in_the_models_own_categories():
    log = events((0, "app_open", "YouTube", None, 20), (20, "app_open", "WhatsApp", None, 20))
    row = found(log, samples_at([10, 25]), categories=("video", "other"))
    assert row["category"].tolist() == [0, 1]
    assert (row["video_seconds"][-1], row["other_seconds"][-1]) == (20, 5)


def test_a_moment_is_seven_samples_five_seconds_apart_with_padding():
    slots = samples_at([0, 5, 11, 24, 30, 100]).slots(np.array([4, 5]))
    assert slots.tolist() == [[0, 1, 2, -1, -1, 3, 4], [-1] * 6 + [5]]


def test_a_log_without_samples_has_a_moment_every_five_seconds_of_use():
    timeline = Timeline(events((0, "app_open", "a", None, 12), (100, "app_open", "b", None, 1)))
    assert ((times_in_use(timeline) - START) // 1000).tolist() == [0, 5, 10, 100]
    assert ((times_in_use(timeline, START + 1) - START) // 1000).tolist() == [5, 10, 100]


READINGS = st.lists(
    st.tuples(
        st.sampled_from([1, 5, 5, 5, 5, 30, 44, 46]),
        st.sampled_from([None, 0, 37, 37, 37, 100]),
        st.sampled_from([None, 1, 1, 1, 3]),
    ),
    min_size=2,
    max_size=40,
)


def samples_of(readings):
    gaps, battery, ringer = zip(*readings, strict=True)
    return samples_at(np.cumsum(gaps), battery=battery, ringer=ringer)


@given(READINGS)
def test_the_kernels_match_their_plain_twins(readings):
    kernels, session = found(NOTHING, samples_of(readings)), []
    for row, (gap, battery, ringer) in enumerate(readings):
        fresh = row == 0 or gap > 45
        session = [(1, battery, ringer)] if fresh else [*session, (gap * 1000, battery, ringer)]
        held = sorted((level, ms) for ms, level, _ in session if level is not None)
        if held:
            levels, weights = np.array(held).T
            mean = np.average(levels, weights=weights)
            plain = {
                "mean": mean,
                "std": np.average((levels - mean) ** 2, weights=weights) ** 0.5,
                "min": levels[0],
                "max": levels[-1],
                "median": levels[2 * weights.cumsum() >= weights.sum()][0],
            }
            fast = {name: kernels[f"battery_{name}"][row] for name in plain}
            assert fast == pytest.approx(plain, abs=1e-3)
        else:
            assert np.isnan(kernels["battery_mean"][row])
        modes = [mode for *_, mode in session if mode]
        if modes:
            assert kernels["ringer_changes"][row] == np.count_nonzero(np.diff(modes))
            for number, name in enumerate(CHOICES["ringer"], 1):
                seconds = sum(ms for ms, _, mode in session if mode == number) / 1000
                assert kernels[f"ringer_{name}_seconds"][row] == pytest.approx(seconds)


@given(
    st.lists(
        st.tuples(st.integers(1, 20), st.sampled_from(["YouTube", "WhatsApp", "Line"])), min_size=1
    )
)
@settings(max_examples=40)
def test_app_totals_match_their_plain_twin(uses):
    starts = np.cumsum([0, *(seconds for seconds, _ in uses)]).tolist()
    log = events(
        *((at, "app_open", app, None, s) for at, (s, app) in zip(starts, uses, strict=False))
    )
    front = [app for seconds, app in uses for _ in range(seconds)]
    seconds = range(0, len(front), 5)
    kernels = found(log, samples_at(seconds))
    for row, now in enumerate(seconds):
        assert kernels["video_seconds"][row] == front[:now].count("YouTube")
        assert kernels["apps_used"][row] == len(set(front[: now + 1]))
        assert kernels["app_switches"][row] == sum(front[at] != front[at + 1] for at in range(now))


@given(READINGS)
@settings(max_examples=60)
def test_what_a_window_drops_changes_no_later_feature(readings):
    samples = samples_of(readings)
    whole, kept = found(NOTHING, samples), samples.take(slice(0))
    for row in range(len(readings)):
        kept = kept.then(samples.take(slice(row, row + 1)))
        streamed = found(NOTHING, kept)
        np.testing.assert_array_equal(
            [streamed[n][-1] for n in whole], [whole[n][row] for n in whole]
        )
        kept = kept.take(still_needed(kept, Activity(Timeline(NOTHING), kept.time).session))


def test_an_hour_of_one_state_keeps_a_quarter_of_its_samples():
    samples = samples_at(range(0, 3_600, 5), battery=50)
    assert still_needed(samples, np.zeros(720, int)).sum() < 180
