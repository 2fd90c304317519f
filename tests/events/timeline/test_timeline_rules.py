"""One test for each rule in docs/timeline.md."""

from datetime import UTC, datetime, timedelta

import pytest

import dayloom
from dayloom.events.timeline import Timeline
from support import NOON, events

OPEN, CLOSE, ON, OFF = "app_open", "app_close", "screen_on", "screen_off"
HOME, KEYBOARD, SYSTEM_UI = "com.android.launcher3", "Gboard", "com.android.systemui"
HOUR = 3600


def uses(*lines, **options):
    timeline = Timeline(events(*lines, **options))
    zero = NOON.timestamp()
    return [
        (timeline.apps[app], start / 1000 - zero, end / 1000 - zero)
        for app, start, end in zip(*timeline.uses[1:4], strict=True)
    ]


def repairs(*lines, **options):
    return Timeline(events(*lines, **options)).repairs


def sessions(*lines):
    return Timeline(events(*lines)).uses.session.tolist()


def daily(*lines, by="app", **options):
    return dayloom.Local().usage(events(*lines, **options), by=by).table


@pytest.mark.parametrize("ending", [(CLOSE, "a"), (OPEN, "b"), (OFF,), ("shutdown",)])
def test_a_use_ends_at_the_first_thing_that_ends_it(ending):
    assert uses((0, ON), (1, OPEN, "a"), (30, *ending), (90, OFF))[0] == ("a", 1, 30)


def test_a_close_that_trails_screen_off_changes_nothing():
    lines = [(0, OPEN, "a"), (30, OFF), (31, CLOSE, "a")]
    assert not Timeline(events(*lines)).screen_off_time.any()
    assert uses(*lines) == [("a", 0, 30)]
    assert not repairs(*lines)


def test_screen_off_cuts_a_duration_short():
    assert uses((0, OPEN, "a", "", 100), (30, OFF)) == [("a", 0, 30)]


def test_moving_between_screens_is_one_use_up_to_two_seconds():
    lines = [(0, OPEN, "a", "One"), (10, CLOSE, "a", "One"), (12, OPEN, "a", "Two")]
    lines += [(20, CLOSE, "a", "Two"), (22.001, OPEN, "a", "One"), (30, CLOSE, "a", "One")]
    assert uses(*lines) == [("a", 0, 20), ("a", pytest.approx(22.001), 30)]
    assert Timeline(events(*lines)).views.use.tolist() == [0, 0, 1]


@pytest.mark.parametrize(("first", "second"), [("One", "Two"), ("One", "One"), ("", "")])
@pytest.mark.parametrize("late", [11, 25])
def test_the_previous_screens_close_does_not_end_the_new_one(first, second, late):
    lines = [(0, OPEN, "a", first), (10, OPEN, "a", second), (late, CLOSE, "a", first)]
    assert uses(*lines, (60, CLOSE, "a", second), (90, OFF)) == [("a", 0, 60)]


def test_with_opens_only_each_row_is_a_use_of_unknown_length():
    lines = [(0, OPEN, "a"), (1, OPEN, "a"), (50, OPEN, "b")]
    assert [app for app, *_ in uses(*lines)] == ["a", "a", "b"]
    assert daily(*lines).select("opens", "seconds").rows() == [(2, None), (1, None)]


def test_sessions_without_screen_events():
    assert sessions((0, OPEN, "a", "", 10), (55, OPEN, "b", "", 5), (106, OPEN, "a", "", 1)) == [
        0,
        0,
        1,
    ]
    assert sessions((0, OPEN, "a"), (300, OPEN, "b"), (601, OPEN, "a")) == [0, 0, 1]


def test_sessions_follow_the_screen():
    lines = [
        (0, ON),
        (1, OPEN, "a", "", 1),
        (500, OPEN, "b"),
        (510, OFF),
        (515, ON),
        (516, OPEN, "b"),
    ]
    assert sessions(*lines) == [0, 0, 1]


def test_an_open_with_the_screen_off_lasts_only_as_long_as_it_shows():
    later = [(900, ON), (901, OPEN, "b"), (910, OFF)]
    assert uses((0, OFF), (10, OPEN, "alarm"), *later)[0] == ("alarm", 10, 10)
    for call in ([(10, OPEN, "call"), (70, CLOSE, "call")], [(10, OPEN, "call", "", 60)]):
        assert uses((0, OFF), *call, *later)[0] == ("call", 10, 10)
        assert Timeline(events((0, OFF), *call, *later)).screen_off_time.tolist() == [60_000, 0]


def test_an_open_as_the_screen_wakes_is_an_ordinary_use():
    assert uses((0, OFF), (10, OPEN, "a"), (10.2, ON), (40, OFF)) == [("a", 10, 40)]


def test_a_launcher_ends_a_use_and_an_overlay_does_not():
    overlays = [(5, OPEN, KEYBOARD), (6, CLOSE, KEYBOARD), (7, OPEN, SYSTEM_UI)]
    assert uses((0, OPEN, "a"), *overlays, (20, OPEN, HOME), (60, OFF)) == [("a", 0, 20)]


def test_an_excluded_app_is_no_use_and_lends_its_time_to_none():
    lines = [(0, OPEN, "a"), (10, OPEN, "com.whatsapp"), (60, OFF)]
    assert uses(*lines, exclude=["whatsapp"]) == [("a", 0, 10)]


def test_a_close_with_no_open_is_dropped_and_counted():
    lines = [(0, CLOSE, "a"), (5, OPEN, "b"), (9, CLOSE, "b")]
    assert uses(*lines) == [("b", 5, 9)]
    assert repairs(*lines) == {"closes dropped for having no open": 1}


