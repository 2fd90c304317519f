"""Each fast way to run a network gives the answers of plain PyTorch."""

import json
import pickle
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

torch = pytest.importorskip("torch")

from dayloom.client import Local  # noqa: E402
from dayloom.errors import ModelError  # noqa: E402
from dayloom.events.data import Data  # noqa: E402
from dayloom.learning.torch_loop import seeded  # noqa: E402
from dayloom.learning.torch_weights import load_weights, save_weights  # noqa: E402
from dayloom.plugin import Fitting  # noqa: E402
from dayloom.simulation.people import simulate  # noqa: E402
from dayloom.training.runs import Run  # noqa: E402
from dayloom_time_killing import PLUGIN  # noqa: E402
from dayloom_time_killing.model import backbone  # noqa: E402
from dayloom_time_killing.model.backbone import Backbone, BackboneFiles  # noqa: E402
from dayloom_time_killing.model.moments import Moments  # noqa: E402
from dayloom_time_killing.model.networks import Networks  # noqa: E402
from dayloom_time_killing.model.sensor_network import SensorNetwork  # noqa: E402
from dayloom_time_killing.model.shape import Shape  # noqa: E402
from dayloom_time_killing.model.systems import FUSION, SCREENS, SENSORS  # noqa: E402
from dayloom_time_killing.model.torch_scoring import TrainedNetworks, network_logits  # noqa: E402
from devices import on_one_device, torch_with_a_gpu  # noqa: E402

CPU = torch.device("cpu")
SHAPE = Shape(numbers=21, values=[3, 1, 5], frame_width=4, width=12, hidden=7, dropout=0.2)


def random_moments(count):
    """With missing values, outliers, padding and rows that no moment uses."""
    draw = np.random.default_rng(count)
    numbers = draw.lognormal(sigma=4, size=(50, SHAPE.numbers)).astype(np.float32)
    numbers[draw.random(numbers.shape) < 0.3] = np.nan
    slots = np.maximum(draw.integers(-15, 45, (count, 7)), -1)
    slots[:, -1] = draw.integers(0, 45, count)
    return Moments(
        numbers=numbers,
        codes=draw.integers(0, SHAPE.values, (50, 3), np.int32),
        frames=draw.random((50, SHAPE.frame_width)).astype(np.float16),
        slots=slots,
        frame_slots=slots,
    )


@pytest.fixture(scope="module")
def weights():
    with seeded(0):
        networks = Networks(SHAPE)
    with torch.no_grad():
        for parameter in networks.sensors.lstm.parameters():
            parameter *= 4  # So that some gates saturate.
    seen = np.random.default_rng(0).random((20, SHAPE.numbers))
    seen[:, :3] = 1  # These never varied.
    networks.sensors.each.standardise.fit(seen)
    return save_weights(networks)


@pytest.mark.parametrize("count", [1, 2, 300])
def test_the_sensor_network_matches_its_plain_twin(weights, count):
    moments = random_moments(count)
    plain = TrainedNetworks(SHAPE, weights, "cpu").logits(SENSORS, moments)
    np.testing.assert_allclose(SensorNetwork(SHAPE, weights).logits(moments), plain, atol=1e-4)


def test_weights_that_do_not_fit_are_a_model_error(weights):
    for shape, saved in (
        (SHAPE, b"half a file"),
        (SHAPE._replace(numbers=22), weights),
        (SHAPE._replace(values=[3, 1, 6]), weights),
    ):
        with pytest.raises(ModelError):
            SensorNetwork(shape, saved)


def test_a_long_log_scores_alike_on_one_thread_or_two(local):
    (person,) = simulate(days=3)
    probabilities = []
    for threads in (1, 2):
        with threadpool_limits(threads, user_api="blas"):
            before = threadpool_info()
            probabilities.append(local.time_killing(person).table["probability"])
            after = threadpool_info()
        assert all(library in after for library in before)
    assert len(probabilities[0]) > 1_024
    np.testing.assert_allclose(*probabilities, atol=2e-4)


