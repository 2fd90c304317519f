import os
import signal
import subprocess
from itertools import islice

import pytest

from dayloom.events.data import Data
from dayloom.models import store
from dayloom.runtime import registry
from dayloom.training import tuning
from dayloom.training.runs import Run
from support import DAYLOOM, run


def has_saved_a_trial(home):
    return any(
        "TERMINATED" in state.read_text() for state in home.glob("tuning/*/experiment_state*")
    )


@pytest.mark.ray
def test_a_killed_search_resumes_and_stores_the_best_model(home, simulated_log, outside_plugins):
    command = ["tune", "night-owl", str(simulated_log), "--trials", "80"]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(
        [DAYLOOM, *command], env=os.environ | outside_plugins, **options
    ) as first:
        try:
            # The search is saved once a second, and a dozen of these trials take less.
            assert any(has_saved_a_trial(home) for _ in first.stderr)
            assert len(list(islice(first.stderr, 4))) == 4
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    assert not store.versions("night-owl")

    second = run(*command, env=outside_plugins)
    assert "resuming" in second.stderr
    assert ": 1 of 80" not in second.stderr
    [version] = store.versions("night-owl")
    card = store.card("night-owl", version)
    assert card["tuning"]["trials"] == 80
    assert card["tuning"]["stopped_early"] > 0
    assert "never saw" in card["split"]
    assert not any((home / "tuning").iterdir())


@pytest.mark.ray
def test_asking_for_a_gpu_that_is_not_there_is_refused(home, simulated_log):
    command = ("tune", "segmentation", simulated_log, "--gpus-per-trial", 1)
    assert "1 GPU" in run(*command, status=2, env={"CUDA_VISIBLE_DEVICES": ""}).stderr


def test_no_trial_sees_the_people_who_give_the_reported_score(simulated_log):
    prepared = Run.prepare(registry.plugin("segmentation"), Data(simulated_log))
    searched, held_out, folds = tuning.nested_split(prepared)
    assert held_out
    assert {name for fold in folds for side in fold for name in side} == set(searched)
    assert not set(searched) & set(held_out)
