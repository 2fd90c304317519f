import json
from dataclasses import replace
from datetime import date, timedelta

import polars as pl
import pytest

from dayloom import Local
from dayloom.errors import InputError, ModelError
from dayloom.events.data import Data
from dayloom.events.frames import own_table
from dayloom.learning.metrics import Evaluation
from dayloom.plugin import Fitting, Model
from dayloom.runtime import registry
from dayloom.training.runs import Run
from dayloom.v1 import stress_pb2 as v1
from dayloom_stress.demo import demo, simulate_stress
from dayloom_stress.model.files import read_model
from support import events, invoke, rows

local = Local()
DAY = 86_400
# Noon UTC on 6, 7 and 8 May 2024.
THREE_DAYS = events(*((day * DAY, "app_open", "Gmail") for day in range(3)), time_zone="UTC")


@pytest.fixture(scope="module")
def study():
    return simulate_stress(4, 44, seed=2)


def stressed(reports, log=THREE_DAYS, **options):
    return local.stress(log, reports=reports, **options).table["stressed"].to_list()


def test_the_command_on_the_demo(tmp_path):
    shown = demo(tmp_path)
    table = rows("stress", *shown.data, "--reports", shown.options["reports"])
    assert table.columns[:4] == ["user", "date", "probability", "baseline"]
    truth = table["stressed"].cast(int)
    running = (truth.cum_sum().shift(fill_value=0) + 1) / (pl.Series(range(table.height)) + 2)
    assert table["baseline"].to_list() == pytest.approx(running.to_list())
    assert table["basis"][0] == "base_rate" and table["basis"][-1] == "personal"


@pytest.mark.parametrize("learner", ["bayes", "xgboost"])
def test_no_day_depends_on_its_own_report_or_on_anything_later(study, learner):
    log, reports = study[0][0], study[1]
    whole = local.stress(log, reports=reports, learner=learner).table.drop("stressed")
    last = whole["date"][33]
    flipped = reports.with_columns(
        stress=pl.when(pl.col("date") >= last).then(6 - pl.col("stress")).otherwise("stress")
    )
    earlier = own_table(log).filter(pl.col("time") < f"{last + timedelta(1)}T05")
    cut = local.stress(earlier, reports=flipped, learner=learner).table.drop("stressed")
    assert cut.head(34).equals(whole.head(34))
    assert whole["basis"][33] == "personal"


def test_reports_as_people_save_them(tmp_path):
    path = tmp_path / "reports.csv"
    path.write_text(
        "My diary\n\nUser;Date;Stress\np1;6 May 2024;2,5\np1;6 May 2024;3,5\n;;\n"
        "p1;7 May 2024;\np1;7 May 2024;N/A\np1;8 May 2024;1\np1;20 May 2024;4\n"
    )
    answer = local.stress(THREE_DAYS, reports=path)
    assert answer.table["stressed"].to_list() == [True, None, False]
    blank, gaps, unmatched = answer.notes[:3]
    assert "2 reports have no stress value" in blank
    assert gaps == "gaps in the log, counted as neither use nor coverage: 2"
    assert "1 report(s) match no day" in unmatched


@pytest.mark.parametrize("blank", ["#N/A", "n/a", "NA"])
def test_a_spreadsheets_missing_value_is_a_blank_report(tmp_path, blank):
    path = tmp_path / "reports.csv"
    path.write_text(f"date,stress\n2024-05-06,4\n2024-05-07,{blank}\n2024-05-08,1\n")
    answer = local.stress(THREE_DAYS, reports=path)
    assert answer.table["stressed"].to_list() == [True, None, False]
    assert "1 reports have no stress value" in answer.notes[0]


def test_a_reports_time_falls_on_the_persons_own_day():
    log = events(*((day * DAY, "app_open", "Gmail") for day in range(3)))
    seoul = own_table(log).with_columns(
        pl.col("time").str.replace("12:00:00+00", "21:00:00+09", literal=True)
    )
    assert stressed([{"time": "2024-05-06T16:00Z", "stress": 5}], seoul) == [None, True, None]
    late = [{"time": "2024-05-07 01:30", "stress": 5}, {"time": date(2024, 5, 8), "stress": 1}]
    assert stressed(late, day_start_hour=4) == [True, None, False]