def test_sensors_are_scored_without_importing_torch(fused):
    program = """
import pickle, sys, dayloom
local = dayloom.Local({"time-killing": pickle.load(sys.stdin.buffer)})
log = [{"time": "2024-05-06T12:00:00Z", "app": "YouTube", "duration": 20}]
assert local.time_killing(log).table.height and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], input=pickle.dumps(fused), check=True)


def random_backbone(**settings):
    from transformers import ResNetConfig, ResNetModel

    config = {"embedding_size": 8, "hidden_sizes": [8, 16, 32], "depths": [2, 1, 2], **settings}
    with seeded(0):
        network = ResNetModel(ResNetConfig(**config))
        network(torch.randn(2, 3, 32, 32))  # This gives the batch norms something to fold.
    return BackboneFiles(config=json.dumps(config).encode(), weights=save_weights(network), id="")


def plain_maps(resnet, images):
    return resnet(backbone.normalised(images, CPU)).last_hidden_state.numpy()


@pytest.mark.parametrize(
    "settings",
    [
        {"layer_type": "bottleneck"},
        {"layer_type": "bottleneck", "downsample_in_bottleneck": True},
        {"layer_type": "basic", "downsample_in_first_stage": True},
        {"layer_type": "basic", "hidden_act": "gelu"},
    ],
)
def test_any_resnet_gives_the_plain_ones_maps(settings):
    files = random_backbone(**settings)
    images = np.random.default_rng(0).integers(0, 256, (3, 64, 64, 3), np.uint8)
    plain = plain_maps(backbone.plain_resnet(files), images)
    fast = Backbone(files, CPU)
    maps = np.vstack([fast.maps(images[:1]), fast.maps(images[1:])])
    assert np.linalg.norm(maps - plain) < 1e-5 * np.linalg.norm(plain)


def test_real_screenshots_get_the_plain_models_probabilities_to_within_a_fiftieth(
    simulated, public_data, tmp_path, monkeypatch
):
    import huggingface_hub

    name = backbone.PRETRAINED
    cached = huggingface_hub.try_to_load_from_cache(name, "model.safetensors")
    if not isinstance(cached, str):
        pytest.skip(f"run `hf download {name} config.json model.safetensors` first")

    # Simulated people see real galleries and log-in forms: 8 of each in training, then 8 others.
    training = simulated.write(tmp_path / "log.csv", range(6), 30, simulated.Signal(0, 4))
    training.write_text(
        re.sub(r"-(\d+)\.jpg", lambda n: f"-{int(n[1]) % 8}.jpg", training.read_text())
    )
    rows = ["time,event,app,screenshot"]
    for kind, topic in (("feed", "gallery"), ("form", "login")):
        files = sorted((public_data / "screenshots" / topic).iterdir())
        for number, file in enumerate(files[:8]):
            shutil.copyfile(file, tmp_path / f"screenshots/{kind}-{number}.jpg")
        for file in files[8:16]:
            rows.append(f"2025-01-06T12:{len(rows):02}:00Z,sample,,{file}")
    tested = tmp_path / "tested.csv"
    tested.write_text("\n".join(rows))
    params = simulated.SMALL | {"backbone": cached.rpartition("/")[0], "groups": 1}
    run = Run.prepare(PLUGIN, Data(training), params)
    model = run.fit(run.people, Fitting())

    fast = Local({"time-killing": model}).time_killing(tested).table["probability"].to_numpy()
    monkeypatch.setattr(backbone, "can_fuse", lambda resnet: False)
    plain = Local({"time-killing": model}).time_killing(tested).table["probability"].to_numpy()
    assert np.abs(fast - plain).max() < 0.02
    assert plain[:8].mean() > plain[8:].mean() + 0.2  # The pretrained backbone tells them apart.


def test_every_tensor_follows_the_weights_to_their_device(weights):
    networks = load_weights(Networks(SHAPE), weights).to("meta")
    meta = torch.device("meta")
    resnet = backbone.plain_resnet(random_backbone()).to(meta)
    with on_one_device():
        for system in (SENSORS, SCREENS, FUSION):
            assert network_logits(networks, system, random_moments(2)).is_meta
        images = backbone.normalised(np.zeros((1, 32, 32, 3), np.uint8), meta)
        assert resnet(images).last_hidden_state.is_meta


def test_a_gpu_gives_the_cpus_answers(fused, demo, weights, tmp_path, monkeypatch):
    torch_with_a_gpu()
    moments = random_moments(300)
    for system in (SENSORS, SCREENS, FUSION):
        cpu, gpu = (TrainedNetworks(SHAPE, weights, device) for device in ("cpu", "cuda"))
        np.testing.assert_allclose(
            gpu.logits(system, moments), cpu.logits(system, moments), atol=0.02
        )

    def probabilities():
        local = Local({"time-killing": fused})
        local.host(PLUGIN.service).warm_up()
        table = local.run("time-killing", demo.data, explain=tmp_path).table
        return table["probability"].to_numpy()

    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    on_gpu = probabilities()
    assert torch.cuda.max_memory_allocated() > before
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    np.testing.assert_allclose(on_gpu, probabilities(), atol=0.02)
