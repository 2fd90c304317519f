"""A new model serves by default only if it does at least as well as what it would replace."""

import json
import shutil
from dataclasses import replace

import polars as pl
import pytest

from dayloom.events.data import Data
from dayloom.events.frames import own_table
from dayloom.models import model_files, store
from dayloom.models.promotion import IN_USE, objection, store_new_model
from dayloom.plugin import Model
from dayloom.runtime import registry
from dayloom.runtime.trainers import trainer_class
from dayloom.simulation.people import simulate
from dayloom.training.runs import Run
from support import ROOT, invoke, rows

SEGMENTATION = registry.plugin("segmentation")
IDS = ["patient-4711", "patient-4712", "patient-4713"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A file for each person. The names do not say "simulated", so they count as real here."""
    folder = tmp_path_factory.mktemp("study")
    for name, person in zip(IDS, simulate(people=3, days=3), strict=True):
        own_table(replace(person, user=name)).write_csv(folder / f"{name}.csv")
    return sorted(folder.iterdir())


def trained(files, plugin=SEGMENTATION, **params):
    if plugin is SEGMENTATION:  # With every setting given, no time goes on choosing them.
        params = trainer_class(plugin).defaults | params
    return Run.prepare(plugin, Data(files), params).train()


def test_a_better_model_takes_over_and_a_worse_one_does_not(home, study):
    better = trained(study)
    assert "commands use it now" in store_new_model(better)

    worse = trained(study, link_threshold=0.97)
    message = store_new_model(worse)
    assert f"the {IN_USE}" in message
    assert f"dayloom models pin segmentation:{worse.version}" in message
    assert store.resolve(SEGMENTATION).version == better.version
    listed = rows("models", "list", "segmentation")
    assert listed.filter(pl.col("version") == worse.version)["state"].to_list() == ["held back"]

    store.pin(SEGMENTATION, worse.version)
    assert store.resolve(SEGMENTATION).version == worse.version


def test_a_bundled_card_names_no_model_in_use(home, study, tmp_path):
    invoke("train", "next-task", *study, "--bundle", tmp_path / "bundle")
    for card in (tmp_path / "bundle/card.json", *ROOT.glob("plugins/**/card.json")):
        assert IN_USE not in card.read_text()
        assert "compared_with" not in card.read_text()


def test_untrained_rules_are_a_rival_too(home, study):
    model = trained(study, registry.plugin("next-task"))
    assert model.card["compared_with"] == "rules"


def test_an_import_does_not_displace_the_model_in_use(home, tmp_path):
    stranger = replace(store.bundled(SEGMENTATION), version="29990101-newer")
    card = {name: value for name, value in stranger.card.items() if name != "compared_with"}
    (tmp_path / "model.zip").write_bytes(model_files.to_archive(replace(stranger, card=card)))
    assert "was not compared" in invoke("models", "import", tmp_path / "model.zip").stderr
    assert store.default_version(SEGMENTATION) == "bundled"


@pytest.mark.parametrize(
    ("scores", "lower_is_better", "cause"),
    [
        ({"model": 0.8, "rule": 0.8, "a part": 0.9}, False, None),
        ({"model": 0.7, "rule": 0.8}, False, 'the baseline "rule"'),
        ({"model": 0.1, "rule": 0.2}, True, None),
        ({"model": 0.3, "rule": 0.2}, True, 'the baseline "rule"'),
        ({"model": None, "rule": 0.2}, False, "no score"),
    ],
)
def test_a_first_model_must_match_its_baselines(scores, lower_is_better, cause):
    metrics = [{"name": "score", "system": name, "value": value} for name, value in scores.items()]
    card = {"metrics": metrics, "lower_is_better": lower_is_better, "variants": ["a part"]}
    reason = objection(Model("time-killing", "v1", "real", card=card), replaces=None)
    assert reason is None if cause is None else cause in reason


def test_what_a_released_store_serves_keeps_serving(home):
    shutil.copytree(ROOT / "tests/released/format-1/home/models", home / "models")
    [card] = home.glob("models/dayloom-segmentation/*/card.json")
    card.write_text(json.dumps(json.loads(card.read_text()) | {"trained_on": "real"}))
    assert store.resolve(SEGMENTATION).version == card.parent.name


@pytest.mark.parametrize("name", ["segmentation", "next-task", "next-app"])
def test_a_model_names_none_of_the_people_that_it_learned_from(home, study, name):
    model = trained(study, registry.plugin(name), **({"epochs": 1} if name == "next-app" else {}))
    assert model.card["data"] == "3 people, from 3 file(s) (real)"
    assert not any(b"patient" in content for content in model_files.to_files(model).values())
