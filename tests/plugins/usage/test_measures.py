"""Every measure, worked by hand on two days of one phone."""

import math
import statistics
from dataclasses import replace
from datetime import UTC, date, datetime

import polars as pl
import pytest

import dayloom
from dayloom_usage.measures.definitions import FROM_ROUTINES, FROM_TASKS, MEASURES
from support import ROOT, events

CHAT, MAIL, CLOCK = "com.whatsapp", "com.google.android.gm", "com.google.android.deskclock"
MONDAY = datetime(2024, 5, 6, tzinfo=UTC)
LOCAL = dayloom.Local()


def at(clock, day=1):
    """Seconds from the start of Monday. Day 1 is Tuesday, which is the one measured."""
    hours, minutes, seconds = (*map(int, clock.split(":")), 0)[:3]
    return day * 86_400 + hours * 3_600 + minutes * 60 + seconds


def session(start, *uses):
    """An unlocked session that its uses, each an app and its seconds, fill."""
    lines = [(start, "screen_on"), (start, "unlock")]
    for app, seconds in uses:
        lines += [(start, "app_open", app), (start + seconds, "app_close", app)]
        start += seconds
    return [*lines, (start, "screen_off")]


def glance(start, seconds):
    return [(start, "screen_on"), (start + seconds, "screen_off")]


def log_of(*lines, **options):
    return events(*sorted(lines, key=lambda line: line[0]), start=MONDAY, **options)


LOG = log_of(
    *session(at("07:00", 0), (CHAT, 300)),
    (at("07:01", 0), "key", CHAT),
    (at("14:00", 0), "notification", CHAT),
    *session(at("15:00", 0), (CHAT, 60)),
    *session(at("23:50", 0), (CHAT, 900)),  # 300 s of it are Tuesday's.
    *session(at("01:00"), (MAIL, 120)),
    *glance(at("03:00"), 10),
    (at("06:50"), "notification", CHAT),
    (at("06:55"), "notification", MAIL),
    *session(at("07:00"), (CHAT, 100), (MAIL, 200), (CHAT, 300)),
    *[(at("07:00:10") + second, "key", CHAT) for second in (0, 1, 2, 4)],
    (at("07:00:13"), "backspace", CHAT),
    *[(at("07:02") + second, "key", MAIL) for second in (0, 2, 4)],
    (at("12:00"), "notification", CHAT),
    *session(at("12:10"), (CHAT, 12)),
    *glance(at("18:00"), 20),
    *session(at("22:00"), (MAIL, 60)),
    *session(at("06:00", 2), (CHAT, 60)),
)


def spread(name, seconds):
    return {
        f"{name}_mean_seconds": statistics.mean(seconds),
        f"{name}_median_seconds": statistics.median(seconds),
        f"{name}_min_seconds": min(seconds),
        f"{name}_max_seconds": max(seconds),
        f"{name}_sd_seconds": statistics.stdev(seconds),
    }


SESSIONS = [300, 120, 10, 600, 12, 20, 60]
TUESDAY = {
    "valid": True,
    "logged_hours": 24,
    "coverage": 1,
    "longest_gap_hours": (at("18:00") - at("12:10:12")) / 3_600,
    "screen_seconds": 1_122,
    "app_seconds": 1_092,
    "screen_off_seconds": 0,
    "sessions": 6,
    "glances": 2,
    "unlocks": 4,
    "opens": 6,
    "first_use": "2024-05-07T00:00:00+00:00",
    "last_use": "2024-05-07T22:01:00+00:00",
    "night_seconds": 420,
    "night_sessions": 2,
    "rest_seconds": at("07:00") - at("01:02"),  # The glance does not break it.
    "rest_start": "2024-05-07T01:02:00+00:00",
    "rest_end": "2024-05-07T07:00:00+00:00",
    # From 07:00, where Monday's log starts. The days share 300 s, in that very hour.
    "regularity": 2 * 300 / ((300 + 60 + 600) + (600 + 12 + 60)),
    **spread("session", SESSIONS),
    "short_sessions": 2,
    "long_sessions": 1,
    **spread("session_gap", [3_300, 7_080, 14_390, 18_000, 20_988, 14_380]),
    "fragmentation": 1 - sum(seconds**2 for seconds in SESSIONS) / 1_122**2,
    "unlocked_seconds": 1_092,
    "unlocked_periods": 5,
    **spread("unlocked", [300, 120, 600, 12, 60]),
    "first_unlocked": "2024-05-07T00:00:00+00:00",
    "unlock_delay_seconds": 0,
    **spread("use", [300, 120, 100, 200, 300, 12, 60]),
    "distinct_apps": 2,
    "app_entropy": math.log(2),  # Three opens each.
    "switches": 2,
    "first_in_app": "2024-05-07T00:00:00+00:00",
    "last_in_app": "2024-05-07T22:01:00+00:00",
    "notifications": 3,
    "responses": 3,
    **spread("response", [600, 400, 600]),
    "characters": 7,
    "backspaces": 1,
    "typing_uses": 2,
    "typing_seconds": 8,
    "characters_per_second": (4 / 4 + 3 / 4) / 2,
    "keystrokes_per_character": (5 / 4 + 3 / 3) / 2,
}


