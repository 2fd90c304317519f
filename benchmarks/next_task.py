"""Next-task speed beside its targets: python benchmarks/next_task.py"""

import os
import resource

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import polars as pl
from common import cpu_timed, report

import dayloom
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode
from dayloom.runtime import registry
from dayloom.simulation.people import simulate
from dayloom.training.runs import Run
from dayloom.v1.next_task_pb2 import PredictNextTaskRequest, PredictNextTaskResponse
from dayloom_next_task.api import TaskTypes, Vectors, describe
from dayloom_next_task.tasks import Number
from dayloom_segmentation.api import Segmenter


def predictions(people):
    plugin = registry.plugin("next-task")
    run = Run.prepare(plugin, Data(people[1:]))
    trained = run.fit(run.people, run.fitting("benchmark"))
    segmenter = Segmenter(trained.upstream["segmentation"])
    person, timeline = people[0], Timeline(people[0])
    opens = timeline.events.take(timeline.uses.row)
    for model, local in (
        ("untrained", dayloom.Local({"next-task": "rules"})),
        ("trained", dayloom.Local({"next-task": trained})),
    ):
        for log, events in (("mixed events", person), ("app opens", opens)):
            request = PredictNextTaskRequest(events=encode(events.take(slice(2_000))))

            def predict(local=local, request=request):
                return local.call(request, PredictNextTaskResponse)

            def segment(request=request):
                return segmenter.tasks(Timeline(decode(request.events)))

            tasks = len(predict().tasks.type_indexes)
            what = f"Predict, {model}, from 2,000 {log} ({tasks} complex tasks)"
            report(what, cpu_timed(predict, repeats=500) * 1_000, "ms", most=1)
            seconds = cpu_timed(segment, repeats=500)
            report("    of which the timeline and segmentation", seconds * 1_000, "ms")


def replays(person):
    local = dayloom.Local({"next-task": "rules"})
    rows = np.arange(100_000)
    types = np.random.default_rng(0).zipf(1.5, len(rows)) % 47
    table = pl.DataFrame({"user": rows // 20, "position": rows % 20, "task_type": types})
    for what, data in ((f"{len(person):,} events", person), ("100,000 typed tasks", table)):
        seconds = cpu_timed(lambda data=data: local.next_task(data, replay=True))
        report(f"Replay {what}", seconds, "s")


def long_session_replays():
    """A chat that never ends, beside many short tasks."""
    local = dayloom.Local({"next-task": "rules"})
    others = ["Chrome", "Gmail", "Camera", "Gallery", "Google Maps", "Uber", "Spotify", "YouTube"]
    seconds = {}
    for count in (10_000, 100_000):
        apps = np.random.default_rng(0).choice(others, count).astype(object)
        apps[0::4] = "WhatsApp"
        apps[1::4] = "Telegram"
        times = pl.Series(1_700_000_000_000 + 20_000 * np.arange(count)).cast(pl.Datetime("ms"))
        log = dayloom.read(pl.DataFrame({"time": times, "app": apps, "duration": 20}))
        seconds[count] = cpu_timed(lambda log=log: local.next_task(log, replay=True), repeats=3)
        report(f"Replay one session of {count:,} uses", seconds[count], "s")
    report(
        "    growth for ten times the uses", seconds[100_000] / seconds[10_000], "times", most=15
    )


def clustering(people):
    timelines = [Timeline(person) for person in people]
    # Sessions stand in for tasks, and the copies differ in time, so few rows repeat.
    pool = Vectors.join(describe(each, each.uses.session).vectors for each in timelines)
    random = np.random.default_rng(0)
    tasks = pool.take(random.integers(len(pool.numbers), size=1_000_000))
    times = random.integers((24, 7), size=(len(tasks.numbers), 2))
    tasks.numbers[:, [Number.HOUR, Number.WEEKDAY]] = times
    seconds = cpu_timed(lambda: TaskTypes.fit(tasks).assign(tasks))
    report("Cluster, name and assign a million tasks", seconds, "s", most=60)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    report("Peak memory of this process", peak, "GB", most=2)


if __name__ == "__main__":
    population = [*simulate(1, days=120, seed=11), *simulate(11, days=21, seed=12)[1:]]
    predictions(population)
    replays(population[0])
    long_session_replays()
    clustering(population)
