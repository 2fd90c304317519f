import itertools
from collections import defaultdict
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dayloom
from dayloom.errors import InputError, LimitError
from dayloom.events.wire import encode
from dayloom.simulation.people import live, random_person
from dayloom.v1.routines_pb2 import MineRoutinesRequest, MineRoutinesResponse
from support import events

LOCAL = dayloom.Local()
DAY = 86_400


def log_of(days):
    """Each day is a list of sessions, and each session a string of one-letter apps."""
    return events(
        *(
            (day * DAY + session * 1_000 + step, "app_open", app)
            for day, sessions in enumerate(days)
            for session, apps in enumerate(sessions)
            for step, app in enumerate(apps)
        )
    )


def mined(log, **options):
    table = LOCAL.routines(log, **options).table
    return {
        p.replace(" > ", ""): (days, n) for p, days, n in table["pattern", "days", "count"].rows()
    }


def brute_force(days, min_support, max_length, all_patterns):
    seen = defaultdict(list)
    for day, sessions in enumerate(days):
        for session in sessions:
            screens = "".join(app for app, _ in itertools.groupby(session))
            for start, stop in itertools.combinations(range(len(screens) + 1), 2):
                if 2 <= stop - start <= max_length:
                    seen[screens[start:stop]].append(day)
    observed = sum(map(bool, days))
    support = {
        run: len(set(on)) for run, on in seen.items() if len(set(on)) / observed >= min_support
    }
    return {
        run: (count, len(seen[run]))
        for run, count in support.items()
        if all_patterns or not any(run in o and run != o and support[o] == count for o in support)
    }


@given(
    days=st.lists(
        st.lists(st.text("abcd", min_size=1, max_size=12), max_size=4), max_size=7
    ).filter(any),
    min_support=st.sampled_from([0.1, 0.3, 0.5, 1.0]),
    max_length=st.integers(2, 9),
    all_patterns=st.booleans(),
)
def test_the_kernel_equals_brute_force(days, min_support, max_length, all_patterns):
    options = {"min_support": min_support, "max_length": max_length, "all_patterns": all_patterns}
    assert mined(log_of(days), min_days=1, fold=False, **options) == brute_force(days, **options)


def test_a_run_must_be_contiguous_within_one_session_on_every_day():
    days = [["abc", "de"], ["abdc", "d", "e"], ["cab", "de"]]
    assert mined(log_of(days), min_support=1.0) == {"ab": (3, 3)}


def test_screens_are_named_and_system_ui_is_dropped_first():
    screens = [("a", "List"), ("com.android.systemui", "Shade"), ("a", "List"), ("a", "Chat")]
    lines = [
        (day * DAY + 10 * n, "app_open", *each, 10)
        for day in range(3)
        for n, each in enumerate(screens)
    ]
    log = events(*lines)
    request = MineRoutinesRequest(events=encode(log), with_occurrences=True)
    [routine] = LOCAL.call(request, MineRoutinesResponse).routines
    assert routine.screens == ["a/List", "a/Chat"]
    assert routine.starts_unix_ms == log.time[::4].tolist()
    assert routine.ends_unix_ms == (log.time[::4] + 40_000).tolist()


def test_an_empty_result_is_explained():
    assert "too few days" in LOCAL.routines(log_of([["ab"], ["ab"]])).notes[-1]
    assert "--min-support" in LOCAL.routines(log_of([["ab"], ["bc"], ["cd"]])).notes[-1]


def test_planted_routines_are_found():
    person = random_person(1)
    found = set(LOCAL.routines(live(person, 14), all_patterns=True).table["pattern"])
    assert person.routines()
    assert {" > ".join(routine) for routine in person.routines()} <= found


def test_an_explosion_of_patterns_is_refused():
    apps = np.random.default_rng(0).choice(list("abcdefgh"), 30_000)
    log = events(*((second, "app_open", app) for second, app in enumerate(apps)))
    request = MineRoutinesRequest(events=encode(log), min_days=1, max_length=500)
    with pytest.raises(LimitError, match="min_support"):
        LOCAL.call(request, MineRoutinesResponse)


@pytest.mark.parametrize(
    "options", [{"min_support": 0}, {"min_support": float("nan")}, {"max_length": 1}]
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        LOCAL.routines(log_of([["ab"]]), **options)


def test_the_long_export_has_fourteen_patterns_and_seven_routines(public_data):
    export = public_data / "exports/app-usage-120-days.csv.gz"
    assert len(mined(export, all_patterns=True)) == 14
    assert len(mined(export)) == 7
    assert not mined(export, min_support=1.0)


def test_rotations_and_alternations_are_folded_unless_asked_for():
    log = log_of([["abab", "cd"], ["aba", "cd"], ["ab", "abc"], ["ba", "abc"]])
    folded = LOCAL.routines(log).table
    assert folded["pattern", "days", "variants"].rows() == [
        ("a > b", 4, 2),
        ("a > b > c", 2, 0),
        ("c > d", 2, 0),
    ]
    assert mined(log, fold=False).keys() == {"ab", "ba", "aba", "abc", "cd"}
    assert (
        len(LOCAL.call(MineRoutinesRequest(events=encode(log)), MineRoutinesResponse).routines) == 5
    )


@given(
    days=st.lists(
        st.lists(st.text("abc", min_size=2, max_size=9), min_size=1), min_size=1, max_size=4
    )
)
@settings(max_examples=30)
def test_a_folded_routine_is_plain_and_has_its_own_counts(days):
    options = {"min_support": 0.5, "max_length": 6}
    folded = mined(log_of(days), min_days=1, **options)
    assert folded.items() <= brute_force(days, all_patterns=True, **options).items()
    closed = brute_force(days, all_patterns=False, **options)
    assert sorted(map(sorted, map(set, folded))) == sorted(map(sorted, set(map(frozenset, closed))))
    assert all(run.count(run[0]) == run.count(run[-1]) == 1 for run in folded)


def test_usual_hours_are_local_and_may_pass_midnight():
    hours = [5, 9, 13, 14, 14, 15, 15, 22]  # Tokyo is nine hours ahead.
    lines = [
        (day * DAY + (hour - 12) * 3_600 + step, "app_open", app)
        for day, hour in enumerate(hours)
        for step, app in enumerate("ab")
    ]
    table = LOCAL.routines(replace(events(*lines), utc_offsets=(), time_zone="Asia/Tokyo")).table
    assert table["usual_hours"].to_list() == ["23:00-01:00"]


def test_lift_is_the_count_over_that_of_screens_in_random_order():
    # Four screens make twelve pairs, so chance gives each a twelfth of the six sessions.
    table = LOCAL.routines(log_of([["ab", "cd"]] * 3)).table
    assert table["lift"].to_list() == pytest.approx([6, 6])


def test_common_apps_in_random_order_have_no_lift():
    random = np.random.default_rng(0)
    sessions = random.choice(list("abcde"), (20, 40, 30), p=[0.5, 0.3, 0.1, 0.05, 0.05])
    log = log_of([["".join(session) for session in day] for day in sessions])
    table = LOCAL.routines(log, max_length=4, fold=False).table.filter(pl.col("count") > 200)
    assert table["lift"].to_list() == pytest.approx([1] * table.height, abs=0.12)
    assert table.height > 5
