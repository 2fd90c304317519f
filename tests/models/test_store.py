import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from dayloom.errors import ModelError
from dayloom.models import model_files, store
from dayloom.plugin import Model
from dayloom.runtime import registry
from support import invoke, rows, run

PLUGIN = registry.plugin("segmentation")
# Training still chooses how to link, but fits one classifier in each inner fold, not six.
ONE_CLASSIFIER = ("--set=inverse_penalty=0.1", "--set=nearness=0.5")


def stored(version, **changes):
    model = replace(store.bundled(PLUGIN), version=version, **changes)
    store.save(model)
    return model


def test_training_stores_a_card_that_bentoml_lists(home, simulated_log):
    done = run("train", "segmentation", simulated_log, *ONE_CLASSIFIER, "--set=link_threshold=0.5")
    [version] = store.versions("segmentation")
    card = store.card("segmentation", version)
    assert (card["trained_on"], card["params"]["link_threshold"]) == ("simulated", 0.5)
    assert card["calibration"]
    assert all(each["low"] <= each["value"] <= each["high"] for each in card["metrics"])
    assert "45 s time-out" in done.stdout
    assert "by person" in invoke("models", "show", f"segmentation:{version}").stdout

    env = os.environ | {"BENTOML_HOME": str(home), "BENTOML_DO_NOT_TRACK": "True"}
    command = [Path(sys.executable).with_name("bentoml"), "models", "list", "-o", "json"]
    assert (
        json.loads(subprocess.check_output(command, env=env))[0]["tag"]
        == f"dayloom-segmentation:{version}"
    )
    assert {path.suffix for path in (home / "models").rglob("*.*")} <= {
        ".json",
        ".yaml",
        ".safetensors",
        ".parquet",
    }


def test_which_model_serves(home):
    stored("1-simulated", trained_on="simulated")
    assert store.default_version(PLUGIN) == "bundled"
    stored("2-real"), stored("3-real")
    assert store.resolve(PLUGIN).version == "3-real"
    invoke("models", "pin", "segmentation:2-real")
    assert store.resolve(PLUGIN).version == "2-real"
    assert rows("models", "list", "segmentation")["state"].to_list() == [
        "bundled",
        "",
        "in use, pinned",
        "",
    ]
    assert "pinned" in run("models", "delete", "segmentation:2-real", status=2).stderr
    invoke("models", "unpin", "segmentation")
    invoke("models", "delete", "segmentation:3-real")
    assert store.resolve(PLUGIN).version == "2-real"


def test_an_export_carries_its_upstream_models_to_another_store(home, tmp_path):
    upstream = {"segmentation": replace(store.bundled(PLUGIN), version="older")}
    store.save(Model("next-task", "v1", "real", {"types.json": b"{}"}, upstream, {"data": "some"}))
    invoke("models", "export", "next-task:v1", tmp_path / "model.zip")
    run("models", "import", tmp_path / "model.zip", env={"DAYLOOM_HOME": str(tmp_path / "other")})
    model = model_files.read_folder(tmp_path / "other/models/dayloom-next-task/v1", "it")
    assert model.upstream["segmentation"].version == "older"
    assert model.upstream["segmentation"].files == store.bundled(PLUGIN).files


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("classifiers.json", b"{}", "damaged"),
        ("card.json", b"{", "damaged"),
        ("card.json", b'{"format": 99}', "newer format"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(home, simulated_log, file, content, cause):
    stored("v1")
    (home / "models/dayloom-segmentation/v1" / file).write_bytes(content)
    message = run("tasks", simulated_log, status=2).stderr
    assert "segmentation:v1" in message
    assert cause in message
    assert cause in rows("models", "list", "segmentation")["data"][1]


def test_an_archive_cannot_write_outside_the_store(home, tmp_path):
    files = model_files.to_files(store.bundled(PLUGIN))
    files["card.json"] = json.dumps(json.loads(files["card.json"]) | {"version": "../../out"})
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    assert "unsafe name" in run("models", "import", tmp_path / "model.zip", status=2).stderr


def test_a_run_killed_while_saving_leaves_the_store_whole(home):
    stored("v1")
    script = """
import os, dataclasses
from dayloom.runtime import registry
from dayloom.models import model_files
from dayloom.models import store
model = dataclasses.replace(store.bundled(registry.plugin("segmentation")), version="v2")
def die(model, folder):
    (folder / "card.json").write_text("{")
    os._exit(9)
model_files.write_folder = die
store.save(model)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert store.resolve(PLUGIN).version == "v1"
    with pytest.raises(ModelError, match="no model segmentation:v2"):
        store.load(PLUGIN, "v2")


def test_training_and_the_help_load_nothing_heavy_that_they_do_not_need(home, simulated_log):
    def imported(*arguments):
        lines = run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    assert not {"numpy", "polars", "grpc"} & imported("--help")
    evaluating = imported("evaluate", "segmentation", simulated_log, *ONE_CLASSIFIER)
    assert not {"ray", "torch", "evidently"} & evaluating
    assert not {"sklearn", "xgboost", "bentoml", "torch", "ray", "pandas"} & imported(
        "next-app", simulated_log
    )
