"""Ranking a log's next task by its cues, and serving the baseline where they do not lead."""

import numpy as np
import pytest

import dayloom
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.models import store
from dayloom.plugin import Model
from dayloom.runtime import registry
from dayloom.training.runs import Run
from dayloom.v1 import next_task_pb2 as pb
from dayloom_next_task import tasks
from dayloom_next_task.forecaster import Forecaster
from support import events

MAIL = ("Gmail", "Google Calendar")
PICTURES = ("Instagram", "Camera")
DAY = 86_400
HOUR = 3_600


def session(start, apps):
    """Someone unlocks the phone and goes back and forth between two apps."""
    opens = [(start + 1 + 5 * step, "app_open", apps[step % 2], "", 5) for step in range(4)]
    return [(start, "screen_on"), *opens, (start + 21, "screen_off")]


def forecast(*lines):
    """The likeliest type's first category, and the method. Sessions stand in for tasks."""
    timeline = Timeline(events(*lines))
    forecaster = Forecaster(Model(plugin="next-task"))
    history = forecaster.log_history(timeline, timeline.uses.session)
    answer = forecaster.forecast(history.now())
    assert answer.probabilities.sum() == pytest.approx(1, abs=1e-4)
    return history.types.each[answer.ranking[0]].categories[0], answer.method


@pytest.mark.parametrize(("hour", "category"), [(0, "email"), (8, "social")])
def test_it_expects_what_came_at_this_hour_before(hour, category):
    # Either task follows the other as often as itself, so the last app says little.
    day = [(0, MAIL), (0.5, MAIL), (8, PICTURES), (8.5, PICTURES)]
    lines = [
        line for n in range(8) for at, apps in day for line in session(n * DAY + at * HOUR, apps)
    ]
    if hour:
        lines += session(8 * DAY + 7.5 * HOUR, PICTURES)
    else:
        lines += session(8 * DAY - 0.5 * HOUR, MAIL)
    assert forecast(*lines, (8 * DAY + hour * HOUR, "screen_on")) == (
        category,
        pb.NEXT_TASK_METHOD_CUES,
    )


@pytest.mark.parametrize(("app", "category"), [("Gmail", "email"), ("Instagram", "social")])
def test_it_expects_the_app_that_has_just_notified(app, category):
    lines = []
    for day, choice in enumerate(np.random.default_rng(0).integers(2, size=30).tolist()):
        apps = (MAIL, PICTURES)[choice]
        lines += [(day * DAY - 5, "notification", apps[0]), *session(day * DAY, apps)]
    notified = [(30 * DAY - 5, "notification", app), (30 * DAY, "screen_on")]
    assert forecast(*lines, *notified) == (category, pb.NEXT_TASK_METHOD_CUES)


def test_where_no_cue_has_done_better_it_serves_the_most_frequent_and_says_so():
    lines = [line for day in range(8) for line in session(day * DAY, MAIL)]
    answer = dayloom.Local({"next-task": "rules"}).next_task(events(*lines))
    assert answer.response.method == pb.NEXT_TASK_METHOD_MOST_FREQUENT
    assert answer.table["method"].to_list() == ["most frequent"]
    assert "ranked by frequency" in answer.notes[-1]


def test_a_replay_beside_one_endless_task_goes_over_each_use_a_few_times(monkeypatch):
    apps = [*MAIL, *PICTURES] * 500
    timeline = Timeline(events(*((at, "app_open", app, "", 1) for at, app in enumerate(apps))))
    task = np.array([0 if app in MAIL else 1 + at // 4 for at, app in enumerate(apps)])
    described = []
    describe = tasks._describe

    def counting(uses, *others):
        described.append(len(uses.app))
        return describe(uses, *others)

    monkeypatch.setattr(tasks, "_describe", counting)
    history = Forecaster(Model(plugin="next-task")).log_history(timeline, task)
    moments = [history.before(position) for position in range(history.count)]
    assert len(moments) == 501
    assert sum(described) < 8 * len(apps)


def test_a_real_phone_is_predicted_better_than_by_most_frequent(public_data):
    plugin = registry.plugin("next-task")
    run = Run.prepare(plugin, Data(public_data / "phones/newest-first.csv.gz"))
    scores = run.test(store.load(plugin, "rules"))
    assert scores.value("top-1 gain over most frequent, ties to the latest") > 0.02
