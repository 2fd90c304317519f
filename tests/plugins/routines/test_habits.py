from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import dayloom
from dayloom.errors import InputError, LimitError
from dayloom.events.data import Data
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND, Events, Kind
from dayloom.runtime import registry
from dayloom.training.runs import Run
from dayloom_routines.habits.chance import Occurrences, tally
from dayloom_routines.habits.days import LocalUses, split_days
from dayloom_routines.habits.evaluation import FALSE_ALARMS, RECURS
from dayloom_routines.habits.statistics import surprise

LOCAL = dayloom.Local()
MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
FILLERS = [f"Filler {letter}" for letter in "ABCDEFGH"]


def phone(days, *habits, seed=0, hours=(7, 23)):
    """Forty random uses a day, and habits of (apps, hour, a test of the day's number)."""
    random = np.random.default_rng(seed)
    uses = []
    for day in range(days):
        uses += [(day + hour / 24, random.choice(FILLERS)) for hour in random.uniform(*hours, 40)]
        for apps, hour, happens in habits:
            if happens(day):
                start = day + (hour + random.uniform(-0.03, 0.03)) / 24
                uses += [(start + step / 8_640, app) for step, app in enumerate(apps.split(" > "))]
    times, names = zip(*sorted(uses), strict=True)
    apps = ("", *sorted(set(map(str, names))))
    return Events(
        time=(np.array(times) * DAY).astype(np.int64) + int(MONDAY.timestamp()) * SECOND,
        kind=np.full(len(uses), Kind.APP_OPEN, np.uint8),
        app=np.array([apps.index(name) for name in names], np.int32),
        screen=np.zeros(len(uses), np.int32),
        duration=np.full(len(uses), 5 * SECOND, np.int32),
        apps=apps,
    )


def always(day):
    return True


def on_weekdays(day):
    return day % 7 < 5


def sentences(log, **options):
    return LOCAL.habits(log, **options).table["sentence"].to_list()


