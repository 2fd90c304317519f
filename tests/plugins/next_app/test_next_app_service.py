from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

import dayloom
from dayloom.errors import InputError, LimitError, ModelError
from dayloom.events.frames import own_table
from dayloom.events.wire import encode
from dayloom.models import store
from dayloom.simulation.people import simulate
from dayloom.v1 import next_app_pb2 as pb
from dayloom_next_app import PLUGIN
from dayloom_next_app.model.predictor import ARRAYS_FILE
from dayloom_next_app.service import NextApp
from support import events, invoke, rows, serving

local = dayloom.Local()
(WEEK,) = simulate(days=7)


def predict(log=None, **fields):
    request = pb.PredictNextAppRequest(events=None if log is None else encode(log), **fields)
    return local.call(request, pb.PredictNextAppResponse)


def opens(apps, **options):
    return events(*((60 * at, "app_open", app) for at, app in enumerate(apps)), **options)


def test_a_week_gives_ranked_apps_with_levels():
    response = predict(WEEK, limit=8)
    probabilities = [each.probability for each in response.apps]
    assert len({each.app for each in response.apps} - {response.current_app}) == 8
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0.5 < sum(probabilities) < 1
    for each in response.apps:
        assert sum(each.level_probabilities) == pytest.approx(1)
        assert each.level == 1 + np.argmax(each.level_probabilities)
        assert 0 < each.medium_from_seconds <= each.intensive_from_seconds
    assert response.basis == pb.NEXT_APP_BASIS_PERSONAL
    assert response.question == pb.NEXT_APP_QUESTION_SWITCH


def test_a_person_is_compared_only_with_a_real_population():
    assert predict(WEEK).cohorts == pb.Cohorts(top_category="messaging")
    as_if_real = replace(store.bundled(PLUGIN), trained_on="real")
    cohorts = dayloom.Local({"next-app": as_if_real}).next_app(WEEK).response.cohorts
    assert len(cohorts.ListFields()) == len(pb.Cohorts.DESCRIPTOR.fields)


def test_it_learns_a_round_of_apps_that_recency_would_miss():
    response = predict(opens(["Alpha", "Beta", "Gamma", "Delta", "Epsilon"] * 30 + ["Alpha"]))
    assert response.apps[0].app == "Beta"
    assert response.apps[0].probability > 0.5


