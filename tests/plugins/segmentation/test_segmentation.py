import json
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dayloom
from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import HOUR
from dayloom.events.timeline import Timeline
from dayloom.learning.metrics import MODEL
from dayloom.models import store
from dayloom.plugin import Fitting
from dayloom.runtime import registry
from dayloom.simulation.people import simulate
from dayloom.training.runs import Run
from dayloom_segmentation import features, scoring, settings
from dayloom_segmentation.api import Segmenter
from dayloom_segmentation.linking import use_context
from dayloom_segmentation.stretches import stretches
from strategies import logs
from support import NOON, events

PLUGIN = registry.plugin("segmentation")
LOCAL = dayloom.Local()
WHATSAPP, GAME = "com.whatsapp", "com.king.candycrushsaga"


def test_tasks_interleave_and_take_their_id_from_the_first_use():
    log = events((0, "app_open", WHATSAPP), (200, "app_open", GAME), (400, "app_open", WHATSAPP))
    first = int(NOON.timestamp()) * 1_000_000
    assert LOCAL.tasks(log).table["task"].to_list() == [first, first + 200_000_000, first]


def test_uses_in_one_instant_get_different_ids():
    bundled = store.bundled(PLUGIN)
    classifiers = json.loads(bundled.files["classifiers.json"]) | {"link_threshold": 1}
    files = {**bundled.files, "classifiers.json": json.dumps(classifiers).encode()}
    never_links = dayloom.Local({"segmentation": replace(bundled, files=files)})
    log = events((0, "app_open", WHATSAPP), (0, "app_open", GAME))
    assert never_links.tasks(log).table["task"].n_unique() == 2


def test_only_tasks_that_a_new_use_could_join_are_ongoing():
    lines = [(0, "app_open", GAME), (5 * 3600, "app_open", WHATSAPP)]
    log = events(*lines, as_of=NOON + timedelta(hours=5, seconds=30))
    assert LOCAL.tasks(log, by="task").table["ongoing"].to_list() == [False, True]


def tasks_of(log):
    """With how long each task spans."""
    table = LOCAL.tasks(log, by="task").table
    times = pl.col("time", "end").str.to_datetime(time_zone="UTC")
    return table.with_columns(times).with_columns(span=pl.col("end") - pl.col("time"))


def test_each_task_shows_its_end():
    log = events((0, "app_open", WHATSAPP, "", 20), (60, "app_open", WHATSAPP, "", 30))
    assert tasks_of(log)["span"].to_list() == [timedelta(seconds=90)]


def opens(app, seconds):
    return [(second, "app_open", app, "", 20) for second in seconds]


def test_a_pause_counts_for_more_in_an_app_that_is_opened_all_the_time():
    a_return = opens(WHATSAPP, [5 * 3600, 5 * 3600 + 900])
    all_afternoon = opens(WHATSAPP, range(0, 4 * 3600, 300))
    assert LOCAL.tasks(events(*a_return)).table["task"].n_unique() == 1
    assert LOCAL.tasks(events(*all_afternoon, *a_return)).table["task"].tail(2).n_unique() == 2


def test_checking_an_app_all_day_is_many_tasks_and_an_unbroken_sitting_is_one():
    checks = tasks_of(events(*opens(WHATSAPP, range(0, 10 * 3600, 600))))
    assert checks["span"].max() < timedelta(hours=3)
    rounds = [(second, "app_open", GAME, "", 280) for second in range(0, 4 * 3600, 300)]
    sitting = tasks_of(events(*rounds))
    assert sitting.height == 1


@pytest.mark.parametrize("log", ["exports/app-usage-120-days.csv.gz", "phones/newest-first.csv.gz"])
def test_few_uses_of_a_dense_phone_are_in_tasks_of_over_two_hours(public_data, log):
    tasks = tasks_of(public_data / log)
    long = tasks.filter(pl.col("span") > timedelta(hours=2))
    assert long["uses"].sum() <= 0.2 * tasks["uses"].sum()


@given(logs())
def test_a_density_is_the_faded_count_of_the_apps_earlier_uses_in_the_stretch(log):
    timeline = Timeline(log)
    app, start = timeline.uses.app, timeline.uses.start
    firsts = stretches(timeline).firsts
    expected = []
    for use in range(len(app)):
        earlier = np.arange(firsts[firsts <= use].max(), use)
        ages = start[use] - start[earlier[app[earlier] == app[use]]]
        expected.append(np.exp(-ages / (3 * HOUR)).sum())
    np.testing.assert_allclose(use_context(timeline, firsts).density, expected, atol=1e-3)


@given(logs(), st.integers(0, 60))
def test_later_events_change_no_earlier_task(log, rows):
    segmenter = Segmenter(store.resolve(PLUGIN))
    whole, part = (segmenter.segment(Timeline(each)) for each in (log, log.take(slice(rows))))
    timed_alike = (
        Timeline(log).cursor(0).signals == Timeline(log.take(slice(rows))).cursor(0).signals
    )
    settled = max(len(part.task) - 1, 0) * timed_alike
    assert part.task[:settled].tolist() == whole.task[:settled].tolist()
    assert ((whole.confidence > 0) & (whole.confidence <= 1)).all()


