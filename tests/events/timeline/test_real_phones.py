"""What real phones and loggers do, beyond the plain rules."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import dayloom
from dayloom.events.frames import own_table
from dayloom.events.timeline import Periods, Signal, Timeline, clean
from dayloom.events.timeline.periods import union
from dayloom.events.wire import decode, encode
from dayloom.simulation.faults import FAULTS
from dayloom.simulation.people import simulate
from support import NOON, events

LOCAL = dayloom.Local()
OPEN, CLOSE, ON, OFF, UNLOCK = "app_open", "app_close", "screen_on", "screen_off", "unlock"
HOUR = 3600
DAY = 24 * HOUR


def by_app(log, *columns, **options):
    table = LOCAL.usage(log, **options).table.group_by("app").agg(pl.col(*columns).sum())
    return {app: values[0] if len(values) == 1 else tuple(values) for app, *values in table.rows()}


def by_day(log, *columns):
    return LOCAL.usage(log, by="day").table.select(columns).rows()


def repaired(log, word):
    return sum(count for fault, count in Timeline(log).repairs.items() if word in fault)


def test_an_app_goes_on_beneath_a_pop_up_if_its_own_end_shows_that():
    pop_up = [(60, OPEN, "b"), (120, CLOSE, "b")]
    for lines in (
        [(0, OPEN, "a"), *pop_up, (1860, CLOSE, "a")],
        [(0, OPEN, "a", "", 1860), *pop_up],
    ):
        assert by_app(events(*lines), "opens", "seconds") == {"a": (1, 1800), "b": (1, 60)}
    assert by_app(events((0, OPEN, "a"), *pop_up, (1860, OFF)), "seconds") == {"a": 60, "b": 60}


def test_the_seconds_cut_from_durations_are_counted():
    assert repaired(events((0, OPEN, "a", "", 100), (30, OPEN, "b", "", 20)), "seconds cut") == 20


def test_a_use_goes_on_under_a_prompt_that_pauses_it():
    prompt = [(10, OPEN, "com.android.systemui"), (20, CLOSE, "com.android.systemui")]
    log = events((0, OPEN, "a"), (10, CLOSE, "a"), *prompt, (20, OPEN, "a"), (30, CLOSE, "a"))
    assert by_app(log, "opens", "seconds") == {"a": (1, 30)}


def test_time_with_the_screen_off_is_reported_apart():
    call = events((0, ON), (0, OPEN, "a"), (20, OFF), (420, ON), (425, CLOSE, "a"), (430, OFF))
    assert by_app(call, "opens", "seconds", "screen_off_seconds") == {"a": (1, 25, 400)}
    alarm = events((0, OFF), (9, OPEN, "a"), (9 + 6 * HOUR, ON), (14 + 6 * HOUR, CLOSE, "a"))
    assert by_day(alarm, "app_seconds", "screen_off_seconds") == [(5, 6 * HOUR)]


@pytest.mark.parametrize("waking", [[(100, UNLOCK), (100, OFF)], []])
def test_a_use_between_two_screen_offs_was_on_screen(waking):
    log = events((0, OFF), *waking, (100, OPEN, "a", "", 60), (160, OFF))
    assert by_day(log, "screen_seconds", "app_seconds", "screen_off_seconds") == [(60, 60, 0)]


def test_a_close_after_repeated_opens_ends_the_use():
    log = events((0, OPEN, "a"), (0.4, OPEN, "a"), (2, CLOSE, "a"), (2 * HOUR, OPEN, "b"))
    assert by_app(log, "seconds")["a"] == 2


def test_a_start_up_just_after_its_own_screen_on_is_one_session():
    log = events((0, ON), (0, "lock"), (0, "startup"), (30, UNLOCK), (90, OFF))
    assert by_day(log, "sessions", "screen_seconds") == [(1, 90)]


def test_a_missed_lock_ends_everything_at_the_last_event_that_is_no_notification():
    first = [(0, UNLOCK), (1, OPEN, "a"), (9, "key", "a"), (900, "notification", "b")]
    log = events(*first, (HOUR, UNLOCK), (HOUR + 60, "lock"))
    columns = ("sessions", "screen_seconds", "unlocked_seconds", "app_seconds")
    assert by_day(log, *columns) == [(2, 69, 69, 8)]
    assert repaired(log, "missed lock") == 1


@pytest.mark.parametrize("silence", [10 * HOUR, 3 * DAY])
def test_silence_with_the_screen_on_is_a_gap(silence):
    log = events((0, ON), (60, "click", "a"), (silence, OFF))
    seconds = [
        (screen, round(share * DAY)) for screen, share in by_day(log, "screen_seconds", "coverage")
    ]
    assert seconds[0] == (60, 60)
    assert seconds[1:] in ([], [(0, 0)])
    assert repaired(log, "gaps") == 1


def test_coverage_falls_for_twelve_missing_hours_but_not_for_a_night():
    hours = [*range(11), *range(20, 38), *range(50, 62)]
    log = events(*[(hour * HOUR, OPEN, "a", "", 5) for hour in hours], start=NOON)
    assert [round(share * 24) for (share,) in by_day(log, "coverage")] == [12, 24, 11, 1]


def test_a_clock_set_back_keeps_the_order_of_the_file():
    before = [(0, ON), (0, OPEN, "a"), (1800, CLOSE, "a"), (1800, OPEN, "b")]
    after = [(300, CLOSE, "b"), (300, OPEN, "c"), (420, CLOSE, "c"), (420, OFF)]
    log = events(*before, *after, (2 * HOUR, ON), (2 * HOUR + 5, OFF))
    assert by_app(log, "seconds") == {"a": 1800, "b": 0, "c": 120}
    assert repaired(log, "clock") == 1
    assert Timeline(log).now == log.time[-1]  # The step is made up for while the phone lies idle.


def test_key_presses_in_one_second_are_repeats_only_across_pieces():
    piece = [(0, OPEN, "a"), *[(1, "key", "a")] * 3, (5, CLOSE, "a")]
    assert len(clean(events(*piece))[0]) == len(clean(events(*piece, *piece))[0]) == 5
    assert len(clean(events(*[(1.25, "key", "a")] * 3))[0]) == 1


def test_devices_have_their_own_rows_and_a_day_counts_their_overlap_once():
    log = [
        {"time": NOON, "app": "editor", "duration": 3600, "device": "laptop"},
        {"time": NOON + timedelta(minutes=5), "app": "chat", "duration": 60, "device": "phone"},
    ]
    answer = LOCAL.usage(log)
    assert answer.table["device", "seconds"].rows() == [("laptop", 3600), ("phone", 60)]
    assert any("counted once: 60" in note for note in answer.notes)
    assert by_day(log, "app_seconds", "opens") == [(3600, 2)]


def test_days_of_twenty_hours_in_apps_are_refused_with_their_rows():
    night = [(day * DAY, OPEN, "Bildschirm dunkel", "", 22 * HOUR) for day in range(5)]
    with pytest.raises(
        dayloom.DayloomError, match=r"'Bildschirm dunkel'.*2024-05-07T12.*--exclude"
    ):
        LOCAL.usage(events(*night))
    with pytest.raises(dayloom.DayloomError) as logged:
        Timeline(events(*night))
    assert "Bildschirm" not in str(logged.value)
    assert LOCAL.usage(events(*night, exclude=["Bildschirm dunkel"])).table.is_empty()


def test_durations_in_another_unit_are_refused_though_the_screen_goes_off():
    hours = range(0, 5 * DAY, HOUR)
    uses = [((at, ON), (at, OPEN, "a", "", 60_000), (at + 60, OFF)) for at in hours]
    with pytest.raises(dayloom.DayloomError, match="check the unit"):
        LOCAL.usage(events(*(line for use in uses for line in use)))


@pytest.fixture(scope="module")
def week():
    return own_table(simulate(days=7, seed=5)[0]).drop("task", "duration", "category")


def saved(folder, *tables):
    for number, table in enumerate(tables):
        table.write_csv(folder / f"{number}.csv")
    return folder


@pytest.mark.parametrize("kept", [[OPEN], [OPEN, CLOSE]])
@pytest.mark.parametrize("poorer_first", [True, False])
def test_a_poorer_file_beside_a_fuller_one_changes_neither(week, kept, poorer_first, tmp_path):
    sessions = week["event"].eq(ON).arg_true()
    cut = sessions[len(sessions) // 2]
    poorer, fuller = (week[:cut], week[cut:]) if poorer_first else (week[cut:], week[:cut])
    poorer = poorer.filter(pl.col("event").is_in(kept))

    def totals(log):
        return LOCAL.usage(log).table.select(pl.col("opens", "seconds").sum().fill_null(0))

    apart = (totals(poorer) + totals(fuller)).row(0)
    [joined] = dayloom.read(saved(tmp_path, poorer, fuller))
    for log in (joined, decode(encode(joined)), own_table(clean(joined)[0])):
        assert totals(log).row(0) == pytest.approx(apart, rel=1e-4)


def test_a_stretch_of_opens_only_within_one_log_has_no_seconds(week):
    day = pl.col("time").str.slice(8, 2).cast(pl.Int8)
    log = week.filter((pl.col("event") == OPEN) | ~day.is_between(8, 9))
    whole = by_day(week, "app_seconds", "screen_seconds")
    found = by_day(log, "app_seconds", "screen_seconds")
    assert found[2:4] == [(None, None)] * 2
    assert (found[0], found[5:]) == (whole[0], whole[5:])
    [person] = dayloom.read(log)
    assert len(Timeline(person).shows(Signal.SCREEN).start) == 2


@pytest.mark.parametrize("seed", range(3))
def test_newest_first_and_overlapping_files_give_one_result(seed, tmp_path):
    faults = ["whole-seconds", "pop-ups", "screen-off-uses"]
    table = own_table(simulate(days=2, seed=seed, faults=faults)[0])
    first, last = sorted(np.random.default_rng(seed).integers(len(table), size=2).tolist())
    expected = LOCAL.usage(table, by="day").table
    pieces = saved(tmp_path, table[first:].reverse(), table[: last + 1])
    for log in (table.reverse(), pl.concat([table[: last + 1], table[first:]]), pieces):
        assert LOCAL.usage(log, by="day").table.equals(expected)


def assert_possible(days):
    assert not (days["app_seconds"] > days["screen_seconds"]).any()
    assert not (days["unlocked_seconds"] > days["screen_seconds"]).any()
    assert not (days["screen_seconds"] > days["coverage"] * days["length_seconds"] + 0.01).any()


@pytest.mark.parametrize("fault", FAULTS)
def test_each_simulated_fault_leaves_a_possible_timeline(fault):
    [plain], [faulty] = simulate(days=4, seed=1), simulate(days=4, seed=1, faults=[fault])
    assert not np.array_equal(plain.time, faulty.time)
    days = LOCAL.usage(faulty, by="day").table
    assert_possible(days)
    if fault not in ("logger-gap", "opens-only-start", "second-device"):
        seconds = days["app_seconds"].sum() + days["screen_off_seconds"].sum()
        assert seconds == pytest.approx(sum(by_app(plain, "seconds").values()), rel=0.01)


@pytest.mark.parametrize(
    "name",
    [
        "exports/app-usage-120-days.csv.gz",
        "exports/dumpsys-usagestats.txt.gz",
        "exports/niimpy-screen.csv.gz",
        "exports/usage-logger.csv",
        *(f"phones/{name}.csv.gz" for name in ("french", "iphone", "newest-first")),
        "phones/with-notifications.csv.gz",
    ],
)
def test_real_logs_keep_their_own_durations_and_every_invariant(public_data, name):
    [log] = dayloom.read(public_data / name)
    days = LOCAL.usage(log, by="day").table
    assert_possible(days)
    timed = log.take(log.duration >= 0)
    if len(timed):
        own = union([Periods(start=timed.time, end=timed.time + timed.duration)])
        seconds = days["app_seconds"].sum() + days["screen_off_seconds"].sum()
        assert seconds == pytest.approx((own.end - own.start).sum() / 1000, rel=0.01)