def test_the_time_of_the_request_matters():
    habits = [(7, "Clock"), (12, "Gmail"), (12.1, "Chrome"), (20, "YouTube"), (23, "Kindle")]
    random, log = np.random.default_rng(0), []
    for day in range(40):
        for hour, app in habits:
            start = ((day - 0.5) * 24 + hour) * 3600
            if random.random() < 0.6:
                log += [(start, "app_open", app), (start + 60, "app_open", "WhatsApp")]
    log = events(*log)
    midnight = (int(log.time[-1]) // 86_400_000 + 1) * 86_400_000
    for hour, app in (habits[0], habits[3]):
        assert predict(replace(log, as_of=midnight + hour * 3_600_000)).apps[0].app == app


def test_it_learns_which_app_is_used_at_length():
    uses = [("WhatsApp", 5), ("Gmail", 30), ("Telegram", 300), ("Gmail", 30), ("Signal", 40)] * 20
    log = events(*((400 * at, "app_open", app, "", s) for at, (app, s) in enumerate(uses)))
    levels = {each.app: each.level for each in predict(log).apps}
    assert levels["WhatsApp"] == pb.ENGAGEMENT_LEVEL_LIGHT
    assert levels["Telegram"] == pb.ENGAGEMENT_LEVEL_INTENSIVE


def test_opens_alone_have_no_levels():
    (only,) = predict(opens(["Gmail", "Maps"])).apps
    assert (only.app, only.level, only.level_probabilities) == ("Gmail", 0, [])


@pytest.mark.parametrize(
    ("switches", "basis"),
    [(0, "POPULATION"), (4, "POPULATION"), (5, "COHORT"), (50, "COHORT"), (51, "PERSONAL")],
)
def test_the_basis_is_marked(switches, basis):
    response = predict(opens((["Gmail", "Maps"] * 30)[: switches + 1]))
    assert pb.NextAppBasis.Name(response.basis) == f"NEXT_APP_BASIS_{basis}"
    assert bool(response.categories) == (basis != "PERSONAL")
    assert bool(response.cohorts.top_category) == (basis != "POPULATION")


def test_an_empty_history_gets_the_populations_categories_and_no_app():
    response = predict()
    assert response.basis == pb.NEXT_APP_BASIS_POPULATION
    assert not response.apps
    assert response.categories[0].category == "messaging"
    assert not response.cohorts.ListFields()


def test_installed_apps_are_ranked_by_the_cohort():
    installed = ["com.android.launcher3", "AccuWeather", "WhatsApp", "WhatsApp", "", "Gmail"]
    assert [each.app for each in predict(installed_apps=installed).apps] == [
        "WhatsApp",
        "Gmail",
        "AccuWeather",
    ]
    installed = ["Instagram", "Firefox"]
    for habit, first in ((["Facebook", "Twitter"], "Instagram"), (["Chrome", "Opera"], "Firefox")):
        ranked = predict(opens(habit * 5), installed_apps=installed).apps
        assert [each.app for each in ranked[:2]] == [habit[0], first]
        assert len(predict(opens(habit * 5), installed_apps=[*installed, *habit]).apps) == 3


def test_five_apps_are_known_however_long_ago_they_were_used():
    assert len(predict(opens([*"ABCDEF", *"AB" * 1_000])).apps) == 5


def test_bad_requests_name_the_field():
    with pytest.raises(InputError, match="limit must be 1 to 30"):
        predict(WEEK, limit=31)
    with pytest.raises(LimitError, match="installed_apps has more than"):
        predict(WEEK, installed_apps=["a"] * 2_001)
    with pytest.raises(LimitError, match="a name in installed_apps has more than"):
        predict(WEEK, installed_apps=["a" * 1_001])
    many = replace(opens("AB").take(np.arange(500_001) % 2), time=WEEK.time[0] + np.arange(500_001))
    with pytest.raises(LimitError, match="500,000 app uses"):
        predict(many)


@pytest.mark.parametrize("name", ["shares", "communities", "lengths", "apps.first", "levels.last"])
def test_a_model_of_the_wrong_shape_is_refused(name):
    model = store.bundled(PLUGIN)
    arrays = safetensors.numpy.load(model.files[ARRAYS_FILE])
    arrays[name] = arrays[name][:-1]
    damaged = replace(model, files={**model.files, ARRAYS_FILE: safetensors.numpy.save(arrays)})
    with pytest.raises(ModelError, match="wrong shape"):
        dayloom.Local({"next-app": damaged}).next_app(WEEK)


def test_drift_sees_numbers_only():
    servicer = NextApp(store.bundled(PLUGIN))
    seen = servicer.observe(None, response := predict(WEEK))
    assert seen["top_probability"] == response.apps[0].probability
    assert (
        servicer.observe(None, predict())
        == servicer.observe(None, pb.ReplayNextAppResponse())
        == {}
    )


def test_as_of_leaves_out_what_came_later():
    answer = local.next_app(opens(["Gmail", "Maps", "Chrome"]), as_of="2024-05-06T12:01:30Z")
    assert answer.table["time", "predicted"].row(0) == ("2024-05-06T12:01:30+00:00", ["Gmail"])


def test_the_command_on_a_log_with_no_switch(tmp_path):
    (log := tmp_path / "log.csv").write_text("time,app\n2024-05-06T12:00:00,Gmail\n")
    assert "the population's answer is" in invoke("next-app", log).stderr
    replayed = invoke("next-app", log, "--replay", "--format", "json")
    assert replayed.stdout.strip() == "[]"
    assert "no switch" in replayed.stderr


def test_a_server_gives_the_same_answers(tmp_path):
    own_table(WEEK).write_parquet(log := tmp_path / "log.parquet")
    with serving("--plugin", "next-app") as server, dayloom.Client(server.address) as client:
        for replay in (False, True):
            for command, options in (("next-app", {"at": "unlock"}), ("long-session", {})):
                served = client.run(command, WEEK, replay=replay, **options)
                assert (
                    served.response == local.run(command, WEEK, replay=replay, **options).response
                )
            served = client.next_app(WEEK, replay=replay)
            assert served.response == local.next_app(WEEK, replay=replay).response
        printed = rows("next-app", log, "--replay", "--server", server.address)
        with pytest.raises(InputError, match="limit"):
            client.run("next-app", WEEK, limit=99)
    assert printed.columns[:4] == ["user", "time", "predicted", "app"]
    assert printed["predicted"].equals(served.table["predicted"])