def test_the_scale_is_a_setting():
    reports = pl.DataFrame({"date": ["2024-05-06", "2024-05-07"], "stress": [40, 60]})
    assert stressed(reports.to_pandas(), scale_low=0, scale_high=100) == [False, True, None]
    assert stressed(reports, scale_high=100, threshold=30) == [True, True, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,stress\n2024-05-06,2\n2024-05-07,9\n", "row 3: stress 9 is outside the scale of 1"),
        ("date,stress\n2024-05-06,high\n", "row 2: stress must be a plain number"),
        ("date,stress\nsoon,2\n", "row 2"),
        ("date,mood\n2024-05-06,2\n", "has no column stress"),
        ("stress\n2\n", "has no column date or time"),
        ("user,date,stress\na,2024-05-06,2\nb,2024-05-06,2\n", "of nobody in the log"),
    ],
)
def test_bad_reports_name_their_cause(tmp_path, text, message):
    path = tmp_path / "reports.csv"
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        stressed(path)


def test_one_persons_bad_report_stops_no_one_else():
    log = pl.concat(own_table(THREE_DAYS).with_columns(user=pl.lit(name)) for name in "abc")
    reports = [{"user": u, "date": "2024-05-06", "stress": s} for u, s in (("a", 9), ("b", 4))]
    answer = local.stress(log, reports=reports)
    assert list(answer.failures) == ["a"]
    assert answer.table.filter(date=date(2024, 5, 7))["baseline"].to_list() == [2 / 3, 1 / 2]


def test_the_feature_table_and_its_dictionary_agree():
    log = [
        {"user": user, "time": "2024-05-06 12:00", "app": app, "duration": 30}
        for user, app in (("a", "Gmail"), ("b", "WhatsApp"))
    ]
    measures = [{"user": "a", "date": "2024-05-06", "Sleep": 7.1}]
    table, dictionary = (
        local.run("stress", log, table=table, measures=measures).table
        for table in ("features", "dictionary")
    )
    assert dictionary["column"].to_list() == table.columns
    assert not dictionary["description"].has_nulls()
    wanted = ("category:email/seconds_sum", "apps/keystrokes_sum", "own:Sleep")
    assert table.select(wanted).rows() == [(30, None, 7.1), (0, None, None)]
    assert dictionary.filter(column="unlock/seconds_mean")["paper"].item() == "UKT"


