"""Times the time-killing plugin against its targets, on one core, with the pretrained ResNet-50.

    python benchmarks/time_killing.py [SCREENSHOTS]

SCREENSHOTS is a folder with a subfolder of images for each topic, such as Enrico's. With it, the
script also measures how well the screenshot encoder tells the topics apart, with the ResNet as it
is served and in plain PyTorch.
"""

import io
import random
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from common import timed
from sklearn.model_selection import StratifiedKFold, train_test_split
from threadpoolctl import threadpool_limits

from dayloom.client import Local
from dayloom.events.data import Data
from dayloom.events.events import HOUR, SECOND, UNKNOWN_DURATION, Events, Kind
from dayloom.events.wire import decode_cursor, encode, timestamp
from dayloom.learning import metrics
from dayloom.learning.torch_loop import Loop, Schedule, seeded
from dayloom.learning.torch_weights import save_weights
from dayloom.plugin import Fitting
from dayloom.runtime.hosting import Call, Host
from dayloom.simulation.people import simulate
from dayloom.training.runs import Run
from dayloom.v1.time_killing_pb2 import (
    DetectTimeKillingRequest,
    DetectTimeKillingResponse,
    PhoneSample,
)
from dayloom_time_killing import PLUGIN, simulated
from dayloom_time_killing.features.samples import SLOTS, STEP
from dayloom_time_killing.model import screenshots
from dayloom_time_killing.model.backbone import Backbone, BackboneFiles, normalised, plain_resnet
from dayloom_time_killing.model.detector import Detector
from dayloom_time_killing.model.expert import BestSystems
from dayloom_time_killing.model.groups import GENERAL
from dayloom_time_killing.model.networks import Encoder, Networks, Projection
from dayloom_time_killing.model.shape import ENCODED, Shape
from dayloom_time_killing.model.systems import FUSION, SENSORS, TREES

START = 1_736_150_400 * SECOND
NOW = START + HOUR
CPU = torch.device("cpu")


def trained_model():
    """Of the default size. One epoch will do: the time does not depend on the weights."""
    with tempfile.TemporaryDirectory() as folder:
        file = simulated.write(Path(folder) / "log.csv", range(4), 15, simulated.Signal())
        run = Run.prepare(PLUGIN, Data(file), {"epochs": 1, "groups": 1})
    backbone = next(iter(run.people.values())).backbone
    model = run.fit(run.people, Fitting())
    return replace(model, files={**model.files, **backbone.files()})


def serving(model, system, hidden=None):
    """The model made to serve this system, whichever validated best."""
    detector = Detector.load(model)
    best = BestSystems(without_frames=system, with_frames=FUSION)
    general = replace(detector.experts[GENERAL], best=best)
    if hidden:
        shape = general.shape._replace(hidden=hidden)
        general = replace(general, shape=shape, weights=save_weights(Networks(shape)))
    detector = replace(detector, experts={GENERAL: general})
    return replace(model, files={**model.files, **detector.to_files()})


def busy_hour():
    """One session of an hour, with an event every two seconds among 20 apps."""
    draw, times = np.random.default_rng(0), np.arange(START, NOW + 60 * SECOND, 2 * SECOND)
    kinds = draw.choice([Kind.APP_OPEN, *[Kind.SCROLL, Kind.CLICK, Kind.KEY] * 6], len(times))
    kinds[0] = Kind.SCREEN_ON
    app = draw.integers(1, 21, len(times), np.int32)
    unknown = np.full(len(times), UNKNOWN_DURATION, np.int32)
    apps = ("", *(f"org.example.app{number}" for number in range(20)))
    return Events(
        time=times,
        kind=kinds.astype(np.uint8),
        app=app,
        screen=np.zeros_like(app),
        duration=unknown,
        apps=apps,
    )


