import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import dayloom
from dayloom.events.data import Data
from dayloom.events.wire import encode
from dayloom.models import store
from dayloom.monitoring import measures, windows
from dayloom.monitoring.drift import compare
from dayloom.monitoring.observation import SCREENS, measured
from dayloom.monitoring.reference import GROUP
from dayloom.monitoring.sampling import Sampler
from dayloom.runtime import registry
from dayloom.runtime.hosting import Call, Host
from dayloom.simulation.people import live, random_person, simulate
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse
from support import invoke, run, serving

PLUGIN = registry.plugin("segmentation")


def observed(people):
    return windows.of_log(PLUGIN, store.resolve(PLUGIN), Data(people))


@pytest.fixture(scope="module")
def population():
    return observed(simulate(people=160, days=3))


def two_groups(population, seed):
    chosen = np.random.default_rng(seed).permutation(160)
    return (
        population.filter(pl.col(GROUP).is_in(each.tolist())) for each in (chosen[:90], chosen[90:])
    )


def test_other_people_of_one_population_raise_no_alarm(population):
    alarms = [compare("p", *two_groups(population, seed), joint=False).status for seed in range(20)]
    assert alarms.count("drift") <= 1


def test_a_shift_in_a_fifth_of_the_features_is_caught_and_named(population):
    before, after = two_groups(population, 0)
    varying = [column for column in measured(before) if column.std()]
    shifted = {column.name: after[column.name] + column.std() / 2 for column in varying[::5]}
    drift = compare("p", before, after.with_columns(**shifted))
    assert drift.input_drift
    assert drift.features[0]["name"] in shifted
    assert drift.joint["domain_classifier_auc"] > 0.8
    assert "evaluate" in drift.advice[-1]


def test_a_renamed_screen_is_schema_drift(population):
    def renamed(events):
        return replace(
            events, screens=tuple(name.replace("Conversation", "Thread") for name in events.screens)
        )

    after = observed([renamed(live(random_person(number, seed=9), 2)) for number in range(30)])
    drift = compare("p", population, after, joint=False)
    assert drift.schema_drift
    assert drift.schema["screens"]["jaccard"] < 1
    assert {screen.split(":")[0] for screen in drift.schema["screens_new"]} == {"messaging"}


def test_empty_columns_and_thin_windows_are_reported(population):
    before, after = two_groups(population, 0)
    drift = compare("p", before, after.with_columns(pl.lit(None, pl.Float64).alias("input.apps")))
    assert drift.empty_columns == drift.schema["features_gone"] == ["input.apps"]
    assert compare("p", before, after.head(3)).status == "too little data"
    assert compare("p", before, pl.DataFrame()).status == "too little data"


def before_email_was_a_category(rows):
    return rows.with_columns(
        pl.col("input.other_share") + pl.col("input.email_share"),
        pl.col(SCREENS).list.eval(pl.element().str.replace("^email:", "other:")),
    ).drop("input.email_share")


@pytest.mark.parametrize("older", ["reference", "window", "half of the window"])
def test_a_category_that_stored_rows_predate_is_no_drift(population, older):
    before, after = two_groups(population, 0)
    if older == "reference":
        before = before_email_was_a_category(before)
    elif older == "window":
        after = before_email_was_a_category(after)
    else:
        halves = [before_email_was_a_category(after.head(100)), after.slice(100)]
        after = pl.concat(halves, how="diagonal_relaxed")
    drift = compare("p", before, after, joint=False)
    assert drift.status == "stable"
    assert drift.schema["features"]["jaccard"] == 1
    assert not drift.empty_columns

    # A share that is not a category's is still missed.
    drift = compare("p", before, after.drop("input.night_share"), joint=False)
    assert drift.schema["features_gone"] == ["input.night_share"]


def test_measures_by_hand():
    same = np.arange(100.0)
    assert measures.of_feature(same, same) == {"ks": 0, "psi": 0, "js": 0}
    assert measures.of_feature(same, same + 50)["ks"] == pytest.approx(0.5)
    assert measures.of_schema({"a", "b"}, {"b", "c"}) == {
        "jaccard": 1 / 3,
        "symmetric_difference": 2,
    }


def test_sampled_traffic_becomes_a_report_with_metrics_and_a_status(tmp_path, browser_page):
    samples, reports = tmp_path / "samples", tmp_path / "reports"
    (expired := samples / "segmentation/2020-01-01").mkdir(parents=True)
    env = {"DAYLOOM_DRIFT_ROWS_PER_HOUR": "30"}
    with serving("--plugin", "segmentation", "--drift-location", samples, env=env) as server:
        dayloom.Client(server.address).tasks(simulate(people=45, days=1))
    rows = pl.read_parquet(samples / "segmentation/*/*.parquet")
    assert 25 <= rows.height <= 31
    assert not expired.exists()

    # The bundled model's reference is of real phones in 2014, so simulated people differ from it.
    invoke("drift", "segmentation", "--location", samples, "--output", reports, status=3)
    summary = json.loads((reports / "segmentation.json").read_text())
    assert {"ks", "psi", "js"} <= summary["features"][0].keys()
    assert summary["unknown_app_share"]["current"] < summary["unknown_app_share"]["reference"]
    assert (
        'dayloom_drift_alarm{kind="input",plugin="segmentation"} 1.0'
        in (reports / "metrics.prom").read_text()
    )
    browser_page.goto((reports / "segmentation.html").as_uri())
    assert browser_page.locator("h1").first.inner_text() == "segmentation: drift"
    drifted = sum(each["drifted"] for each in summary["features"])
    verdict = browser_page.locator(".verdict").inner_text()
    assert f"{drifted} of {len(summary['features'])} features drifted" in verdict
    browser_page.get_by_text("Dayloom's test").first.wait_for()  # In Evidently's plots.

    earlier = (datetime.now(UTC) - timedelta(days=3)).strftime("%Y-%m-%d")
    thin = run(
        "drift", "segmentation", "--location", samples, "--output", reports, "--until", earlier
    )
    assert "too little data" in thin.stdout


def test_a_disk_that_cannot_be_written_fails_no_call(tmp_path, caplog):
    (tmp_path / "full").write_text("")
    local = dayloom.Local()
    [person] = simulate(days=1)
    sampler = Sampler(str(tmp_path / "full"), "segmentation", rows_per_hour=100, retention_days=1)
    host = Host(PLUGIN, store.resolve(PLUGIN), sampler.offer)
    [reply] = host.answer(
        [Call("Segment", SegmentRequest(events=encode(person)).SerializeToString())]
    )
    sampler.close()
    assert SegmentResponse.FromString(reply.outcome) == local.tasks(person).response
    assert "dropped 1 drift samples" in caplog.text
