"""RAPIDS' own fixtures, across both of New York's clock changes."""

import polars as pl
import pytest

import dayloom

ZONE = "America/New_York"


def expected(path):
    table = pl.read_csv(path, null_values="NA").filter(pl.col("local_segment_label") == "daily")
    return table.rename(lambda name: name.rpartition("_rapids_")[2])


def days(*paths):
    table = dayloom.Local().usage(paths, by="day", time_zone=ZONE).table
    return table.filter(pl.col("user") == "android")


def test_unlock_counts_and_durations_match(public_data):
    theirs = expected(public_data / "rapids/expected_phone_screen.csv")
    ours = days(public_data / "rapids/phone_screen_raw.csv")
    assert (
        ours["date"].cast(pl.String).to_list() == theirs["local_segment"].str.slice(6, 10).to_list()
    )
    assert ours["unlocks"].to_list() == theirs["countepisodeunlock"].to_list()
    # RAPIDS loses a millisecond for each minute of an episode.
    minutes = (ours["unlocked_seconds"] / 60).to_list()
    assert minutes == pytest.approx(theirs["sumdurationunlock"].to_list(), rel=2e-5)
    assert sorted(set(ours["length_seconds"] / 3600)) == [23, 24, 25]


def test_app_counts_match_but_for_what_is_not_a_use(public_data):
    theirs = expected(public_data / "rapids/expected_phone_applications_foreground.csv")
    path = public_data / "rapids/phone_applications_foreground_raw.csv"
    # RAPIDS' figure is the day's distinct packages, and these four are among them.
    not_uses = [
        "com.android.launcher3",
        "com.android.systemui",
        "com.google.android.inputmethod.latin",
        "com.google.android.packageinstaller",
    ]
    as_apps = dict.fromkeys(not_uses, "tools")
    table = dayloom.Local().usage(path, time_zone=ZONE, catalogue=as_apps).table
    apps = table.group_by("date", maintain_order=True).len()["len"]
    assert apps.to_list() == theirs["counteventall"].to_list()
    rows = pl.read_csv(path).filter(~pl.col("package_name").is_in(not_uses))
    assert days(path)["opens"].sum() == rows.height


def in_their_segments(path, log, **options):
    """Their expected rows, and ours for the same days, mornings and runs of days."""
    theirs = pl.read_csv(path, null_values="NA").rename(lambda name: name.rpartition("_rapids_")[2])
    windows = theirs.select(
        user=pl.lit("android"),
        start="local_segment_start_datetime",
        end=pl.col("local_segment_end_datetime").str.to_datetime() + pl.duration(seconds=1),
    )
    answer = dayloom.Local().measures(log, windows=windows, time_zone=ZONE, **options)
    return theirs, answer.with_datetimes().table


def minute_of_day(times):
    return (times - times.dt.truncate("1d")).dt.total_seconds() / 60


def test_every_screen_feature_matches_in_every_segment(public_data):
    folder = public_data / "rapids"
    theirs, ours = in_their_segments(
        folder / "expected_phone_screen.csv", folder / "phone_screen_raw.csv"
    )
    assert ours["unlocked_periods"].to_list() == theirs["countepisodeunlock"].to_list()
    for own, their in {
        "": "sum",
        "mean_": "avg",
        "min_": "min",
        "max_": "max",
        "sd_": "std",
    }.items():
        minutes = (ours[f"unlocked_{own}seconds"] / 60).to_list()
        assert minutes == pytest.approx(theirs[f"{their}durationunlock"].to_list(), rel=5e-5)
    first = minute_of_day(ours["first_unlocked"]).to_list()
    assert first == pytest.approx(theirs["firstuseafter00unlock"].to_list())


def test_app_features_match_on_the_rows_that_they_kept(public_data):
    folder = public_data / "rapids"
    path = folder / "expected_phone_applications_foreground.csv"
    log = pl.read_csv(folder / "phone_applications_foreground_raw.csv")
    as_apps = dict.fromkeys(log["package_name"], "tools")
    theirs, ours = in_their_segments(path, log, catalogue=as_apps)
    assert ours["distinct_apps"].to_list() == theirs["counteventall"].to_list()
    first = minute_of_day(ours["first_in_app"]).floor()
    assert first.to_list() == theirs["timeoffirstuseall"].to_list()

    # Their expected values hold only each package's first row in a segment.
    day = pl.from_epoch("timestamp", "ms").dt.convert_time_zone(ZONE).dt.date()
    kept = log.filter(pl.struct(day, "package_name").is_first_distinct())
    theirs, ours = (table.head(8) for table in in_their_segments(path, kept, catalogue=as_apps))
    assert ours["opens"].to_list() == theirs["counteventall"].to_list()
    entropy = pytest.approx(theirs["frequencyentropyall"].to_list(), abs=1e-6)
    assert ours["app_entropy"].to_list() == entropy
    last = minute_of_day(ours["last_in_app"]).floor()
    assert last.to_list() == theirs["timeoflastuseall"].to_list()


def test_the_long_export_holds_its_own_654_hours(public_data):
    table = dayloom.Local().usage(public_data / "exports/app-usage-120-days.csv.gz").table
    assert table["seconds"].sum() / 3600 == pytest.approx(654, rel=0.005)
    assert table.filter(pl.col("opens") > 0)["date"].n_unique() == 120