def on_tuesday(log, **options):
    table = LOCAL.measures(log, **options).table
    return table.row(by_predicate=pl.col("date") == date(2024, 5, 7), named=True)


@pytest.fixture(scope="module")
def tuesday():
    return on_tuesday(LOG)


@pytest.mark.parametrize("name", TUESDAY)
def test_each_measure_by_hand(tuesday, name):
    assert tuesday[name] == pytest.approx(TUESDAY[name], abs=1e-4)


def test_no_measure_goes_untested():
    assert MEASURES.keys() == {*TUESDAY, *FROM_TASKS, *FROM_ROUTINES}


def test_apps_and_categories_by_hand():
    row = on_tuesday(LOG, only="opens", apps=f"WhatsApp, {MAIL}", categories="Email,games")
    assert {name: value for name, value in row.items() if ":" in name} == {
        "category:email/seconds": 380,
        "category:email/opens": 3,
        "category:games/seconds": 0,
        "category:games/opens": 0,
        "app:WhatsApp/seconds": 712,
        "app:WhatsApp/opens": 3,
        f"app:{MAIL}/seconds": 380,
        f"app:{MAIL}/opens": 3,
    }


def test_time_with_the_screen_off_by_hand():
    dialer = "com.google.android.dialer"
    call = [(0, "screen_on"), (0, "app_open", dialer), (20, "screen_off")]
    call += [(420, "screen_on"), (425, "app_close", dialer), (430, "screen_off")]
    row = on_tuesday(log_of(*[(at("09:00") + second, *rest) for second, *rest in call]))
    assert (row["app_seconds"], row["screen_off_seconds"], row["opens"]) == (25, 400, 1)


def test_unlock_delays_by_hand():
    lines = [(0, "screen_on"), (2, "unlock"), (9, "screen_off")]
    lines += [(100, "screen_on"), (105, "unlock"), (109, "screen_off")]
    row = on_tuesday(log_of(*[(at("09:00") + second, event) for second, event in lines]))
    assert row["unlock_delay_seconds"] == 3.5


def test_routine_counts_by_hand():
    mornings = [session(at("07:00", day), (CHAT, 60), (MAIL, 60)) for day in range(4)]
    evenings = [session(at("17:00", day), (CLOCK, 60), (CHAT, 60)) for day in range(4)]
    once_more = session(at("21:00"), (CHAT, 60), (MAIL, 60))
    log = log_of(*[line for lines in (*mornings, *evenings, once_more) for line in lines])
    row = on_tuesday(log, routines=True)
    assert (row["routine_occurrences"], row["distinct_routines"]) == (3, 2)
    # Too few days show no routines, which is not the same as following none.
    assert on_tuesday(LOG.take(slice(30)), routines=True)["routine_occurrences"] is None


def test_the_share_in_multi_app_tasks_is_that_of_the_tasks_command():
    log = log_of(
        *session(at("07:00"), (CHAT, 5), (MAIL, 5), (CHAT, 5), (MAIL, 5), (CHAT, 5)),
        *session(at("15:00"), (CLOCK, 75)),
    )
    tasks = LOCAL.tasks(log, by="task").table
    assert [sorted(apps) for apps in tasks["apps"]] == [[MAIL, CHAT], [CLOCK]]
    assert on_tuesday(log, tasks=True)["multi_app_share"] == 25 / 100


