"""A replay is the serving code, and it never sees the row that it predicts or any later one."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dayloom
from dayloom.events.events import DAY, HOUR, SECOND, Events, Kind
from dayloom.events.frames import own_table
from dayloom.events.wire import encode
from dayloom.models import store
from dayloom.simulation.people import simulate
from dayloom.v1.next_app_pb2 import (
    NEXT_APP_QUESTION_SWITCH,
    PredictNextAppRequest,
    PredictNextAppResponse,
)
from dayloom_next_app import PLUGIN
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.model.placement import Placement
from dayloom_next_app.model.predictor import Predictor

local = dayloom.Local()
APPS = ("", "com.android.launcher3", "com.android.systemui", "Gmail", "Maps", "WhatsApp", "Zed")
KINDS = [Kind.APP_OPEN] * 8 + list(Kind)[:7] + [Kind.SHUTDOWN, Kind.STARTUP]
PREDICTION = ["time", "predicted", "probabilities", "basis"]

steps = st.lists(
    st.tuples(
        st.sampled_from([1, 500, 3 * SECOND, 90 * SECOND, 4 * HOUR]),
        st.sampled_from(KINDS),
        st.integers(0, len(APPS) - 1),
        st.sampled_from([-1, -1, 0, 2 * SECOND, HOUR]),
    ),
    min_size=8,
    max_size=50,
)


def log_of(steps):
    gap, kind, app, duration = np.array(steps).T
    return Events(
        time=20_000 * DAY + gap.cumsum(),
        kind=kind.astype(np.uint8),
        app=app.astype(np.int32),
        screen=np.zeros(len(app), np.int32),
        duration=duration.astype(np.int32),
        apps=APPS,
    )


def assert_served_alike(log, every=1, *, levels=False):
    person, replayed = AppSwitches(log), local.next_app(log, replay=True).table
    assert len(replayed) == max(person.last_row - 1, 0)
    for row in range(1, person.last_row, every):
        request = PredictNextAppRequest(
            events=encode(person.events_before(row)), question=NEXT_APP_QUESTION_SWITCH
        )
        served = local.call(request, PredictNextAppResponse).apps
        expected = replayed.row(row - 1, named=True)
        assert [each.app for each in served] == expected["predicted"]
        assert [round(each.probability, 4) for each in served] == expected["probabilities"]
        if levels:
            names = [("light", "medium", "intensive")[each.level - 1] for each in served]
            assert names == expected["levels"]


@given(steps)
def test_a_replay_says_what_serving_would_have_for_any_log(steps):
    assert_served_alike(log_of(steps))


def test_a_replay_says_what_serving_would_have_for_whole_lives(simulate_person):
    assert_served_alike(simulate(days=4)[0], every=7, levels=True)
    for number in range(4):
        assert_served_alike(simulate_person(number, uses=400), every=13)


@settings(max_examples=60)
@given(steps, steps, steps)
def test_no_future_changes_a_prediction(past, one_future, another):
    past = [(1, Kind.APP_OPEN, 3, -1), *past, (SECOND, Kind.APP_OPEN, 3, -1)]
    so_far = log_of(past)
    switches = AppSwitches(replace(so_far, as_of=int(so_far.time[-1]) + SECOND)).last_row
    one, other = (
        local.next_app(
            log_of([*past, (SECOND, Kind.APP_OPEN, app, duration), *future]), replay=True
        )
        for app, duration, future in ((4, -1, one_future), (5, HOUR, another))
    )
    assert one.table[:switches, PREDICTION].equals(other.table[:switches, PREDICTION])
    assert (one.table["app"][switches - 1], other.table["app"][switches - 1]) == (
        "Maps",
        "WhatsApp",
    )


@pytest.mark.parametrize("switch", [3, 150])
def test_changing_a_row_and_all_after_it_leaves_its_prediction(tmp_path, switch):
    (log,) = simulate(days=4)
    row = len(AppSwitches(log).events_before(switch))
    table = own_table(replace(log, task=None))
    future = table[row:].with_columns(app=pl.format("another.{}", "app"))
    table.write_csv(tmp_path / "true.csv")
    pl.concat([table[:row], future[::2]]).write_csv(tmp_path / "changed.csv")

    true, changed = (
        local.next_app(tmp_path / name, replay=True).table[:switch]
        for name in ("true.csv", "changed.csv")
    )
    assert changed["app"][-1] == "another." + true["app"][-1]
    assert changed.drop("app", "level").equals(true.drop("app", "level"))


@given(steps)
def test_the_score_for_an_unknown_moment_is_that_of_a_request_without_as_of(steps):
    # A long use would resume after the open at which the request is cut, and be the last app.
    steps = [
        (gap, kind, app, min(duration, gap_after))
        for (gap, kind, app, duration), (gap_after, *_) in pairwise(steps)
    ]
    person, predictor = AppSwitches(log_of(steps)), Predictor(store.bundled(PLUGIN))
    placement, rows = Placement(person, predictor.population), np.arange(1, person.last_row)
    scored = predictor.rank(
        placement, predictor.candidates(person), rows=rows, limit=5, moment_known=False
    )
    for row, probabilities in zip(rows, scored.probability, strict=True):
        opened = person.timeline.uses.row[person.history.switches["use"][row - 1]]
        request = PredictNextAppRequest(
            events=encode(person.timeline.events.take(slice(opened + 1)))
        )
        served = [each.probability for each in local.call(request, PredictNextAppResponse).apps]
        assert served == pytest.approx(probabilities[probabilities > 0])
