"""Measures over any windows, and a study's table of them."""

import json
import math
import statistics
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dayloom
from dayloom.errors import InputError, LimitError
from dayloom.events.events import HOUR
from dayloom.events.timeline import Periods
from dayloom.events.wire import encode
from dayloom.simulation.people import simulate
from dayloom.v1 import usage_pb2 as v1
from dayloom_usage.api import statistics_by_cell
from dayloom_usage.measures.groups import seconds_by_group, variety
from dayloom_usage.measures.surveys import read_duration
from dayloom_usage.measures.windows import Windows

LOCAL = dayloom.Local()
# Ann uses her phone for the first ten minutes of each hour of two days, and Bo for five.
LOG = dayloom.read(
    [
        {"user": user, "time": f"2024-05-0{day} {hour}:{minute:02}", "event": event, "app": ""}
        for user, minutes in (("ann", 10), ("bo", 5))
        for day in (6, 7)
        for hour in range(24)
        for minute, event in ((0, "screen_on"), (minutes, "screen_off"))
    ],
    time_zone="Europe/Paris",
)


def measured(windows, **options):
    return LOCAL.measures(LOG, windows=windows, only="screen_seconds,sessions", **options)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "surveys.csv").write_text(text)
        return tmp_path / "surveys.csv"

    return save


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 9), st.integers(0, 2)), max_size=25),
    st.lists(st.tuples(st.integers(0, 150), st.integers(1, 200)), min_size=1, max_size=6),
    st.sampled_from([1, 40]),  # Enough copies of the windows make the statistics use their index.
)
def test_windows_equal_their_plain_twin(steps, spans, copies):
    gap, length, group = np.array(steps, np.int64).reshape(-1, 3).T
    end = np.cumsum(gap + length) * 1_000
    periods = Periods(start=end - length * 1_000, end=end)
    opens, lengths = np.array(spans * copies).T * 1_000
    clipped = Windows(start=opens, end=opens + lengths).clip(periods)
    group = group.astype(np.int32)
    by_group = seconds_by_group(clipped, group, 3, length * 1_000)
    varied = variety(clipped.begun, clipped.stop, group)

    for row, (low, size) in enumerate(spans):
        rows = list(zip(periods.start // 1_000, periods.end // 1_000, group, strict=True))
        parts = [
            (int(min(end, low + size) - max(start, low)), own)
            for start, end, own in rows
            if low <= start < low + size or start < low < end
        ]
        seconds = [part for part, _ in parts]
        found = {name: values[row] for name, values in clipped.lengths._asdict().items()}
        assert (clipped.seconds[row], found["size"]) == (sum(seconds), len(seconds))
        assert by_group[row].tolist() == [sum(s for s, g in parts if g == own) for own in range(3)]
        if seconds:
            assert (found["min"], found["max"]) == (min(seconds), max(seconds))
            assert found["median"] == statistics.median(seconds)
        if len(seconds) > 1:
            assert found["standard_deviation"] == pytest.approx(statistics.stdev(seconds), abs=1e-6)
        begun = [own for start, _, own in rows if low <= start < low + size]
        shares = [begun.count(own) / len(begun) for own in set(begun)]
        entropy = -sum(share * math.log(share) for share in shares) if begun else math.nan
        assert varied.distinct[row] == len(shares)
        assert varied.entropy[row] == pytest.approx(entropy, abs=1e-9, nan_ok=True)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 50) | st.just(math.nan))))
def test_statistics_by_cell_equal_their_plain_twin(instances):
    cell, value = np.array(instances, float).reshape(-1, 2).T
    found = statistics_by_cell(cell.astype(np.int64), value.copy(), 4)
    for each in range(4):
        own = [number for index, number in instances if index == each and not math.isnan(number)]
        plain = [math.nan] * 4
        if own:
            plain = [statistics.mean(own), statistics.median(own), min(own), max(own)]
        row = [
            column[each] for column in (found.mean, found.median, found.min, found.max, found.sum)
        ]
        assert row == pytest.approx([*plain, sum(own)], nan_ok=True)