def plain_pairs(uses, firsts):
    """The features of the sequence, read straight from their definitions."""
    app, start = uses.app.tolist(), uses.start.tolist()
    end = np.maximum(uses.start, uses.end - 300_000).tolist()
    for i in range(len(app)):
        floor = max(first for first in firsts if first <= i)
        reach = [
            j for j in range(i - 1, max(floor, i - 20) - 1, -1) if start[i] - end[j] <= 10_800_000
        ]
        partners = [j for j in reach if app[j] not in app[j + 1 : i]]
        gap = {j: np.log1p((start[i] - end[j]) / 1000) for j in partners}
        own = [gap[j] for j in partners if app[j] == app[i]]
        for between, j in enumerate(partners):
            pause = max(start[k + 1] - end[k] for k in range(j, i))
            yield [
                i,
                j,
                app[i] == app[j],
                gap[j],
                i - j,
                np.log1p(pause / 1000),
                gap[i - 1],
                between,
                app[i] in app[j + 1 : i],
                own[0] if own else 12,
                j > floor and app[j - 1] == app[i],
            ]


@given(logs())
def test_the_feature_kernel_equals_its_plain_twin(log):
    timeline = Timeline(log)
    firsts = stretches(timeline).firsts
    blocks = features.pairs(timeline, firsts, {})
    fast = [row for b in blocks for row in np.column_stack([b.use, b.partner, b.features[:, :9]])]
    np.testing.assert_allclose(fast, list(plain_pairs(timeline.uses, firsts)), atol=1e-4)


def test_scores_worked_by_hand():
    said, truth = [1, 1, 1, 2], [1, 1, 2, 2]
    columns = {"user": "p", "day": 0, "truth": truth, "boundary": 0.5, MODEL: said}
    scores = scoring.score(pl.DataFrame(columns | dict.fromkeys(scoring.BASELINES, truth)))
    precision, recall = (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4, (1 + 1 + 1 / 2 + 1 / 2) / 4
    assert scores.value("B-cubed F1") == pytest.approx(
        2 * precision * recall / (precision + recall)
    )
    assert scores.value("boundary accuracy") == pytest.approx(1 / 3)
    assert scores.value("same-task F1") == pytest.approx(2 * 1 / (3 + 2))
    assert scores.value("B-cubed F1", "45 s time-out") == 1


def test_retraining_on_simulated_tasks_beats_every_rule():
    fixed = {name: values[0] for name, values in settings.CANDIDATES.items()}  # To save time.
    scores = Run.prepare(PLUGIN, Data(simulate(people=4, days=4)), fixed).cross_validate()
    rules = [scores.value("B-cubed F1", rule) for rule in scoring.BASELINES]
    assert scores.value("B-cubed F1") > max(rules) + 0.03


def test_settings_that_are_not_given_are_chosen_on_people_left_out(monkeypatch):
    monkeypatch.setitem(settings.CANDIDATES, "link_threshold", (1.0, 0.4, 0.0))
    given = {"inverse_penalty": 0.5, "nearness": 1.0}
    run = Run.prepare(PLUGIN, Data(simulate(people=2, days=2)), given)
    stored = json.loads(run.fit(run.people, Fitting()).files["classifiers.json"])
    assert stored["link_threshold"] == 0.4
    assert given.items() <= stored.items()
    assert "nested" in run.trainer.describe_split(run.people)


def test_training_says_what_is_missing():
    with pytest.raises(InputError, match="`task` column"):
        Run.prepare(PLUGIN, Data(events((0, "app_open", "a"))))
    with pytest.raises(InputError, match="at least 2 people"):
        Run.prepare(PLUGIN, Data(simulate(days=1))).cross_validate()


def test_the_bundled_card_is_what_the_annotated_log_gives(public_data):
    scores = Run.prepare(PLUGIN, Data(public_data / "annotated-tasks/tasks.csv")).cross_validate()
    on_card = store.bundled(PLUGIN).card["metrics"][0]
    assert scores.value("B-cubed F1") == pytest.approx(on_card["value"], abs=0.002)
    assert scores.value("B-cubed F1") > scores.value("B-cubed F1", "same app within 30 min")


def test_descriptions_reach_a_model_that_was_trained_with_them(public_data):
    log, apps = (public_data / "annotated-tasks" / name for name in ("tasks.csv", "apps.csv"))
    run = Run.prepare(PLUGIN, Data([log, apps]))
    local = dayloom.Local({"segmentation": run.fit(run.people, run.fitting("test"))})
    described, plain = local.run("tasks", log, descriptions=apps), local.tasks(log)
    assert not described.table["confidence"].equals(plain.table["confidence"])
