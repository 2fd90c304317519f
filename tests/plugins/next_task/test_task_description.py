"""Complex tasks as Table 6.1 describes them."""

from collections import Counter
from datetime import UTC, datetime
from itertools import groupby

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dayloom.events.categories import CATEGORIES
from dayloom.events.timeline import Timeline
from dayloom_next_task.tasks import NO_APP, Number, Role, describe, steps_under_way
from support import events

SATURDAY = datetime(2024, 5, 4, 12, 49, 45, tzinfo=UTC)
APPS = ["WhatsApp", "Telegram", "Chrome", "Gmail", "YouTube"]


def categories(bits):
    return {name for at, name in enumerate(CATEGORIES) if bits >> at & 1}


def timeline_of(*uses, **options):
    return Timeline(events(*((at, "app_open", app, "", s) for at, app, s in uses), **options))


def test_figure_6_2():
    # The figure gives the starts, and ten minutes in all; the phone is put down after 12:55:15.
    timeline = timeline_of(
        *((0, "WhatsApp", 25), (25, "Yelp", 305), (330, "WhatsApp", 143)),
        *((925, "Google Maps", 33), (958, "Uber", 34), (992, "WhatsApp", 60)),
        start=SATURDAY,
        catalogue={"Yelp": "food", "Google Maps": "navigation", "Uber": "transport"},
    )
    tasks = describe(timeline, np.zeros(6, np.int32))

    assert tasks.vectors.numbers.tolist() == [[12, 5, 4, 4, 5, 600]]
    assert tasks.transitions.tolist() == [[3, 1, 1]]
    apps = [timeline.apps[app] for app in tasks.apps]
    assert apps == ["WhatsApp", "Yelp", "Google Maps", "Uber"]
    assert tasks.is_hub.tolist() == [True, False, False, False]
    assert timeline.apps[tasks.dominant_app[0]] == "Yelp"
    assert {role: categories(tasks.vectors.content[0, role]) for role in Role} == {
        Role.USED: {"messaging", "food", "navigation", "transport"},
        Role.FIRST: {"messaging"},
        Role.HUB: {"messaging"},
        Role.SWITCH: {"messaging", "food"},
        Role.DOMINANT: {"food"},
    }


def test_opens_alone_give_no_duration_and_no_dominant_app():
    timeline = Timeline(events((0, "app_open", "Gmail"), (900, "app_open", "Chrome")))
    tasks = describe(timeline, np.zeros(2, np.int32))
    assert np.isnan(tasks.vectors.numbers[0, Number.SECONDS])
    assert tasks.dominant_app.tolist() == [NO_APP]


def test_tasks_are_described_in_the_given_categories_and_the_rest_are_other():
    timeline = timeline_of((0, "Gmail", 5), (5, "Chrome", 5))
    tasks = describe(timeline, np.zeros(2, np.int32), categories=("pets", "email", "other"))
    assert tasks.vectors.content[0, Role.USED] == 0b110
    assert tasks.vectors.content[0, Role.FIRST] == 0b010


def plain_description(uses):
    """Of one task's (app, seconds)."""
    stream = [app for app, _ in groupby(app for app, _ in uses)]
    kinds = [
        0 if app not in stream[:at] else 1 if app == stream[at - 2] else 2
        for at, app in enumerate(stream)
    ][1:]
    returns = Counter(app for app, kind in zip(stream[1:], kinds, strict=True) if kind)
    total = sum(seconds for _, seconds in uses)
    dominant = [app for app in set(stream) if 2 * sum(s for a, s in uses if a == app) > total]
    apps = list(dict.fromkeys(stream))
    hubs = [0 < returns[app] == max(returns.values()) for app in apps]
    return [kinds.count(kind) for kind in range(3)], apps, hubs, dominant, total


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(APPS), st.integers(1, 9)), min_size=1))
def test_interleaved_tasks_match_a_plain_description(uses):
    timeline = timeline_of(*((20 * at, app, s) for at, (_, app, s) in enumerate(uses)))
    tasks = describe(timeline, np.array([task for task, _, _ in uses]))

    by_task = {task: [(a, s) for t, a, s in uses if t == task] for task, _, _ in uses}
    expected = [plain_description(own) for own in by_task.values() if len(dict(own)) > 1]
    ends = tasks.app_counts.cumsum()
    assert expected == [
        (
            tasks.transitions[row].tolist(),
            [timeline.apps[app] for app in tasks.apps[end - count : end]],
            tasks.is_hub[end - count : end].tolist(),
            [timeline.apps[app] for app in tasks.dominant_app[row : row + 1] if app != NO_APP],
            tasks.vectors.numbers[row, Number.SECONDS],
        )
        for row, (count, end) in enumerate(zip(tasks.app_counts, ends, strict=True))
    ]


@given(st.lists(st.tuples(st.sampled_from(APPS), st.integers(1, 9)), min_size=1))
def test_each_step_is_the_task_as_it_stood_then(uses):
    timeline = timeline_of(*((20 * at, app, seconds) for at, (app, seconds) in enumerate(uses)))
    task = np.zeros(len(uses), np.int32)
    tasks = describe(timeline, task)
    times = timeline.uses.start + 4_000
    under_way = steps_under_way(timeline, task, times=times, categories=CATEGORIES)
    for use in tasks.steps[tasks.steps >= tasks.complex_from]:
        for steps, now in ((tasks.step_vectors, None), (under_way, times[use])):
            then = describe(timeline, task, slice(use + 1), now).vectors
            assert steps.numbers[use].tolist() == then.numbers[0].tolist()
            assert steps.content[use].tolist() == then.content[0].tolist()