def sample(at, screenshot=b""):
    state = {"battery": 90 - (at - START) // 200_000, "volume_music": 0.5, "ringer": 1}
    return PhoneSample(time=timestamp(at), movement=1, network=2, screenshot=screenshot, **state)


def phone_screenshot(design):
    screen = simulated.screen("feed", random.Random(design)).resize((1080, 2400))
    screen.save(buffer := io.BytesIO(), "JPEG", quality=85)
    return buffer.getvalue()


def milliseconds(host, request, repeats):
    """The median CPU time from the request's bytes to the response's."""
    call, times = Call("DetectTimeKilling", request.SerializeToString()), []
    for _ in range(repeats):
        started = time.process_time()
        (reply,) = host.answer([call])
        times.append(time.process_time() - started)
        assert isinstance(reply.outcome, bytes), reply.outcome
    return 1_000 * statistics.median(times)


def next_request(host, new, earlier_screenshot=b""):
    """The request for these samples, an hour into the session."""
    events, until = busy_hour(), new[0].time.ToMilliseconds()
    earlier = [
        sample(at, earlier_screenshot if at >= until - SLOTS * STEP else b"")
        for at in range(START, until, STEP)
    ]
    first = DetectTimeKillingRequest(events=encode(events.upload(until - STEP)), samples=earlier)
    response: DetectTimeKillingResponse = host.call(first)
    sent = encode(events.upload(NOW, decode_cursor(response.cursor)))
    return DetectTimeKillingRequest(events=sent, samples=new, window=response.window)


def speed(model):
    variants = {
        "sensor network": serving(model, SENSORS),
        "XGBoost": serving(model, TREES),
        "sensor network at the paper's LSTM width of 512": serving(model, SENSORS, hidden=512),
    }
    for name, variant in variants.items():
        host = Host(PLUGIN, variant)
        request = next_request(host, [sample(NOW)])
        took = milliseconds(host, request, 300)
        print(f"sensor-only moment, {name}: {took:.2f} ms (target: under 5 ms)")
    print(f"its window: {request.window.ByteSize() / 1e3:.1f} kB")

    host = Host(PLUGIN, variants["sensor network"])
    images = [phone_screenshot(design) for design in range(SLOTS)]
    changed = milliseconds(host, next_request(host, [sample(NOW, images[1])], images[0]), 30)
    same = milliseconds(host, next_request(host, [sample(NOW, images[0])], images[0]), 100)
    seven = [sample(NOW - back * STEP, images[back]) for back in reversed(range(SLOTS))]
    afresh = milliseconds(host, next_request(host, seven), 5)
    print(
        f"moment with screenshots: {changed:.0f} ms with a window, {afresh:.0f} ms afresh: "
        f"{afresh / changed:.1f} times faster (target: at least 5)"
    )
    print(f"the same with an unchanged screen: {same:.2f} ms")

    (person,) = simulate(days=14)
    for name in ("sensor network", "XGBoost"):
        score = partial(Local({"time-killing": variants[name]}).time_killing, person)
        moments = score().table.height
        print(
            f"a 14-day log of {moments:,} moments, {name}: {moments / timed(score):,.0f} a second"
        )


def topics(model, folder):
    """Train the screenshot encoder, with one output for each topic, on five stratified folds."""
    files = sorted(folder.glob("*/*.jpg"))
    names, topic = np.unique([file.parent.name for file in files], return_inverse=True)
    stored = BackboneFiles.of(model.files, "")
    backbone, resnet = Backbone(stored, CPU), plain_resnet(stored)
    encoders = {
        "plain": lambda image: resnet(normalised(image, CPU)).last_hidden_state.numpy(),
        "served": backbone.maps,
    }
    images = [screenshots.pixels(file.read_bytes(), file.name)[None] for file in files]
    frames = {}
    for name, encoder in encoders.items():
        started = time.process_time()
        frames[name] = np.vstack([screenshots.frames_of(encoder(image)) for image in images])
        print(
            f"{name} ResNet: {1e3 * (time.process_time() - started) / len(files):.1f} ms an image"
        )

    predicted = {name: np.zeros((len(files), len(names))) for name in frames}
    for known, tested in StratifiedKFold(5, shuffle=True, random_state=0).split(files, topic):
        encoder = topic_encoder(frames["plain"], topic, known)
        for name in frames:
            predicted[name][tested] = (
                topic_logits(encoder, frames[name][tested]).softmax(1).detach()
            )
    majority = np.bincount(topic).max() / len(topic)
    print(f"{len(names)} topics in {len(files)} screenshots; majority class {majority:.3f}")
    for name, probabilities in predicted.items():
        hits = probabilities.argmax(axis=1) == topic
        right = metrics.mean("accuracy", name, hits, np.arange(len(topic)))
        print(f"{name}: accuracy {right.value:.3f} ({right.low:.3f} to {right.high:.3f})")
    moved = np.abs(predicted["served"] - predicted["plain"]).max()
    print(f"largest difference in a probability: {moved:.5f} (target: at most 0.02)")


def topic_logits(encoder, frames):
    slots = torch.full((len(frames), SLOTS), -1)
    slots[:, -1] = torch.arange(len(frames))
    return encoder.verdict(encoder(slots, torch.from_numpy(frames)))


def topic_encoder(frames, topic, known):
    training, check = train_test_split(known, test_size=0.15, stratify=topic[known], random_state=0)
    shape = Shape(
        numbers=0, values=(), frame_width=frames.shape[1], width=128, hidden=128, dropout=0.2
    )
    with seeded(0):
        encoder = Encoder(Projection(shape), shape)
        encoder.verdict = torch.nn.Linear(ENCODED, topic.max() + 1)
    encoder.each.standardise.fit(frames[training])

    def loss(rows):
        logits = topic_logits(encoder, frames[rows])
        return torch.nn.functional.cross_entropy(logits, torch.from_numpy(topic[rows]))

    loop = Loop(
        Schedule(epochs=30, patience=3, batch_size=32, learning_rate=0.001, device="cpu"), Fitting()
    )
    loop.train(
        stage="topics",
        network=encoder,
        examples=len(training),
        loss=lambda batch: loss(training[batch]),
        validate=lambda: -float(loss(check)),
    )
    return encoder


if __name__ == "__main__":
    torch.set_num_threads(1)
    threadpool_limits(1)
    model = trained_model()
    speed(model)
    if len(sys.argv) > 1:
        topics(model, Path(sys.argv[1]))