def known(row):
    return {name for name, value in row.items() if value is not None and name in MEASURES}


QUALITY = {"valid", "logged_hours", "coverage", "longest_gap_hours"}


def test_a_log_of_opens_only_has_no_lengths():
    log = log_of(*[(at(f"{hour}:00"), "app_open", CHAT) for hour in (8, 9, 10)])
    assert known(on_tuesday(log)) == QUALITY | {
        *("sessions", "opens", "first_use", "last_use", "night_sessions"),
        *("distinct_apps", "app_entropy", "switches", "first_in_app", "last_in_app"),
    }


def test_a_log_of_locks_has_no_apps_or_glances():
    log = log_of((at("08:00"), "unlock"), (at("08:02"), "lock"))
    assert LOCAL.usage(log, by="day").table.select("opens", "app_seconds").row(0) == (None, None)
    row = on_tuesday(log)
    assert (row["screen_seconds"], row["unlocks"]) == (120, 1)
    assert not known(row) & {"app_seconds", "opens", "glances", "notifications", "characters"}


def test_app_measures_are_missing_on_days_when_only_the_screen_was_logged():
    lines = []
    for day in range(4):
        for hour in range(0, 24, 2):
            own = session(at(f"{hour}:00", day), (CHAT, 60))
            lines += [line for line in own if day in (0, 3) or not line[1].startswith("app")]
    table = LOCAL.measures(log_of(*lines)).table
    assert table["opens"].to_list() == [12, None, None, 12]
    assert table["screen_seconds"].to_list() == [720] * 4


def test_glances_are_missing_while_the_screen_is_reported_only_once_unlocked():
    lines = [line for hour in range(72) for line in session(hour * 3_600, (CHAT, 60))]
    log = log_of(*lines, *glance(at("23:30", 2), 5))
    assert LOCAL.measures(log).table["glances"].to_list() == [None, None, 1]


def test_a_day_when_the_logger_was_off_is_missing_and_breaks_no_rest():
    lines = [session(at(clock, day), (CHAT, 60)) for day in (0, 3) for clock in ("9:00", "17:00")]
    log = log_of(*[line for own in lines for line in own])
    row = on_tuesday(log)
    assert known(row) == QUALITY
    assert (row["valid"], row["logged_hours"], row["longest_gap_hours"]) == (False, 0, 24)
    assert LOCAL.measures(log).table["rest_seconds"].null_count() == 4


def test_a_night_that_is_not_over_has_no_rest_yet():
    assert on_tuesday(LOG.upload(int(MONDAY.timestamp() + at("04:00")) * 1000))["rest_end"] is None


def test_a_light_users_long_nights_are_rests_but_a_silent_daytime_is_not():
    def tuesday_with(*clocks):
        lines = [session(at(clock, day), (CHAT, 60)) for day in range(3) for clock in clocks]
        return on_tuesday(log_of(*[line for own in lines for line in own]))

    light = tuesday_with("9:00", "18:59")
    assert (light["valid"], light["rest_seconds"]) == (True, 14 * 3_600)
    assert not tuesday_with("7:00", "22:00")["valid"]


def test_the_rule_for_valid_can_be_changed():
    assert LOCAL.measures(LOG).table["valid"].to_list() == [False, True, False]
    assert LOCAL.measures(LOG, min_coverage=0.7).table["valid"].to_list() == [True, True, False]
    assert not on_tuesday(LOG, max_gap_hours=5)["valid"]


def test_parts_hours_and_weeks_add_up_to_the_days():
    parts = LOCAL.measures(LOG, by="part").table.filter(pl.col("date") == date(2024, 5, 7))
    assert parts.select("part", "screen_seconds").rows() == [
        ("night", 430),
        ("morning", 600),
        ("afternoon", 12),
        ("evening", 80),
    ]
    additive = pl.col("screen_seconds", "app_seconds", "sessions", "opens", "unlocks").sum()
    days = LOCAL.usage(LOG, by="day").table.select(additive).row(0)
    for by in ("hour", "part", "day", "week"):
        assert LOCAL.measures(LOG, by=by).table.select(additive).row(0) == days
    for by in ("hour", "week"):
        assert LOCAL.usage(LOG, by=by).table.select(additive).row(0) == days


