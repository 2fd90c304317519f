"""The models learn what is planted in simulated people, and nothing where nothing is."""

import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from dayloom.errors import InputError, NotReadyError
from dayloom.events.categories import CATEGORIES
from dayloom.events.data import Data
from dayloom.events.frames import own_table
from dayloom.events.timeline import Timeline
from dayloom.simulation.people import simulate
from dayloom.training.runs import Run
from dayloom_time_killing import PLUGIN


def aurocs(metrics):
    return {each["system"]: each["value"] for each in metrics if each["name"] == "AUROC"}


def test_fusion_beats_each_encoder_alone(fused):
    area = aurocs(fused.card["metrics"])
    alone = [area[system] for system in ("sensors", "screenshots", "XGBoost on sensors")]
    assert min(alone) > 0.6 and area["fusion"] > max(alone) + 0.05
    assert area["model"] == area["fusion"] and fused.trained_on == "simulated"
    assert "drift-reference.parquet" in fused.files and "simulated-0" not in str(fused.card)


def test_groups_beat_the_general_model_on_opposed_habits(opposed):
    run, model, tested = opposed
    evaluation = run.test(model, tested)
    assert evaluation.value("AUROC") > evaluation.value("AUROC", "general model") + 0.1
    assert evaluation.value("precision") == pytest.approx(0.8, abs=0.1)
    assert "backbone.safetensors" not in model.files


def test_a_model_is_tested_in_its_own_categories(opposed):
    run, model, tested = opposed
    grown = ("podcasts", *CATEGORIES)
    loaded_later = {name: person.in_categories(grown) for name, person in tested.items()}
    assert run.trainer.predict(model, loaded_later).equals(run.trainer.predict(model, tested))


def test_shuffled_labels_score_at_chance(demo):
    run, draw = Run.prepare(PLUGIN, Data(demo.training), demo.params), np.random.default_rng(0)
    shuffled = {n: p._replace(killing=draw.permutation(p.killing)) for n, p in run.people.items()}
    run = replace(run, people=shuffled)
    area = aurocs(run.card(run.cross_validate())["metrics"])
    assert len(area) == 7 and all(abs(value - 0.5) < 0.07 for value in area.values())


def test_the_threshold_is_the_lowest_that_reaches_each_precision(simulated):
    from dayloom_time_killing.training.fitting import NEVER, thresholds_for

    probability = np.repeat([0.9, 0.6, 0.3], 20)
    killing = np.concatenate([np.arange(20) < right for right in (18, 10, 2)])
    assert thresholds_for(probability, killing)[[50, 70, 90, 91]].tolist() == [0.3, 0.6, 0.9, NEVER]


def test_training_says_what_it_lacks(demo, tmp_path):
    log = "user,time,app,duration\na,2024-05-06T12:00:00Z,x,99\nb,2024-05-06T12:00:00Z,x,99\n"
    labels = "user,start,end,killing_time\n" + "".join(
        f"{u},2024-05-06,2024-05-07,1\n" for u in "ab"
    )
    (tmp_path / "log.csv").write_text(log)
    with pytest.raises(InputError, match="needs labelled moments"):
        Run.prepare(PLUGIN, Data(tmp_path))
    (tmp_path / "labels.csv").write_text(labels)
    with pytest.raises(InputError, match="some killing time and some not"):
        Run.prepare(PLUGIN, Data(tmp_path)).train()
    (tmp_path / "log.csv").write_text(log + "c,2024-05-06T12:00:00Z,x,99\n")
    assert "left out 1 of 3 people, who have no label" in Run.prepare(PLUGIN, Data(tmp_path)).notes
    with pytest.raises(InputError, match="precision must be at least 0 and at most 1"):
        Run.prepare(PLUGIN, Data(tmp_path), {"precision": 90})
    with pytest.raises((InputError, NotReadyError), match="backbone"):
        Run.prepare(PLUGIN, Data(demo.data), {"backbone": str(tmp_path)})


def test_two_people_and_a_plain_log_are_enough_and_can_be_sent_to_a_worker(simulated, tmp_path):
    people = simulate(people=2, days=1)
    pl.concat(map(own_table, people)).write_csv(tmp_path / "log.csv")
    spans = []
    for person in people:
        timeline = Timeline(person)
        _, app, start, end, _ = timeline.uses
        social = timeline.catalogued.categories[app] == CATEGORIES.index("social")
        spans.append(
            pl.DataFrame({"user": person.user, "start": start, "end": end, "killing_time": social})
        )
    pl.concat(spans).write_csv(tmp_path / "labels.csv")
    run = Run.prepare(PLUGIN, Data(tmp_path), simulated.SMALL)
    run = pickle.loads(pickle.dumps(run))
    assert run.cross_validate().value("AUROC") > 0.9
