"""What a row means holds in every plugin: an open has no length, and a lock screen is no app."""

from dataclasses import replace

import numpy as np
import pytest

import dayloom
from dayloom.events.events import Kind
from dayloom.simulation.faults import with_faults
from dayloom.simulation.people import simulate

LOCAL = dayloom.Local()
(WEEKS,) = simulate(days=21)
LOCK_SCREEN = "com.apple.SleepLockScreen"


@pytest.fixture(scope="module")
def two_files():
    """Some days of opens only, and those days with a fuller log after them."""
    log = with_faults(WEEKS, ["opens-only-start"])
    fuller_from = int(np.argmax(log.kind != Kind.APP_OPEN))
    source = (np.arange(len(log)) < fuller_from).astype(np.int32)
    return log.take(slice(fuller_from)), replace(log, source=source)


def test_opens_have_no_seconds_in_tasks_beside_a_fuller_file(two_files):
    alone, joined = (LOCAL.tasks(log).table for log in two_files)
    assert joined[: len(alone)].equals(alone)
    assert joined["seconds"].null_count() == len(alone) < len(joined)


def test_opens_have_no_seconds_in_complex_tasks_beside_a_fuller_file(two_files):
    alone, joined = (LOCAL.next_task(log, by="task").table["seconds"] for log in two_files)
    assert joined[: len(alone)].count() == alone.count() == 0
    assert joined[-1] > 0


def test_opens_have_no_levels_and_teach_none_beside_a_fuller_file(two_files):
    opens, both = two_files
    alone, joined = (LOCAL.next_app(log, replay=True).table for log in two_files)
    columns = ["time", "app", "level", "levels"]
    assert joined[: len(alone)][columns].equals(alone[columns])
    fuller = LOCAL.next_app(both.take(slice(len(opens), None)), replay=True).table
    assert joined["level"][-len(fuller) :].equals(fuller["level"])


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("habits", {}),
        ("routines", {}),
        ("tasks", {}),
        ("next-task", {}),
        ("next-app", {"replay": True}),
        ("next-app", {"replay": True, "at": "unlock"}),
        ("long-session", {"replay": True}),
    ],
)
def test_the_lock_screen_is_screen_time_but_no_habit_or_prediction(command, options):
    usual = LOCAL.habits(WEEKS).table["pattern"][0].split(" > ")[0]
    assert usual in WEEKS.apps
    log = replace(WEEKS, apps=tuple(LOCK_SCREEN if app == usual else app for app in WEEKS.apps))
    assert LOCK_SCREEN in LOCAL.usage(log).table["app"]
    assert LOCK_SCREEN not in LOCAL.run(command, log, **options).table.write_json()