def test_usage_by_category():
    table = LOCAL.usage(LOG, by="category").table.filter(pl.col("date") == date(2024, 5, 7))
    assert table.select("category", "opens", "seconds", "apps").rows() == [
        ("messaging", 3, 712, 1),
        ("email", 3, 380, 1),
    ]


@pytest.mark.parametrize(("day", "hours"), [("2024-03-31", 23), ("2024-10-27", 25)])
def test_a_day_of_a_clock_change_has_its_own_length(day, hours):
    start = datetime.fromisoformat(day).replace(tzinfo=UTC)
    lines = [line for hour in range(-9, 33) for line in session(hour * 3_600, (CHAT, 60))]
    log = replace(events(*lines, start=start), time_zone="Europe/London", utc_offsets=())
    row = LOCAL.measures(log).table.row(1, named=True)
    assert (row["logged_hours"], row["sessions"], row["night_sessions"]) == (
        hours,
        hours,
        hours - 18,
    )


def test_sessions_by_hand():
    table = LOCAL.sessions(LOG).table.drop("user")
    assert table.height == 10
    assert table[4:6].rows() == [
        ("2024-05-07T03:00:00+00:00", 10, False, True, 0, []),
        ("2024-05-07T07:00:00+00:00", 600, True, False, 3, [CHAT, MAIL]),
    ]
    opens_only = log_of((0, "app_open", CHAT), (60, "app_open", MAIL))
    assert LOCAL.sessions(opens_only).table.row(0)[2:] == (None, None, None, 2, [CHAT, MAIL])
    locks_only = log_of((0, "unlock"), (60, "lock"))
    assert LOCAL.sessions(locks_only).table.row(0)[2:] == (60, True, None, None, None)


def test_the_docs_list_every_measure_as_it_is_defined():
    page = (ROOT / "docs/measures.md").read_text()
    rows = [
        f"| `{each.name}` | {each.unit} | {each.meaning} | {each.needs.value} |"
        for each in MEASURES.values()
    ]
    assert "\n".join(rows) in page, "docs/measures.md needs these rows:\n" + "\n".join(rows)


@pytest.mark.parametrize(("hour", "hours_west"), [(2, 5), (3.5, 11), (12, 23), (20, -4)])
@pytest.mark.parametrize("day_start_hour", [0, 1])
def test_a_flight_leaves_usage_measures_and_usual_in_agreement(hour, hours_west, day_start_hour):
    lines = [line for at in range(600, 16 * 86_400, 1_700) for line in session(at, (CHAT, 400))]
    landing = int(MONDAY.timestamp() + (13 * 24 + hour) * 3_600) * 1_000
    log = replace(
        log_of(*lines, day_start_hour=day_start_hour),
        utc_offsets=((0, 10 * 3_600_000), (landing - 36_000_000, (10 - hours_west) * 3_600_000)),
    )
    totals = ["screen_seconds", "app_seconds", "opens", "sessions", "unlocks", "unlocked_seconds"]
    usage = LOCAL.usage(log, by="day").table
    measured = LOCAL.measures(log, apps=CHAT).table
    assert measured["date", *totals].rows() == usage["date", *totals].rows()
    assert measured["coverage"].to_list() == pytest.approx(usage["coverage"].to_list(), abs=1e-3)
    assert measured[f"app:{CHAT}/seconds"].to_list() == usage["app_seconds"].to_list()

    usual = LOCAL.usual(log, replay=True).table.filter(measure="opens")
    assert usual["date", "value"].rows()[-5:] == usage["date", "opens"].rows()[-5:]
    hours = LOCAL.usage(log, by="hour").table
    assert hours["opens"].sum() == usage["opens"].sum()
    assert hours["opens"].max() <= 6  # No hour holds those that were lived again after it.


def test_the_note_on_validity_counts_only_the_days_that_were_asked_for():
    def note(**days):
        return [each for each in LOCAL.measures(LOG, **days).notes if "valid" in each]

    assert note() == ["2 of 3 rows have too little data to be valid"]
    assert note(last_day="2024-05-07") == ["1 of 2 rows have too little data to be valid"]
    assert note(first_day="2024-05-07", last_day="2024-05-07") == []