def test_a_window_has_the_same_measures_alone_as_among_many():
    [person] = simulate(days=5)
    random = np.random.default_rng(0)
    start = random.integers(person.time[0] - 9 * HOUR, person.time[-1] + 9 * HOUR, 200)
    end = start + random.integers(1, 72 * HOUR, 200)

    def values(rows):
        windows = v1.TimeSpans(starts_unix_ms=start[rows], ends_unix_ms=end[rows])
        request = v1.MeasureUsageRequest(events=encode(person), windows=windows)
        response = LOCAL.call(request, v1.MeasureUsageResponse)
        return np.array([column.values for column in response.measures]).T

    together = values(slice(None))
    for row in range(0, 200, 20):
        np.testing.assert_allclose(values([row])[0], together[row], rtol=0, atol=2e-4)


def test_surveys_keep_their_order_and_columns(saved):
    answer = measured(
        saved(
            "My study\nParticipant;Time;Mood;Code;valid\n"
            "bo;2024-05-06 12:02;4;007;yes\n"
            "ann;2024-05-06T10:02:00Z;2;008;no\n"
            "cy;2024-05-06 12:00;1;009;no\n"
            "ann;2024-06-01 12:00;NA;010;no\n"
            "ann;;3;011;no\n"
        ),
        before="1h 30min",
    )
    assert answer.table.columns == [
        *("user", "Time", "Mood", "Code", "valid_own", "valid", "screen_seconds", "sessions")
    ]
    assert answer.table.drop("Time", "valid_own").rows() == [
        ("bo", 4, "007", True, 300 + 120, 2),
        ("ann", 2, "008", True, 600 + 120, 2),
        ("ann", None, "010", False, None, None),
        ("ann", 3, "011", False, None, None),
    ]
    assert any("1 surveys" in note and "'cy'" in note for note in answer.notes)


def test_a_user_may_be_a_number_and_equal_an_answer():
    log = dayloom.read([{"user": "1", "time": "2024-05-06 09:00", "app": "Maps"}])
    surveys = [{"user": 1, "time": "2024-05-06 10:00", "mood": 1}]
    assert LOCAL.measures(log, windows=surveys, before="2h").table["mood"].to_list() == [1]


def test_windows_may_overlap_or_be_dates_or_datetimes(saved):
    spans = [("09:05", "11:00"), ("10:00", "10:01"), ("09:05", "11:00"), ("09:20", "09:40")]
    windows = [
        {"user": "ann", "start": f"2024-05-06 {a}", "end": f"2024-05-06 {b}"} for a, b in spans
    ]
    assert measured(windows).table["screen_seconds"].to_list() == [900, 60, 900, 0]
    assert measured(saved("user,date\nann,2024-05-07\n")).table["sessions"].to_list() == [24]
    apart = saved("user,date,time\nann,2024-05-07,14:30\n")
    assert measured(apart, before="2h").table["sessions"].to_list() == [2]
    frame = pl.DataFrame({"user": ["bo"], "time": [datetime(2024, 5, 6, 12, tzinfo=UTC)]})
    assert measured(frame, before="3h").table.row(0)[1:] == (frame["time"][0], True, 900, 3)


def test_the_summary_has_quality_and_compliance(saved):
    surveys = saved(
        "user,time,mood\n"
        + "".join(f"ann,2024-05-06 {hour}:00,3\n" for hour in (1, 12, 18))
        + "ann,2024-05-07 12:00,2\nann,2024-05-07 18:00,\nann,2024-05-20 12:00,2\n"
    )
    table = measured(surveys, before="2h", summary=True, surveys_per_day=2).table
    assert table.select("days", "valid_days", "logged_hours", "longest_gap_hours").rows() == [
        (2, 2, 47.17, 0.83),
        (2, 2, 47.08, 0.92),
    ]
    assert table[:, -5:].rows() == [(6, 5, 3, 2, (2 + 1) / 4), (0, 0, 0, 0, 0)]


