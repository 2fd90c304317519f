import json
from dataclasses import replace
from importlib.metadata import version

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dayloom
from dayloom.errors import InputError, LimitError
from dayloom.events.data import Data
from dayloom.events.frames import own_table
from dayloom.v1.routines_pb2 import CountRoutinesRequest, CountRoutinesResponse
from support import events

LOCAL = dayloom.Local()


def person(name, days):
    """Each day is one session, as a string of one-letter apps."""
    lines = [
        (day * 86_400 + step, "app_open", app)
        for day, apps in enumerate(days)
        for step, app in enumerate(apps)
    ]
    return replace(events(*lines), user=name)


STUDY = [
    person("ann", ["abab", "ab", "c", "cd"]),
    person("bob", ["cd", "cd", "cd"]),
    person("cy", ["ab"]),  # Too few days to mine, but not to count.
]


def test_everyone_is_counted_on_anyones_routines():
    table = LOCAL.routine_counts(STUDY).table
    assert table["user", "pattern", "count", "days", "support", "frequent"].rows() == [
        ("ann", "a > b", 3, 2, 0.5, True),
        ("ann", "c > d", 1, 1, 0.25, False),
        ("bob", "a > b", 0, 0, 0, False),
        ("bob", "c > d", 3, 3, 1, True),
        ("cy", "a > b", 1, 1, 1, True),
        ("cy", "c > d", 0, 0, 0, False),
    ]


@settings(max_examples=25)
@given(st.lists(st.text("abc", min_size=2, max_size=9), min_size=1, max_size=4))
def test_counts_equal_the_miners(days):
    log = person("ann", days)
    mined = LOCAL.routines(log, min_support=0.01, min_days=1, all_patterns=True).table
    if mined.height:
        counted = LOCAL.routine_counts(log, patterns=mined.select("pattern")).table
        columns = ["pattern", "days", "count", "support", "label"]
        assert counted[columns].equals(mined[columns])


def test_chosen_patterns_come_with_a_dictionary_and_a_record(tmp_path):
    patterns, dictionary = tmp_path / "patterns.csv", tmp_path / "dictionary.json"
    patterns.write_text("Pattern\nb>a\nb > a\nx > y\n")
    for _ in range(2):  # The second run replaces the first's dictionary.
        answer = LOCAL.routine_counts(STUDY[0], patterns=patterns, dictionary=dictionary)
    assert answer.table["pattern", "count"].rows() == [("b > a", 1), ("x > y", 0)]
    written = json.loads(dictionary.read_text())
    assert [column["column"] for column in written["columns"]] == answer.table.columns
    assert (written["version"], written["settings"]["min_support"]) == (version("dayloom"), 0.5)
    with pytest.raises(InputError, match="would be lost"):
        LOCAL.routine_counts(STUDY, dictionary=patterns)


def test_a_part_of_a_study_cannot_know_everyones_routines():
    part = Data(own_table(STUDY[0])).with_people_elsewhere(frozenset({"dee"}))
    with pytest.raises(InputError, match="--patterns"):
        LOCAL.routine_counts(part)


def test_a_study_without_routines_says_so():
    answer = LOCAL.routine_counts(STUDY[2])
    assert answer.table.is_empty()
    assert "nobody has a routine" in answer.notes[0]


def test_bad_patterns_are_refused():
    with pytest.raises(InputError, match="two screens"):
        LOCAL.routine_counts(STUDY, patterns=[{"pattern": "a"}])
    too_many = CountRoutinesRequest(patterns=[{"screens": ["a", "b"]}] * 10_001)
    with pytest.raises(LimitError, match="10,000"):
        LOCAL.call(too_many, CountRoutinesResponse)
