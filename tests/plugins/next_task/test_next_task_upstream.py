"""Which segmentation model next-task finds its tasks with."""

import json
from dataclasses import replace

import polars as pl
import pytest

import dayloom
from dayloom.events.data import Data
from dayloom.events.frames import own_table
from dayloom.models import remote, store
from dayloom.plugin import Fitting
from dayloom.runtime import registry
from dayloom.serving.settings import Settings
from dayloom.simulation.people import simulate
from dayloom.training.runs import Run
from support import rows, run

NEXT_TASK = registry.plugin("next-task")
PEOPLE = simulate(2, days=4, seed=5)
PERSON = PEOPLE[0]


@pytest.fixture(scope="module")
def eager():
    """A segmentation model that links uses more readily. As simulated, it is never the default."""
    bundled = store.bundled(registry.plugin("segmentation"))
    classifiers = json.loads(bundled.files["classifiers.json"]) | {"link_threshold": 0.1}
    files = {**bundled.files, "classifiers.json": json.dumps(classifiers).encode()}
    return replace(bundled, version="eager", trained_on="simulated", files=files)


@pytest.fixture
def eager_is_stored(eager, home):
    store.save(eager)


@pytest.fixture(scope="module")
def eager_tasks(eager):
    """The apps of each complex task that the eager model finds."""

    def complex_tasks(local):
        apps = local.tasks(PERSON, by="task").table["apps"].to_list()
        return [each for each in apps if len(each) > 1]

    found = complex_tasks(dayloom.Local({"segmentation": eager}))
    assert found != complex_tasks(dayloom.Local())
    return found


@pytest.fixture
def log(tmp_path):
    own_table(PERSON).write_csv(tmp_path / "log.csv")
    return tmp_path / "log.csv"


def test_python_uses_the_chosen_segmentation(eager, eager_is_stored, eager_tasks):
    for chosen in (eager, "eager"):
        table = dayloom.Local({"segmentation": chosen}).run("next-task", PERSON, by="task").table
        assert table["apps"].to_list() == eager_tasks


def test_the_command_uses_the_chosen_segmentation(eager_is_stored, eager_tasks, log):
    table = rows("next-task", log, "--by", "task", "--model", "segmentation:eager")
    assert table["apps"].to_list() == eager_tasks


@pytest.mark.ray
def test_a_batch_job_uses_the_chosen_segmentation(eager_is_stored, eager_tasks, log, tmp_path):
    output = tmp_path / "output"
    run("batch", "next-task", log, output, "--by", "task", "--model", "segmentation:eager")
    assert pl.read_parquet(output / "part-*.parquet")["apps"].to_list() == eager_tasks


def test_a_server_fetches_the_chosen_segmentation(eager, home, tmp_path):
    remote.publish(eager, str(tmp_path))
    settings = Settings.load(
        plugins="next-task", models="segmentation:eager", model_source=str(tmp_path)
    )
    [(_, model)] = settings.loaded()
    assert model.upstream["segmentation"].files == eager.files


def test_a_ray_replica_uses_the_chosen_segmentation(eager_is_stored, monkeypatch):
    from dayloom.serving.backends import ray_serve

    monkeypatch.setattr(ray_serve, "log_as_json", lambda file: None)  # It would outlast the test.
    replica = ray_serve.PluginReplica("next-task", Settings.load(models="segmentation:eager"))
    assert replica._model(None, {}).upstream["segmentation"].version == "eager"


def test_a_trained_model_keeps_its_own_segmentation(eager):
    with_eager = Run.prepare(NEXT_TASK, Data(PEOPLE), upstream={"segmentation": eager})
    model = with_eager.fit(with_eager.people, Fitting())

    local = dayloom.Local({"next-task": model, "segmentation": "bundled"})
    alone = dayloom.Local({"next-task": model})
    assert local.next_task(PERSON).table.equals(alone.next_task(PERSON).table)

    with_bundled = Run.prepare(NEXT_TASK, Data(PEOPLE))
    assert with_bundled.test(model).metrics == with_eager.test(model).metrics
