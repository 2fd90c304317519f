"""What users stored with release 0.1.0 still opens, and gives the answers that it gave then."""

import json
import shutil
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

import dayloom
from dayloom.errors import AccessError
from dayloom.simulation.people import simulate
from dayloom.v1 import (
    demographics_pb2,
    next_app_pb2,
    next_task_pb2,
    segmentation_pb2,
    stress_pb2,
    time_killing_pb2,
    usage_pb2,
)
from support import invoke, rows, serving

STORED = Path(__file__).parent / "format-1"

# Each recorded call, with its messages and the fields of the response that hold the answer.
CALLS = {
    "segmentation-model": (segmentation_pb2, "Segment", ["uses"]),
    "next-app-model": (next_app_pb2, "PredictNextApp", ["apps"]),
    "next-task-model": (next_task_pb2, "PredictNextTask", ["types"]),
    "demographics-model": (demographics_pb2, "EstimateDemographics", ["estimates"]),
    "usage-cursor": (usage_pb2, "CountUsage", ["by_day", "by_app", "apps"]),
    "segmentation-cursor": (segmentation_pb2, "Segment", ["uses"]),
    "stress-cursor": (stress_pb2, "Summarize", ["summaries"]),
    "day-summaries": (stress_pb2, "Fit", ["base_rate", "reported_days", "log_evidence"]),
    "personal-bayes-model": (stress_pb2, "Predict", ["prediction"]),
    "personal-tree-model": (stress_pb2, "Predict", ["prediction"]),
    "time-killing-window": (time_killing_pb2, "DetectTimeKilling", ["moments"]),
}


@pytest.fixture
def released_home(home):
    return shutil.copytree(STORED / "home", home)


def recorded(name):
    protocol, method, _ = CALLS[name]
    request = (STORED / f"calls/{name}.request.binpb").read_bytes()
    response = (STORED / f"calls/{name}.response.binpb").read_bytes()
    return (
        getattr(protocol, f"{method}Request").FromString(request),
        getattr(protocol, f"{method}Response").FromString(response),
    )


def assert_holds(now, then, where):
    """Everything in the released answer is in today's, which may have more fields."""
    if isinstance(then, dict):
        for field in then:
            assert_holds(now.get(field), then[field], f"{where}.{field}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, value in enumerate(then):
            assert_holds(now[index], value, f"{where}[{index}]")
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-4, abs=1e-5), where
    else:
        assert now == then, where


def assert_same_answer(name):
    request, released = recorded(name)
    response = dayloom.Local().call(request, type(released))
    now = MessageToDict(response, preserving_proto_field_name=True)
    then = MessageToDict(released, preserving_proto_field_name=True)
    for field in ["model", *CALLS[name][2]]:
        assert_holds(now[field], then[field], field)


@pytest.mark.parametrize("name", CALLS)
def test_a_recorded_call_gets_the_same_answer(name, released_home):
    assert_same_answer(name)


def test_every_stored_model_is_listed_and_in_use(released_home):
    listed = rows("models", "list").filter(state="in use, pinned")
    assert sorted(listed["plugin"]) == sorted(pin.name for pin in (STORED / "home/pins").iterdir())


def test_an_exported_model_imports_and_answers(home):
    invoke("models", "import", STORED / "typed-tasks.zip")
    [version] = rows("models", "list", "next-task")["version"]
    request = next_task_pb2.PredictNextTaskRequest(task_types=["shop", "pay", "chat", "shop"])
    local = dayloom.Local({"next-task": version})
    response = local.call(request, next_task_pb2.PredictNextTaskResponse)
    assert response.model.version == version
    assert {each.name for each in response.types} == {"shop", "pay", "chat"}


def test_a_stored_key_opens_its_scopes_and_no_others(released_home):
    token = (STORED / "token.txt").read_text().strip()
    person = simulate(days=1)
    with (
        serving("--plugin", "usage,routines") as server,
        dayloom.Client(server.address, key=token) as client,
    ):
        assert client.usage(person).table.height
        with pytest.raises(AccessError, match="no scope"):
            client.routines(person)


def test_stored_samples_are_compared_with_a_stored_reference(released_home, tmp_path):
    samples = shutil.copytree(STORED / "samples", tmp_path / "samples")
    window = ("--until", "2027-01-05", "--hours", 24)
    invoke("drift", "segmentation", "--location", samples, *window, "--output", tmp_path)
    assert json.loads((tmp_path / "segmentation.json").read_text())["current_rows"] == 60
