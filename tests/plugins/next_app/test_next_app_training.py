import json
from dataclasses import replace

import pytest

import dayloom
from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Kind
from dayloom.events.frames import own_table
from dayloom.models import store
from dayloom.plugin import Fitting
from dayloom.simulation.people import simulate
from dayloom.training.runs import Run
from dayloom_next_app import PLUGIN
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.model.predictor import POPULATION_FILE
from dayloom_next_app.training.baselines import (
    APP_RATE,
    MARKOV,
    MOST_FREQUENT,
    MOST_RECENT,
    MOST_RECENT_APPS,
)
from support import events, rows

QUICK = {"epochs": 2, "hidden_units": 16}
PEOPLE = simulate(people=12, days=3)


def prepared(logs, **params):
    return Run.prepare(PLUGIN, Data(logs), QUICK | params)


def test_one_person_is_split_forward_in_time_even_twice():
    run = prepared(PEOPLE[:1])
    people = run.people
    for _ in range(2):  # A search splits the training side again.
        ((people, tested),) = run.trainer.folds(people)
        (earlier,), (whole,) = people.values(), tested.values()
        first_tested = AppSwitches(whole.events).history.switches[whole.first_row]
        assert earlier.events.time.max() <= first_tested["time"]
        assert earlier.switches == whole.first_row - 1
        assert earlier.switches == pytest.approx(0.8 * whole.switches, abs=2)


def test_simulated_people_are_never_tested_beside_real_ones():
    run = prepared([replace(PEOPLE[0], user="a"), replace(PEOPLE[1], user="b"), PEOPLE[2]])
    folds = [(sorted(training), list(tested)) for training, tested in run.trainer.folds(run.people)]
    assert sorted(folds) == [(["a", "simulated-003"], ["b"]), (["b", "simulated-003"], ["a"])]


def test_a_population_model_beats_the_baselines_and_knows_only_shared_apps():
    def with_an_app_of_its_own(log):
        own = tuple("own app" if "clock" in name else name for name in log.apps)
        return replace(log, apps=own)

    run = prepared([with_an_app_of_its_own(PEOPLE[0]), *PEOPLE[1:]])
    model = run.train()
    scores = {(each["name"], each["system"]): each["value"] for each in model.card["metrics"]}
    for rule in (MOST_RECENT, MOST_FREQUENT, MARKOV):
        assert scores["top-3", "model"] > scores["top-3", rule]
        assert (
            scores["top-5 after 5 to 50 uses", "model"] > scores["top-5 after 5 to 50 uses", rule]
        )
    assert "drift-reference.parquet" in model.files
    assert not any(b"own app" in file or b"simulated-0" in file for file in model.files.values())

    newcomer = dayloom.Local({"next-app": model}).next_app(events((0, "app_open", "Zed"))).response
    popular = json.loads(model.files[POPULATION_FILE])["popular_apps"]
    assert len({each.app for each in newcomer.apps} & popular.keys()) == 5


def test_a_model_of_opens_alone_gives_no_levels():
    run = prepared([log.take(log.kind == Kind.APP_OPEN) for log in PEOPLE[:2]])
    answer = dayloom.Local({"next-app": run.fit(run.people, Fitting())}).next_app(PEOPLE[2])
    assert [each.level for each in answer.response.apps] == [0] * 5


def test_a_fit_is_repeatable_and_reports_each_epoch():
    run, scores = prepared(PEOPLE[:2]), []
    assert run.fit(run.people, Fitting(scores.append)).files == run.fit(run.people, Fitting()).files
    assert len(scores) == QUICK["epochs"]


def test_a_model_of_one_person_compares_no_one_and_serves(tmp_path, home):
    own_table(replace(PEOPLE[0], user="me")).write_parquet(log := tmp_path / "log.parquet")
    metrics = rows("train", "next-app", log, "--set", "epochs=1")
    assert metrics["split"][0] == "the last fifth of one person's switches"
    answer = dayloom.Local().next_app(log).response
    assert answer.model.version == store.versions("next-app")[0]
    assert [field.name for field, _ in answer.cohorts.ListFields()] == ["top_category"]


@pytest.mark.parametrize(
    ("apps", "params", "message"),
    [
        ("AAAA", {}, "no switch from one app to another"),
        ("AB", {}, "at least 100 switches"),
        ("ABC" * 20, {}, "at least 100 switches"),
        ("ABC" * 60, {"epochs": 0}, "epochs must be at least 1"),
    ],
)
def test_training_says_what_is_missing(apps, params, message):
    log = events(*((60 * at, "app_open", app) for at, app in enumerate(apps)))
    with pytest.raises(InputError, match=message):
        prepared([log], **params).train()


def test_the_bundled_model_names_no_app_and_its_card_shows_real_people():
    model = store.bundled(PLUGIN)
    assert model.trained_on == "simulated"
    assert json.loads(model.files[POPULATION_FILE])["popular_apps"] == {}
    assert "simulated people are only trained on" in model.card["split"]
    for name in ("top-1", "top-3", "top-5"):
        scores = {m["system"]: m["value"] for m in model.card["metrics"] if m["name"] == name}
        assert scores["model"] > max(scores[rule] for rule in (MOST_RECENT, MOST_FREQUENT, MARKOV))


def test_the_bundled_model_meets_its_targets_on_the_real_export(public_data):
    run = prepared(public_data / "exports" / "app-usage-120-days.csv.gz")
    value = run.test(store.bundled(PLUGIN)).value
    assert value("top-1") >= max(0.42, value("top-1", MOST_RECENT) + 0.04)
    assert value("top-5") >= max(0.75, value("top-5", MOST_RECENT) + 0.08)
    for rule in (MOST_FREQUENT, MARKOV):
        assert value("app and level") >= 1.2 * value("app and level", rule)
        for name in ("top-1 after 5 to 50 uses", "top-5 after 5 to 50 uses"):
            assert value(name) > value(name, rule)
    for name, lead in (("top-1 at unlock", 0.02), ("top-3 at unlock", 0.06)):
        assert value(name) >= value(name, MOST_RECENT_APPS) + lead
    assert value("AUC, long session") >= value("AUC, long session", APP_RATE) + 0.05
