"""What is usual for a person."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import dayloom
from dayloom.errors import InputError

LOCAL = dayloom.Local()
MONDAY = datetime(2024, 1, 1)


def phone(minutes_by_day, **options):
    """Each day's minutes, in three equal sessions at 08:00, 14:00 and 21:00."""
    records = []
    for day, minutes in enumerate(minutes_by_day):
        for hour in (8, 14, 21):
            start = MONDAY + timedelta(days=day, hours=hour)
            end = start + timedelta(seconds=round(minutes * 20))
            records += [
                {"time": start, "event": "screen_on", "app": ""},
                {"time": end, "event": "screen_off", "app": ""},
            ]
    return dayloom.read(records, **options)


def noisy(days, mean=120, seed=0):
    return np.random.default_rng(seed).normal(mean, 10, days)


def screen_time(log, **options):
    return LOCAL.usual(log, **options).table.filter(pl.col("measure") == "screen_seconds")


def today(log, **options):
    return screen_time(log, **options).row(0, named=True)


def test_it_answers_from_one_week_and_says_why_not_from_less():
    row = today(phone(noisy(7)), as_of="2024-01-07 23:59")
    assert row["low"] < 120 * 60 < row["high"]
    answer = LOCAL.usual(phone(noisy(4)))
    assert answer.table["low"].null_count() == answer.table.height > 0
    assert any("a week or more" in note for note in answer.notes)


def test_a_date_range_keeps_earlier_days_as_history():
    log = phone(noisy(20))
    days = {"first_day": "2024-01-10", "last_day": "2024-01-11"}
    assert screen_time(log, replay=True, **days)["history_days"].to_list() == [8, 9]
    assert today(log, last_day="2024-01-11")["date"] == date(2024, 1, 11)


def test_a_range_by_hand():
    # The roots are 60, 60, 90, 90 and 75: a mean of 75 and a standard deviation of 15. Student's
    # t for four days in five is 1.533, so the range is 75 ± 1.533 * 15 * √1.2.
    # The weights on recent days move it a little.
    log = phone([60, 60, 135, 93.75, 135, 60, 60])
    row = today(log, as_of="2024-01-07 23:59", weekend="mon")
    assert (row["low"], row["high"]) == pytest.approx((49.8**2, 100.2**2), rel=0.04)


@pytest.mark.parametrize(("minutes", "standing"), [(30, "below"), (120, "usual"), (240, "above")])
def test_today_is_compared_up_to_this_time_of_day(minutes, standing):
    row = today(phone([*noisy(23), minutes]), as_of="2024-01-24 12:00")
    assert (row["value"], row["standing"]) == (minutes * 20, standing)
    assert row["typical"] == pytest.approx(40 * 60, rel=0.05)


def test_a_weekend_is_compared_with_weekends():
    minutes = noisy(56) + np.tile([0, 0, 0, 0, 0, 120, 120], 8)
    replay = screen_time(phone(minutes), replay=True)[-8:-1]
    weekend, weekday = (replay.filter(kind_of_day=kind) for kind in ("weekend", "weekday"))
    assert weekend["low"].min() > weekday["high"].max()
    assert today(phone(minutes), weekend="Fri, saturday")["kind_of_day"] == "weekday"
    with pytest.raises(InputError, match="--weekend"):
        today(phone(minutes), weekend="s")


def test_a_replay_uses_only_earlier_days():
    minutes = noisy(30)
    other_future = [*minutes[:20], *noisy(10, mean=300)]
    ranges = [
        screen_time(phone(days), replay=True).filter(pl.col("date") <= date(2024, 1, 21))
        for days in (minutes, other_future)
    ]
    assert ranges[0].select("low", "high").equals(ranges[1].select("low", "high"))
    live = today(phone(minutes), as_of="2024-01-21 23:59:59")
    assert (live["low"], live["high"]) == ranges[0].select("low", "high").row(-1)


@pytest.mark.parametrize("draw", ["normal", "lognormal", "uniform", "exponential"])
def test_the_range_holds_four_days_in_five_whatever_their_distribution(draw):
    values = getattr(np.random.default_rng(1), draw)(size=200)
    minutes = 30 + 300 * (values - values.min()) / np.ptp(values)
    assert 0.75 <= (screen_time(phone(minutes), replay=True)["standing"] == "usual").mean() <= 0.85


def test_a_change_is_dated_and_noise_is_steady():
    row = today(phone([*noisy(42), *noisy(15, mean=180, seed=1)]))
    assert (row["trend"], row["since"]) == ("up", date(2024, 2, 12))
    assert (row["earlier"], row["recent"]) == pytest.approx((120 * 60, 180 * 60), rel=0.05)
    assert today(phone(noisy(57)))["trend"] == "steady"


@pytest.mark.parametrize(
    "name",
    [
        "exports/app-usage-120-days",
        "phones/french",
        "phones/iphone",
        "phones/newest-first",
        "phones/with-notifications",
    ],
)
def test_the_range_holds_72_to_88_percent_of_a_real_phones_days(public_data, name):
    table = LOCAL.usual(public_data / f"{name}.csv.gz", replay=True).table
    assert 0.72 <= table["value"].is_between(table["low"], table["high"]).mean() <= 0.88
