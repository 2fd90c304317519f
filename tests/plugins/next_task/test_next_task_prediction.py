"""Predicting, replaying and training, through the client, the command and a server."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dayloom
from dayloom.errors import InputError, LimitError, ModelError
from dayloom.events.data import Data
from dayloom.events.frames import own_table
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.plugin import Fitting
from dayloom.runtime import registry
from dayloom.simulation.people import simulate
from dayloom.training.runs import Run
from dayloom.v1 import next_task_pb2 as pb
from dayloom_next_task.forecaster import Forecaster
from support import events, invoke, rows, serving

UNTRAINED = dayloom.Local({"next-task": "rules"})
CYCLE = ["plan", "shop", "pay", "track", "review", "rest"]


def ask(client, **fields):
    return client.call(pb.PredictNextTaskRequest(**fields), pb.PredictNextTaskResponse)


def typed_table(**people):
    return pl.DataFrame(
        [(user, at, name) for user, names in people.items() for at, name in enumerate(names)],
        ["user", "position", "task_type"],
        orient="row",
    )


def prepare(data, **params):
    return Run.prepare(registry.plugin("next-task"), Data(data), params)


@pytest.fixture(scope="module")
def person():
    return simulate(1, days=14, seed=5)[0]


@pytest.fixture(scope="module")
def from_logs():
    return prepare(simulate(6, days=10, seed=1)).train()


@pytest.fixture(scope="module")
def from_table():
    table = typed_table(**{f"u{n}": (CYCLE * 4)[n % 6 : n % 6 + 12] for n in range(120)})
    return prepare(table).train()


@pytest.fixture(params=["untrained", "from_logs", "from_table"])
def client(request):
    if request.param == "untrained":
        return UNTRAINED
    return dayloom.Local({"next-task": request.getfixturevalue(request.param)})


def test_the_tables_agree_with_each_other(client, person):
    summary = client.next_task(person).table.row(0, named=True)
    types = client.run("next-task", person, by="type").table
    tasks = client.run("next-task", person, by="task").table
    segmented = client.tasks(person, by="task").table.filter(pl.col("apps").list.len() > 1)

    assert summary["predicted"] == types["task_type"].to_list()[:5]
    assert len(summary["predicted"]) == 5
    assert types["probability"].is_sorted(descending=True)
    assert types["probability"].sum() == pytest.approx(1, abs=0.01)
    assert tasks.select("time", "apps").equals(segmented.select("time", "apps"))
    for each in types.iter_rows(named=True):
        own = tasks.filter(task_type=each["task_type"])
        uses = Counter(app for apps in own["apps"] for app in apps)
        assert each["count"] == own.height and each["features"]
        assert [uses[app] for app in each["apps"]] == [n for _, n in uses.most_common(5)]


def test_a_replay_row_is_what_serving_says_without_that_row_and_the_rest(client, person):
    timeline = Timeline(person)
    answer = client.next_task(timeline.events, replay=True)
    starts = np.array(answer.response.tasks.starts_unix_ms)
    first_rows = timeline.uses.row[timeline.uses.start.searchsorted(starts)]
    replayed = answer.table.select("predicted", "probabilities", "method").rows()

    assert len(replayed) > 30
    for row, (predicted, probabilities, method) in zip(first_rows, replayed, strict=True):
        before = timeline.events.take(slice(row))
        if not predicted:
            with pytest.raises(InputError, match="needs 3 complex tasks"):
                client.next_task(before)
            continue
        served = client.next_task(before).table.row(0, named=True)
        assert (served["predicted"], served["method"]) == (predicted, method)
        assert served["probabilities"] == pytest.approx(probabilities, abs=2e-4)


def test_changing_a_task_and_all_after_it_leaves_earlier_predictions(client, person):
    person = Timeline(person).events
    original = client.next_task(person, replay=True)
    start = original.response.tasks.starts_unix_ms[20]
    later = (person.time >= start) & (person.app > 0)
    app = np.where(later, person.app % (len(person.apps) - 1) + 1, person.app).astype(np.int32)
    changed = client.next_task(replace(person, app=app), replay=True).table

    both = original.table.head(21).join(changed, on="time")
    assert both.height >= 19
    assert both["predicted"].to_list() == both["predicted_right"].to_list()
    assert both["probabilities"].to_list() == both["probabilities_right"].to_list()
    assert changed["predicted"].to_list() != original.table["predicted"].to_list()


labels = st.lists(st.sampled_from([*CYCLE[:3], "x", "y", "z"]), min_size=1, max_size=12)


@settings(max_examples=40)
@given(past=labels, one=labels, other=labels)
def test_a_typed_replay_does_not_peek(from_table, past, one, other):
    for client in (UNTRAINED, dayloom.Local({"next-task": from_table})):
        table = client.next_task(typed_table(a=past + one, b=past + other), replay=True).table
        said = table.filter(position=len(past)).select("predicted", "probabilities").rows()
        served = client.next_task(typed_table(a=past)).table["predicted"].to_list()
        assert said[0] == said[1]
        assert said[0][0] == served[0]


@settings(max_examples=40)
@given(labels)
def test_untrained_probabilities_are_decayed_shares(task_types):
    weights = Counter()
    for back, name in enumerate(reversed(task_types), 1):
        weights[name] += back**-0.6
    expected = {name: weight / (weights.total() + 1) for name, weight in weights.items()}
    response = ask(UNTRAINED, task_types=task_types)
    assert {each.name: each.probability for each in response.types} == pytest.approx(expected)
    assert [response.types[at].name for at in response.tasks.type_indexes] == task_types


def test_the_last_use_counts_for_its_whole_duration(from_logs):
    timeline = Timeline(events((0, "app_open", "Gmail", "", 5), (5, "app_open", "Chrome", "", 60)))
    history = Forecaster(from_logs).log_history(timeline, timeline.uses.session)
    assert timeline.apps[history.tasks.dominant_app[0]] == "Chrome"


def test_a_table_teaches_what_follows_what(from_table):
    response = ask(dayloom.Local({"next-task": from_table}), task_types=["shop", "pay"])
    assert response.types[0].name == "track"
    assert response.basis == pb.NEXT_TASK_BASIS_POPULATION_AND_HISTORY
    top = {m["system"]: m["value"] for m in from_table.card["metrics"][:5]}
    assert top["model"] > 0.9 > 0.5 > top["most frequent"]


def test_a_card_has_baselines_intervals_calibration_and_no_names(from_logs):
    card = from_logs.card
    assert {"model", "most frequent", "most recent"} <= {m["system"] for m in card["metrics"]}
    assert all(m["low"] <= m["value"] <= m["high"] for m in card["metrics"])
    assert card["calibration"] and "drift-reference.parquet" in from_logs.files
    stored = json.dumps(card) + str(from_logs.files["types.json"] + from_logs.files["ranker.json"])
    assert "-001" not in stored and "com." not in stored


def test_no_history_gets_the_populations_answer_marked(from_logs, from_table):
    one_app = events((0, "app_open", "Chrome"))
    answer = dayloom.Local({"next-task": from_logs}).next_task(one_app)
    assert answer.table["basis"].to_list() == ["population"]
    assert "population's answer" in answer.notes[-1]
    for model in (from_logs, from_table):
        response = ask(dayloom.Local({"next-task": model}), replay=True)
        assert response.basis == pb.NEXT_TASK_BASIS_POPULATION
        assert sum(each.probability for each in response.types) == pytest.approx(1)
    assert dayloom.Local({"next-task": from_logs}).next_task(one_app, replay=True).table.is_empty()


def test_a_model_stays_out_of_types_that_are_not_its_own(from_logs, from_table, person):
    for model, history in (
        (from_logs, {"task_types": ["a", "b", "a"]}),
        (from_table, {"task_types": ["a", "b", "a", "a", "c"]}),
        (from_table, {"events": encode(person)}),
    ):
        response = ask(dayloom.Local({"next-task": model}), **history)
        assert response.basis == pb.NEXT_TASK_BASIS_OWN_HISTORY
        assert response.types == ask(UNTRAINED, **history).types


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({}, InputError, "needs 3 complex tasks .* has 0; .*dayloom train next-task"),
        ({"task_types": ["a", ""]}, InputError, r"task_types\[1\] is empty"),
        ({"task_types": ["a"], "events": {"times_unix_ms": [1]}}, InputError, "not both"),
        ({"task_types": ["a"] * 100_001}, LimitError, "100,000 tasks"),
        ({"task_types": map(str, range(501))}, LimitError, "500 distinct"),
        ({"task_types": ["a" * 1_001]}, LimitError, "1,000 characters"),
    ],
)
def test_bad_requests(fields, error, message):
    with pytest.raises(error, match=message):
        ask(UNTRAINED, **fields)


def test_weights_of_the_wrong_shape_are_refused(from_table):
    saved = json.loads(from_table.files["ranker.json"])
    files = {"ranker.json": json.dumps(saved | {"names": ["plan"]}).encode()}
    with pytest.raises(ModelError, match="damaged"):
        ask(dayloom.Local({"next-task": replace(from_table, files=files)}), task_types=["plan"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (typed_table(a=CYCLE), "at least 2 people"),
        (typed_table(a=CYCLE, b=CYCLE).drop("task_type"), "no column task_type"),
        (typed_table(a=CYCLE, b=CYCLE).drop("position"), "no column position"),
        (typed_table(a=CYCLE, b=["plan", None]), "row 8: the task_type is empty"),
        (typed_table(a=["#N/A"], b=["NaN"]), "row 1: the task_type is empty"),
        (typed_table(a=CYCLE).head(0), "no tasks"),
        (typed_table(a=["plan"], b=["shop"]), "nothing to predict"),
        ([{"time": "2024-05-06T12:00", "app": "Chrome"}], "the log has none"),
    ],
)
def test_training_says_what_is_missing(data, message):
    with pytest.raises(InputError, match=message):
        prepare(data).train()


@pytest.mark.parametrize("params", [{"max_types": 0}, {"sample": 0}, {"sample": 10_001}])
def test_parameters_out_of_bounds_are_refused(params):
    with pytest.raises(InputError, match="must be at least 1"):
        prepare(typed_table(a=CYCLE, b=CYCLE), **params)


def test_one_type_alone_can_be_learned():
    run = prepare(typed_table(a=["rest"] * 3, b=["rest"] * 2))
    assert run.test(run.fit(run.people, Fitting())).value("top-1 accuracy") == 1


def test_a_table_as_people_save_it(tmp_path):
    file = tmp_path / "typed.csv"
    lines = ["My tasks", "", "Task Type;User;Position", "7.0;a;10", ";;", " 3 ;a;9", "3;a;9"]
    file.write_text("\r\n".join([*lines, "1;b;0", "2;b;0", "1;c;first"]), "utf-8-sig")
    answer = UNTRAINED.next_task(file, replay=True)

    assert answer.table.drop("probabilities", "method").rows() == [
        ("a", 9, "3", []),
        ("a", 10, "7", ["3"]),
    ]
    assert "row 9: an earlier row gives this user and position another" in answer.failures["b"]
    assert "row 10: the position must be a whole number" in answer.failures["c"]


@pytest.mark.parametrize("column", ["user_id", "Participant"])
def test_a_table_keeps_people_apart_under_any_name_for_the_user(column):
    rows = {column: ["a", "b"], "position": [0, 1], "task_type": ["plan", "shop"]}
    table = UNTRAINED.next_task(pl.DataFrame(rows)).table
    assert table.select("user", "predicted").rows() == [("a", ["plan"]), ("b", ["shop"])]


def test_the_command_trains_and_then_uses_the_model(home, tmp_path):
    file = tmp_path / "typed.csv"
    typed_table(**{f"u{n}": CYCLE * 3 for n in range(20)}).write_csv(file)
    assert "most frequent" in invoke("train", "next-task", file).stdout
    replay = rows("next-task", file, "--replay")
    assert replay.columns[:4] == ["user", "position", "task_type", "predicted"]
    assert (replay["predicted"].list.first() == replay["task_type"]).all()


def test_a_server_answers_as_the_library_does(person, tmp_path):
    own_table(person).write_csv(log := tmp_path / "log.csv")
    with serving("--plugin", "next-task") as server, dayloom.Client(server.address) as remote:
        for data in (log, typed_table(a=CYCLE * 2)):
            for options in ({"by": "type"}, {"replay": True, "by": "task"}):
                expected = UNTRAINED.run("next-task", data, **options).table
                assert remote.run("next-task", data, **options).table.equals(expected)
        with pytest.raises(InputError, match="needs 3 complex tasks") as refused:
            remote.next_task(events((0, "app_open", "com.secret.app")))
        assert "secret" not in str(refused.value) + server.log()


def test_real_people_are_predicted_better_than_by_most_frequent(public_data):
    run = prepare(public_data / "annotated-tasks" / "task-sequences.csv")
    training, tested = next(run.trainer.folds(run.people))
    scores = run.test(run.fit(training, Fitting()), tested)
    baseline = scores.value("top-1 accuracy", "most frequent")
    assert scores.value("top-1 accuracy") > baseline
    assert scores.value("top-1 accuracy", "untrained") > baseline
