"""Writes `format-1/`: one of everything that users can store. All of its people are simulated.

It runs only on release 0.1.0 (commit 38836a8), whose files every later release must open:

    python write_format_1.py FOLDER
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import dayloom
from dayloom.events.events import DAY, HOUR
from dayloom.events.wire import decode_cursor, encode, timestamp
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

FOLDER = Path(sys.argv[1]).resolve()
HOME = FOLDER / "home"
WORK = Path(tempfile.mkdtemp())
os.environ["DAYLOOM_HOME"] = str(HOME)


def run(*arguments):
    command = [sys.executable, "-m", "dayloom", *map(str, arguments)]
    return subprocess.check_output(command, cwd=WORK, text=True)


def train(plugin, *data, **params):
    settings = [f"--set={name}={value}" for name, value in params.items()]
    run("train", plugin, *data, *settings)
    return max(path.name for path in (HOME / "models" / f"dayloom-{plugin}").glob("2*"))


def train_and_pin(plugin, *data, **params):
    run("models", "pin", f"{plugin}:{train(plugin, *data, **params)}")


def write_models():
    run("simulate", "--people", 3, "--days", 4, "--output", "log.csv")
    for plugin in ("stress", "time-killing", "demographics"):
        run("simulate", "--plugin", plugin, "--output", plugin)

    rows = [
        f"simulated-{person},{position},{('shop', 'pay', 'chat')[position * person % 3]}"
        for person in range(1, 5)
        for position in range(12)
    ]
    (WORK / "typed.csv").write_text("\n".join(["user,position,task_type", *rows]))
    typed = f"next-task:{train('next-task', 'typed.csv')}"
    run("models", "export", typed, FOLDER / "typed-tasks.zip")
    run("models", "delete", typed)

    train_and_pin("segmentation", "log.csv")
    train_and_pin("next-task", "log.csv", max_types=6)
    train_and_pin("next-app", "log.csv", hidden_units=8, epochs=2)
    train_and_pin("stress", "stress")
    small = {"hidden": 8, "epochs": 3, "learning_rate": 0.02}
    train_and_pin(
        "time-killing",
        "time-killing/time-killing-training.csv",
        backbone="untrained",
        width=8,
        trees=10,
        groups=2,
        **small,
    )
    train_and_pin(
        "demographics",
        "demographics/demographics-training.csv",
        "demographics/demographics-training-labels.csv",
        embedding=8,
        recent_tasks=40,
        **small,
    )


def record(client, name, request, response_type):
    response = client.call(request, response_type)
    (FOLDER / "calls" / f"{name}.request.binpb").write_bytes(request.SerializeToString())
    (FOLDER / "calls" / f"{name}.response.binpb").write_bytes(response.SerializeToString())
    return response


def record_models(client, person):
    events = encode(person)
    request = segmentation_pb2.SegmentRequest(events=events)
    record(client, "segmentation-model", request, segmentation_pb2.SegmentResponse)
    request = next_app_pb2.PredictNextAppRequest(events=events)
    record(client, "next-app-model", request, next_app_pb2.PredictNextAppResponse)
    request = next_task_pb2.PredictNextTaskRequest(events=events)
    record(client, "next-task-model", request, next_task_pb2.PredictNextTaskResponse)

    someone, *_ = dayloom.read(WORK / "demographics/demographics.csv")
    request = demographics_pb2.EstimateDemographicsRequest(events=encode(someone))
    record(client, "demographics-model", request, demographics_pb2.EstimateDemographicsResponse)


def record_cursors(client, person):
    first, second = int(person.time[0]) + DAY + 5 * HOUR, int(person.time[0]) + 2 * DAY + HOUR
    for name, request_type, response_type in (
        ("usage", usage_pb2.CountUsageRequest, usage_pb2.CountUsageResponse),
        ("segmentation", segmentation_pb2.SegmentRequest, segmentation_pb2.SegmentResponse),
        ("stress", stress_pb2.SummarizeRequest, stress_pb2.SummarizeResponse),
    ):
        earlier = client.call(request_type(events=encode(person.upload(first))), response_type)
        upload = person.upload(second, decode_cursor(earlier.cursor))
        record(client, f"{name}-cursor", request_type(events=encode(upload)), response_type)


def record_stress(client):
    (person,) = dayloom.read(WORK / "stress/simulated-stress-log.csv")
    lines = (WORK / "stress/simulated-stress-reports.csv").read_text().splitlines()[1:]
    cells = [line.split(",") for line in lines]
    reports = [{"date": date, "stress": float(stress)} for _, date, stress in cells]
    found = client.routines(person).table.select("pattern", "label").head(3).rows()
    routines = [{"screens": pattern.split(" > "), "label": label} for pattern, label in found]
    request = stress_pb2.SummarizeRequest(events=encode(person), routines=routines)
    *earlier, today, _ = client.call(request, stress_pb2.SummarizeResponse).summaries

    history = {"summaries": earlier, "reports": reports}
    request = stress_pb2.FitRequest(history=history)
    fitted = record(client, "day-summaries", request, stress_pb2.FitResponse)
    request = stress_pb2.PredictRequest(personal_model=fitted.personal_model, summary=today)
    record(client, "personal-bayes-model", request, stress_pb2.PredictResponse)

    request = stress_pb2.FitRequest(history=history | {"learner": "STRESS_LEARNER_XGBOOST"})
    fitted = client.call(request, stress_pb2.FitResponse)
    request = stress_pb2.PredictRequest(personal_model=fitted.personal_model, summary=today)
    record(client, "personal-tree-model", request, stress_pb2.PredictResponse)


def record_window(client, person):
    screenshot = (WORK / "time-killing/screenshots/feed-0.jpg").read_bytes()
    window = cursor = None
    for step in range(4):
        now = int(person.time[0]) + step * 5_000
        sample = time_killing_pb2.PhoneSample(
            time=timestamp(now), battery=80, ringer="RINGER_SILENT", screenshot=screenshot
        )
        request = time_killing_pb2.DetectTimeKillingRequest(
            events=encode(person.upload(now, cursor)), samples=[sample], window=window
        )
        response = record(
            client, "time-killing-window", request, time_killing_pb2.DetectTimeKillingResponse
        )
        window, cursor = response.window, decode_cursor(response.cursor)


def write_keys_and_samples():
    token = run("keys", "create", "partner", "--scope", "usage,segmentation", "--rate", 500).strip()
    (FOLDER / "token.txt").write_text(token + "\n")
    (HOME / "keys.lock").unlink()

    command = [sys.executable, "-m", "dayloom", "serve", "--port=0", "--plugin=segmentation"]
    command.append(f"--drift-location={FOLDER / 'samples'}")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address = json.loads(server.stderr.readline())["address"]
        with dayloom.Client(address, key=token) as client:
            for person in simulate(people=60, days=1, seed=2):
                client.tasks(person)
        server.terminate()


write_models()
(FOLDER / "calls").mkdir()
(person,) = simulate(days=3, seed=1)
local = dayloom.Local()
record_models(local, person)
record_cursors(local, person)
record_stress(local)
record_window(local, person)
write_keys_and_samples()
shutil.rmtree(WORK)