def test_the_record_names_the_days_that_were_asked_for():
    reading = LOCAL.measures(LOG, first_day="2024-05-06", last_day="2024-05-07").record["reading"]
    assert (reading["first_day"], reading["last_day"]) == ("2024-05-06", "2024-05-07")


def test_the_dictionary_describes_every_column_and_replaces_only_its_like(saved, tmp_path):
    surveys = saved("user,time,mood\nann,2024-05-06 12:00,3\n")
    options = {"windows": surveys, "before": "2h", "categories": "all"}
    for _ in range(2):
        answer = LOCAL.measures(LOG, dictionary=tmp_path / "about.json", **options)
    about = json.loads((tmp_path / "about.json").read_text())
    assert [column["column"] for column in about.pop("columns")] == answer.table.columns
    assert answer.dictionary["meaning"].null_count() == 0
    assert about == answer.record
    assert about["version"]
    assert (about["settings"]["before"], about["settings"]["min_coverage"]) == ("2h", 0.8)
    with pytest.raises(InputError, match="would be lost"):
        LOCAL.measures(LOG, dictionary=surveys, **options)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("user,start,end\nann,2024-05-06 12:00,2024-05-06 11:00\n", {}, "row 2: a window must end"),
        ("user,time\nann,2024-05-06 12:00\n", {}, "--before 2h"),
        ("user,time\nann,soon\n", {"before": "2h"}, "row 2"),
        ("user,time\nann,2024-05-06 12:00\n", {"before": "2"}, "a length such as"),
        ("user,time\nann,2024-05-06 12:00\n", {"before": "-2h"}, "a length such as"),
        ("user,mood\nann,2\n", {}, "start and end"),
        ("time\n2024-05-06 12:00\n", {"before": "2h"}, "needs its user"),
        ("user,time\ncy,2024-05-06 12:00\n", {"before": "2h"}, "of nobody in the log"),
        ("user,date\nann,2024-05-06\n", {"min_coverage": 80}, "from 0 to 1"),
        ("user,date\nann,2024-05-06\n", {"categories": "socail"}, "no category"),
    ],
)
def test_bad_input_names_its_cause(saved, text, options, message):
    with pytest.raises(InputError, match=message):
        measured(saved(text), **options)


def test_lengths_as_people_type_them():
    assert {read_duration(text) for text in ("1.5h", "90 min", "1H30m", " 5400 seconds")} == {5.4e6}


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"measures": ["nothing"]}, InputError),
        ({"measures": ["multi_app_share"]}, InputError),
        ({"by": 9}, InputError),
        ({"windows": {"starts_unix_ms": [1, 2], "ends_unix_ms": [3]}}, InputError),
        ({"windows": {"starts_unix_ms": [-1], "ends_unix_ms": [2**62]}}, InputError),
        ({"windows": {"starts_unix_ms": [1] * 200_001, "ends_unix_ms": [2] * 200_001}}, LimitError),
    ],
)
def test_bad_requests_are_refused(fields, error):
    request = v1.MeasureUsageRequest(events=encode(LOG.people["ann"]), **fields)
    with pytest.raises(error):
        LOCAL.call(request, v1.MeasureUsageResponse)


def test_no_events_give_empty_answers():
    assert not LOCAL.call(v1.ListSessionsRequest(), v1.ListSessionsResponse).starts_unix_ms
    assert not LOCAL.call(v1.MeasureUsageRequest(), v1.MeasureUsageResponse).days
    assert not LOCAL.call(v1.CompareWithUsualRequest(), v1.CompareWithUsualResponse).days
    request = v1.MeasureUsageRequest(windows={"starts_unix_ms": [0], "ends_unix_ms": [HOUR]})
    values = [each.values[0] for each in LOCAL.call(request, v1.MeasureUsageResponse).measures]
    assert values[:4] == [0, 0, 0, 1]
    assert np.isnan(values[4:]).all()