@pytest.mark.parametrize("tail", [[(900, "startup")], []])
def test_a_start_up_or_the_end_of_the_file_ends_a_use_at_the_last_event(tail):
    assert uses((0, ON), (1, OPEN, "a"), (20, "click", "a"), *tail) == [("a", 1, 20)]


def test_a_shutdown_may_be_stamped_before_the_open_that_it_ends():
    lines = [(0, ON), (1, "shutdown"), (5, OPEN, "a"), (9, "key", "a"), (900, "startup")]
    assert uses(*lines) == [("a", 5, 9)]


def test_an_open_at_the_end_of_a_request_goes_on_until_now():
    now = {"as_of": NOON + timedelta(seconds=100)}
    assert uses((0, ON), (1, OPEN, "a"), **now) == [("a", 1, 100)]
    assert Timeline(events((0, ON), (1, OPEN, "a"), **now)).ongoing
    assert not Timeline(events((0, OPEN, "a"), (5, OFF), **now)).ongoing


def test_three_hours_of_silence_end_a_use_that_has_no_end_of_its_own():
    lines = [(0, ON), (1, OPEN, "a"), (20, "click", "a"), (20 + 3 * HOUR, OFF)]
    assert uses(*lines) == [("a", 1, 20)]
    assert list(repairs(*lines).values()) == [1, 1]  # The use, and the gap.
    assert uses((0, OPEN, "a"), (4 * HOUR, CLOSE, "a")) == [("a", 0, 4 * HOUR)]
    assert uses((0, OPEN, "a", "", 4 * HOUR), (5 * HOUR, OFF)) == [("a", 0, 4 * HOUR)]
    assert uses((0, ON), (1, OPEN, "a"), as_of=NOON + timedelta(hours=4)) == [("a", 1, 1)]


def test_a_use_across_midnight_splits_its_seconds_and_opens_once():
    table = daily((12 * HOUR - 60, OPEN, "a", "", 100))
    assert table.select("opens", "seconds").rows() == [(1, 60), (0, 40)]


def test_a_day_may_start_at_another_hour():
    table = daily((13 * HOUR, OPEN, "a", "", 100), day_start_hour=4)
    assert [(str(day), seconds) for day, seconds in table["date", "seconds"].rows()] == [
        ("2024-05-06", 100)
    ]


@pytest.mark.parametrize(("day", "hours"), [((2024, 3, 30), 23), ((2024, 10, 26), 25)])
def test_days_are_local_days_when_the_clocks_change(day, hours):
    start = datetime(*day, 20, tzinfo=UTC)
    record = {"time": start.timestamp(), "app": "a", "duration": 40 * HOUR}
    table = dayloom.Local().usage([record], time_zone="Europe/London").table
    assert table["seconds"][1] == hours * HOUR
    assert table["seconds"].sum() == 40 * HOUR


def test_a_traveller_has_the_days_of_their_own_clock():
    records = [
        {"time": "2024-05-06T23:30:00+09:00", "app": "a", "duration": 60},
        {"time": "2024-05-07T01:00:00+09:00", "app": "a", "duration": 10},
        {"time": "2024-05-06T20:00:00-07:00", "app": "a", "duration": 5},
    ]
    assert dayloom.Local().usage(records).table["seconds"].to_list() == [65, 10]


def test_the_repeated_hour_is_read_in_the_order_of_the_file():
    times = ["01:50:00", "01:10:00"]
    records = [
        {"time": f"2024-11-03 {t}", "event": e, "app": "a"}
        for t, e in zip(times, (OPEN, CLOSE), strict=True)
    ]
    table = dayloom.Local().usage(records, time_zone="America/New_York").table
    assert table["seconds"].to_list() == [1200]


def test_events_in_one_second_keep_their_order_and_short_uses_stay():
    assert uses((0, ON), (5, OPEN, "b"), (5, OPEN, "a"), (9, OFF)) == [("b", 5, 5), ("a", 5, 9)]


def test_a_return_within_one_second_is_not_a_repeated_row():
    there_and_back = [
        (5, OPEN, "a"),
        (5, CLOSE, "a"),
        (5, OPEN, "b"),
        (5, CLOSE, "b"),
        (5, OPEN, "a"),
    ]
    expected = [("a", 5, 5), ("b", 5, 5), ("a", 5, 60)]
    assert uses(*there_and_back, (60, CLOSE, "a")) == expected
    assert uses(*there_and_back * 2, (60, CLOSE, "a")) == expected


def test_impossible_times_are_dropped_and_counted():
    times = [0, "2024-05-06T12:00:00Z", "2999-01-01T00:00:00Z"]
    answer = dayloom.Local().usage([{"time": time, "app": "a"} for time in times])
    assert answer.table["opens"].to_list() == [1]
    assert [repair.count for repair in answer.response.repairs] == [2]


def test_a_day_with_no_events_is_missing():
    table = daily((0, OPEN, "a", "", 5), (48 * HOUR, OPEN, "a", "", 5), by="day")
    assert [day.day for day in table["date"]] == [6, 8]
    assert table["screen_seconds"].null_count() == table["unlocks"].null_count() == 2


def test_a_log_of_locks_and_unlocks_treats_a_lock_as_screen_off():
    table = daily(
        (0, "unlock"), (1, OPEN, "a"), (30, "lock"), (99, "unlock"), (100, "lock"), by="day"
    )
    assert table.select("screen_seconds", "app_seconds", "unlocks").row(0) == (31, 29, 2)