@pytest.fixture(scope="module")
def prepared(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    pl.concat(map(own_table, study[0])).write_parquet(folder / "log.parquet")
    study[1].write_csv(folder / "reports.csv")
    return Run.prepare(registry.plugin("stress"), Data(folder))


def test_evaluation_compares_the_feature_sets_and_the_base_rate(prepared):
    evaluation = prepared.cross_validate()
    for system in (
        "model",
        "routine features",
        "comparison features",
        "shared model, unseen people",
    ):
        assert evaluation.value("Brier ratio after 30 reported days", system) <= 0.65
    assert evaluation.value("Brier score", "base rate") > 0.15


def test_folds_nest_forward_in_time(prepared):
    trainer = prepared.trainer
    searched, held_out = next(trainer.folds(prepared.people))
    for training, tested in trainer.folds(searched):
        for name, person in tested.items():
            learned = training[name].before(training[name].stop).days
            assert learned[-1].date < person.date(person.start)
            seen = max(day.date for _, history in person.histories() for day in history.days)
            assert seen < held_out[name].date(held_out[name].start)
    outcomes = trainer.predict(prepared.fit(training, Fitting()), tested)
    assert outcomes.height == sum(person.stop - person.start for person in tested.values())
    assert trainer.score(outcomes).metrics[0].name == "Brier score"
    assert trainer.defaults.keys() - trainer.valid.keys() == {"outcome"}  # It is any name.


def test_a_searched_learner_reaches_the_stored_model(prepared):
    model = prepared.with_params({"learner": "xgboost", "trees": 5}).fit(prepared.people, Fitting())
    stored = json.loads(model.files["stress.json"])
    assert (stored["settings"]["learner"], stored["settings"]["trees"]) == ("xgboost", 5)
    scorer = stored["shared"]["scorer"]
    assert len(scorer["leaves"]) == 5 * 2 ** scorer["treeDepth"]


@pytest.mark.parametrize("wrong", [{"learner": "svm"}, {"trees": 0}, {"sharpness": 2}])
def test_a_setting_out_of_range_is_refused_when_set_and_when_stored(prepared, wrong):
    (name,) = wrong
    with pytest.raises(InputError, match=f"parameter {name} must be"):
        prepared.with_params(wrong)
    stored = json.dumps({"settings": wrong, "shared": None})
    model = Model("stress", files={"stress.json": stored.encode()})
    with pytest.raises(ModelError, match=f"damaged.*parameter {name} must be"):
        Local({"stress": model}).call(v1.FitRequest(), v1.FitResponse)


def test_a_proven_shared_model_stands_in_for_a_newcomer(prepared):
    model = prepared.final_model(Evaluation([]), rival=None)
    assert "drift-reference.parquet" in model.files
    (log,), reports = simulate_stress(1, 14, seed=9)
    table = Local({"stress": model}).stress(log, reports=reports).table.drop_nulls("stressed")[6:]
    assert set(table["basis"]) == {"shared"}
    shared, rate = (
        ((table[c] - table["stressed"]) ** 2).sum() for c in ("probability", "baseline")
    )
    assert shared < rate


def test_a_shared_model_that_did_not_beat_the_base_rate_is_not_used(prepared):
    unrelated = {
        name: replace(
            each, stressed={day: (at + number) % 3 == 0 for at, day in enumerate(each.stressed)}
        )
        for number, (name, each) in enumerate(prepared.people.items())
    }
    model = prepared.fit(unrelated, Fitting())
    assert json.loads(model.files["stress.json"])["shared"]
    assert read_model(model)[1] is None


def test_studentlife(public_data):
    folder = public_data / "studentlife"
    log, zone = folder / "app_usage", ("--time-zone", "America/New_York")
    done = invoke(
        "evaluate", "stress", log, "--reports", folder / "Stress", *zone, "--format", "json"
    )
    ratios = {
        m["system"]: m["value"] for m in json.loads(done.stdout) if m["name"] == "Brier ratio"
    }
    assert ratios["model"] <= 1.05
    assert "of 12 people were tested" in done.stderr


def test_studentlifes_levels_are_put_in_order(tmp_path):
    answers = [{"null": "1", "resp_time": 1714996800}]
    answers += [
        {"level": level, "resp_time": 1714996800 + n * DAY} for n, level in enumerate("145")
    ]
    (tmp_path / "Stress_u01.json").write_text(json.dumps(answers))
    assert stressed(tmp_path) == [True, False, False]


def test_a_log_that_was_exported_at_noon_does_not_look_like_a_quiet_day(study):
    log, reports = own_table(study[0][0]), study[1]
    for end, cut_short in (("2025-02-05T12", True), ("2025-02-06T00", False)):
        notes = local.stress(log.filter(pl.col("time") < end), reports=reports).notes
        assert any("up to the same hour" in note for note in notes) == cut_short


def test_own_measures_pass_over_remarks_and_refuse_an_ambiguous_number(tmp_path):
    path = tmp_path / "measures.csv"
    path.write_text("date;sleep;steps;remarks\n2024-05-06;7,5;12 000;fine\n")
    answer = local.run("stress", THREE_DAYS, table="features", features="routine", measures=path)
    assert answer.table.select("^own:.*$").row(0) == (7.5, 12_000)
    assert "remarks" in answer.notes[0]
    path.write_text("date;sleep;steps\n2024-05-06;7,5;12.000\n")
    with pytest.raises(InputError, match="row 2: steps must be a plain number"):
        local.run("stress", THREE_DAYS, table="features", measures=path)