def test_a_habit_has_its_days_window_share_and_chance():
    log = phone(30, ("Chess", 12.75, lambda day: on_weekdays(day) and day % 7 != day // 7))
    [habit] = LOCAL.habits(log).table.to_dicts()
    assert habit["sentence"] == "Chess on weekdays around 12:45, on 8 days in 10"
    assert (habit["pattern"], habit["anchor"], habit["weekdays"]) == ("Chess", "clock", "weekdays")
    assert habit["start"] < "12:45" < habit["end"]
    assert (habit["days"], habit["share"]) == (18, 18 / 22)
    assert 0.03 < habit["chance"] < 0.12  # It is one use in 41, and an hour holds about 3.5.
    assert habit["status"] == "established"


def test_waking_and_bedtime_move_with_the_day_and_use_titles():
    log = phone(
        28,
        *[("com.whatsapp", 3.6 + n, lambda day, n=n: day % 4 == n) for n in range(4)],
        *[("Kindle", 22.2 + n, lambda day, n=n: day % 4 == n) for n in range(4)],
        hours=(8, 21),
    )
    table = LOCAL.habits(log, day_start_hour=3).table
    assert table["pattern", "anchor", "share"].rows() == [
        ("com.whatsapp", "waking", 1),
        ("Kindle", "bedtime", 1),
    ]
    assert table["sentence"][0].startswith("WhatsApp first thing around")
    assert table["start"][1].startswith("22:")
    assert table["end"][1].startswith("01:")


def test_a_night_worker_wakes_in_the_afternoon():
    log = phone(21, ("Alarm", 16, always), hours=(16.5, 32))
    [habit] = LOCAL.habits(log).response.habits
    assert habit.sentence == "Alarm first thing around 16:00, on 10 days in 10"


def test_a_habit_keeps_its_local_time_when_the_clocks_change():
    summer = 90  # The first day of British Summer Time.
    log = phone(
        110,
        ("Chess", 12.75, lambda day: day < summer),
        ("Chess", 11.75, lambda day: day >= summer),
    )
    assert sentences(log, time_zone="Europe/London") == ["Chess around 12:45, on 10 days in 10"]


def test_a_habit_of_two_weekdays():
    log = phone(42, ("Gym", 18.25, lambda day: day % 7 in (1, 3)))
    assert sentences(log) == ["Gym on Tuesdays and Thursdays around 18:15, on 10 days in 10"]


def test_a_habit_after_midnight_belongs_to_the_night_before():
    log = phone(42, ("Taxi", 24.75, lambda day: day % 7 in (4, 5)), hours=(9, 26))
    assert sentences(log) == ["Taxi on Friday and Saturday nights around 00:45, on 10 days in 10"]


def test_a_run_stands_for_its_apps_and_an_app_for_its_occasional_runs():
    log = phone(
        28,
        ("Bus > Podcasts > Map", 9.25, always),
        ("Pay", 13.25, lambda day: day % 2),
        ("Pay > Bank", 13.25, lambda day: day % 2 == 0),
    )
    patterns = LOCAL.habits(log, min_share=0.6).table["pattern"].to_list()
    assert patterns == ["Bus > Podcasts > Map", "Pay"]


def test_an_app_can_have_two_habits():
    log = phone(28, ("Pills", 9.25, always), ("Pills", 20.25, always))
    assert [text.split(",")[0] for text in sentences(log)] == [
        "Pills around 09:15",
        "Pills around 20:15",
    ]


def test_new_and_lapsed_habits():
    log = phone(
        150,
        ("Chess", 9.25, lambda day: day < 130),
        ("Spanish", 14.25, lambda day: day >= 139),
        ("Brief", 17.25, lambda day: 100 <= day < 125),
        ("Forgotten", 20.25, lambda day: day < 62),
    )
    assert LOCAL.habits(log).table["status", "sentence"].rows() == [
        ("new", "Spanish around 14:15, on 10 days in 10, since 19 May"),
        ("lapsed", "Chess around 09:15, on 10 days in 10, until 9 May"),
        ("lapsed", "Brief around 17:15, on 10 days in 10, until 4 May"),
    ]


def test_days_without_data_are_not_misses():
    log = phone(40, ("Chess", 12.75, always))
    day = (log.time - log.time[0] // DAY * DAY) // DAY
    [habit] = LOCAL.habits(log.take((day < 15) | (day >= 30))).response.habits
    assert (habit.days, habit.possible_days) == (25, 25)


@pytest.mark.parametrize(
    ("day", "hour", "hours_to_wait"),
    [
        (28, 8, 4),
        (28, 11.5, 0.5),
        (28, 12.4, 0),
        (28, 12.9, 23.1),  # It has just been done.
        (32, 15, 69),  # From Friday to Monday.
    ],
)
def test_what_is_due(day, hour, hours_to_wait):
    log = phone(
        35,
        ("Chess", 12.25, lambda d: on_weekdays(d) and d % 2),
        ("Chess", 12.75, lambda d: on_weekdays(d) and d % 2 == 0),
    )
    as_of = MONDAY + timedelta(days=day, hours=hour)
    [habit] = LOCAL.habits(log, as_of=as_of).response.habits
    assert (habit.start_minute, habit.end_minute) == (12 * 60, 13 * 60)
    assert habit.due_in_minutes == round(hours_to_wait * 60)
    assert habit.due_soon == (hours_to_wait <= 1)


def test_a_waking_habit_is_due_only_until_the_day_is_under_way():
    log = phone(
        22,
        *[("Alarm", 5 + n / 2, lambda day, n=n: day % 5 == n) for n in range(5)],
        hours=(7.5, 23),
    )

    def is_due(hour):
        as_of = MONDAY + timedelta(days=21, hours=hour)
        return LOCAL.habits(log, as_of=as_of, day_start_hour=3).table["due_soon"].item()

    assert is_due(5.2)
    assert not is_due(6)  # It rang at 05:30.


def test_random_use_has_no_habits_and_the_answer_says_why():
    answers = [LOCAL.habits(phone(28, seed=seed)) for seed in range(20)]
    assert sum(answer.table.height > 0 for answer in answers) <= 1
    assert "--min-share" in answers[0].notes[-1]
    assert "too few days" in LOCAL.habits(phone(3)).notes[-1]


def test_a_log_with_no_app_has_no_habits():
    log = phone(10)
    screen_only = replace(log, kind=np.full(len(log), Kind.UNLOCK, np.uint8))
    assert "0 day(s)" in LOCAL.habits(screen_only).notes[-1]


def test_bad_options_are_named():
    with pytest.raises(InputError, match="min_share"):
        LOCAL.habits(phone(1), min_share=0)
    with pytest.raises(LimitError, match="due_within_minutes"):
        LOCAL.habits(phone(1), due_within_minutes=100_000)


@given(st.dictionaries(st.integers(0, 47), st.sampled_from([1, 2]), min_size=1, max_size=12))
def test_chance_is_the_share_of_rotations_that_hit(app_by_half_hour):
    start = np.array(sorted(app_by_half_hour)) * 30 * MINUTE + 4 * HOUR
    app = np.array([app for _, app in sorted(app_by_half_hour.items())], np.int32)
    uses = LocalUses(app=app, start=start, end=start, first=0, now=2 * DAY)
    visits, days = split_days(uses, 4 * HOUR)

    def counted(apps):
        at = np.flatnonzero(apps == app[0]).astype(np.int32)
        return tally(visits, days, Occurrences(visit=at, length=1))

    hits = [counted(np.roll(app, turn)).hit[0] for turn in range(len(app))]
    assert counted(app).chance[0] == pytest.approx(np.mean(hits, axis=0), abs=1e-5)


@given(trials=st.integers(2, 400), share=st.floats(0, 1), chance=st.floats(0.01, 0.45))
def test_surprise_never_overstates_the_binomial_tail(trials, share, chance):
    hits = round(share * trials)
    exact = -binom.logsf(hits - 1, trials, chance)
    assert surprise(hits, trials, chance * trials) <= exact + 1e-6


def evaluation_of(data, **params):
    return Run.prepare(registry.plugin("routines"), Data(data), params).cross_validate()


def test_evaluation_scores_the_later_weeks_alone():
    log = phone(56, ("Chess", 9.25, always), ("Spanish", 14.25, lambda day: day < 28))
    evaluation = evaluation_of(log, shuffles=10)
    assert evaluation.value(RECURS) == 0.5
    assert evaluation.value(FALSE_ALARMS) == 0
    assert all(metric.low < metric.high for metric in evaluation.metrics)
    [missed] = evaluation.tables["Habits that did not recur"]
    assert (missed["pattern"], missed["later_share"]) == ("Spanish", 0)


def test_evaluating_a_short_log_is_refused():
    with pytest.raises(InputError, match="21 days"):
        evaluation_of(phone(10))


def test_the_long_export_wakes_to_its_alarm(public_data):
    table = LOCAL.habits(public_data / "exports/app-usage-120-days.csv.gz").table
    assert ("Clock", "waking") in table["pattern", "anchor"].rows()
    assert table.height <= 12


def test_days_can_be_told_to_start_at_midnight():
    log = phone(28, *[("Kindle", 0.2 + n / 2, lambda day, n=n: day % 4 == n) for n in range(4)])

    def start_and_anchor(data, **options):
        answer = LOCAL.habits(data, **options)
        return answer.response.day_start_hour, answer.table["anchor"][0]

    assert start_and_anchor(log) == (4, "clock")
    assert start_and_anchor(log, day_start_hour=0) == (0, "waking")
    assert start_and_anchor(dayloom.read(log, day_start_hour=0)) == (0, "waking")
