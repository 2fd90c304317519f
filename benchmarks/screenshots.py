"""Time-killing with screenshots: default `dayloom serve` against plain PyTorch behind BentoML.

    python benchmarks/screenshots.py [FRAMES [WORKERS,THREADS,BATCH ...]]

FRAMES is a folder of screenshots taken one after another, such as the paper's demo; without it,
screens are simulated. Eight callers replay them at a phone's size, each from its own place, with
the window and events that a phone would send. Further arguments are settings to try for the rival.
"""

import base64
import http.client
import io
import json
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import grpc
from common import DAYLOOM, cpu_seconds, report, require_isolation
from load import running
from PIL import Image
from time_killing import NOW, START, busy_hour, phone_screenshot, sample, serving, trained_model

from dayloom.events.events import MINUTE
from dayloom.events.wire import decode_cursor, encode
from dayloom.models import store
from dayloom.runtime.hosting import Host
from dayloom.v1.time_killing_pb2 import DetectTimeKillingRequest, DetectTimeKillingResponse
from dayloom_time_killing import PLUGIN
from dayloom_time_killing.features.samples import STEP
from dayloom_time_killing.model.systems import SENSORS

CALLERS, REPEATS, SECONDS = 8, 3, 4.0
PHONE = (1080, 2160)
BEST_RIVALS = ["2,2,8", "1,2,8"]  # PyTorch picks faster convolutions when it has two threads.
OURS = "Dayloom"


class Exchange(NamedTuple):
    request: bytes
    probability: float


def screenshots_in(folder):
    if folder is None:
        return [phone_screenshot(design) for design in range(100)]
    screenshots = []
    for file in sorted(folder.rglob("*.jpg"), key=lambda file: file.name):
        image = Image.open(file).convert("RGB").resize(PHONE, Image.Resampling.LANCZOS)
        image.save(buffer := io.BytesIO(), "JPEG", quality=85)
        screenshots.append(buffer.getvalue())
    return screenshots


def exchanges(model, screenshots):
    """A phone's calls, 5 s apart, with the answers that they must get."""
    host, events = Host(PLUGIN, model), busy_hour()
    window = cursor = None
    times = range(START + 10 * MINUTE, NOW, STEP)
    for now, screenshot in zip(times, screenshots, strict=False):
        request = DetectTimeKillingRequest(
            events=encode(events.upload(now, cursor)),
            samples=[sample(now, screenshot)],
            window=window,
        )
        response = host.call(request)
        window, cursor = response.window, decode_cursor(response.cursor)
        yield Exchange(request.SerializeToString(), response.moments.probabilities[0])


@contextmanager
def grpc_caller(port):
    # Each caller has a connection of its own, as each phone would.
    options = [("grpc.use_local_subchannel_pool", 1)]
    with grpc.insecure_channel(f"127.0.0.1:{port}", options) as channel:
        yield channel.unary_unary(f"/{PLUGIN.service}/DetectTimeKilling")


@contextmanager
def http_caller(port):
    def call(request):
        body = json.dumps({"encoded": [base64.b64encode(request).decode()]})
        connection.request("POST", "/detect", body, {"content-type": "application/json"})
        (response,) = json.loads(connection.getresponse().read())
        return base64.b64decode(response)

    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        yield call


class Server(NamedTuple):
    pid: int
    port: int
    connect: object

    def wait_until_answering(self, request):
        for _ in range(600):
            try:
                with self.connect(self.port) as call:
                    return call(request)
            except (OSError, grpc.RpcError):
                time.sleep(0.2)
        raise TimeoutError("a server did not answer; set BENCH_VERBOSE=1 to see why")

    def measure(self, traffic):
        """Calls a second, the median milliseconds of one, and the server's CPU ms for each."""

        def caller(number):
            latencies = []
            with self.connect(self.port) as call:
                for exchange in islice(cycle(traffic), number * len(traffic) // CALLERS, None):
                    sent = time.perf_counter()
                    if sent > started + SECONDS:
                        break
                    moments = DetectTimeKillingResponse.FromString(call(exchange.request)).moments
                    latencies.append(time.perf_counter() - sent)
                    assert moments.used_screenshots[0]
                    assert abs(moments.probabilities[0] - exchange.probability) < 0.02
            return latencies

        cpu, started = cpu_seconds(self.pid), time.perf_counter()
        with ThreadPoolExecutor(CALLERS) as pool:
            latencies = [each for own in pool.map(caller, range(CALLERS)) for each in own]
        seconds, cpu = time.perf_counter() - started, cpu_seconds(self.pid) - cpu
        calls = len(latencies)
        return calls / seconds, 1e3 * statistics.median(latencies), 1e3 * cpu / calls


def start_servers(stack, rival_settings):
    start = [DAYLOOM, "serve", "--plugin", PLUGIN.name, "--port", 22_000]
    servers = {OURS: Server(stack.enter_context(running(start)).pid, 22_000, grpc_caller)}
    bentoml = Path(sys.executable).with_name("bentoml")
    for port, settings in enumerate(rival_settings, 22_010):
        workers, threads, batch = settings.split(",")
        start = [bentoml, "serve", "rival_screenshots:Bento", "--host", "127.0.0.1", "--port", port]
        env = {
            "RIVAL_SETTINGS": settings,
            "OMP_NUM_THREADS": threads,
            "BENTOML_DO_NOT_TRACK": "True",
        }
        name = f"BentoML: {workers} worker(s), {threads} thread(s), batches up to {batch}"
        servers[name] = Server(stack.enter_context(running(start, env)).pid, port, http_caller)
    return servers


def main(frames, rival_settings):
    model = serving(trained_model(), SENSORS)
    store.save(model)
    store.pin(PLUGIN, model.version)
    runs = defaultdict(list)
    with ExitStack() as stack:
        servers = start_servers(stack, rival_settings)
        screenshots = screenshots_in(frames)
        assert len(set(screenshots)) == len(screenshots)
        # Each screen is shown twice, so every other call holds the screenshot of the call before.
        calls = list(exchanges(model, [each for each in screenshots for _ in range(2)]))
        work = {"every frame changed": calls[0::2], "no frame changed": calls[1::2]}
        for server in servers.values():
            server.wait_until_answering(calls[0].request)
            server.measure(calls)  # BentoML tunes its batching on the first calls.
        for _ in range(REPEATS):
            for title, traffic in work.items():
                for name, server in servers.items():
                    runs[title, name].append(server.measure(traffic))

    print("| Screenshots | Server | Calls/s | p50 ms | CPU ms a call |\n" + "|---" * 5 + "|")
    rates = {}
    for (title, name), each in runs.items():
        rates[title, name], p50, cpu = map(statistics.median, zip(*each, strict=True))
        print(f"| {title} | {name} | {rates[title, name]:,.1f} | {p50:,.0f} | {cpu:,.1f} |")
    for title in work:
        best_rival = max(rates[title, name] for name in servers if name != OURS)
        report(f"{title}, against BentoML", rates[title, OURS] / best_rival, "times", least=2)


if __name__ == "__main__":
    require_isolation()
    with tempfile.TemporaryDirectory() as home:
        os.environ["DAYLOOM_HOME"] = home
        main(Path(sys.argv[1]) if sys.argv[1:] else None, sys.argv[2:] or BEST_RIVALS)
