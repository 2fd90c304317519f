"""Dayloom and its rivals with the same handler, models, requests and load client."""

import statistics
import sys
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

from common import DAYLOOM, HERE, RIVALS, report, require_isolation
from google.protobuf.wrappers_pb2 import BytesValue
from load import Result, h2load, running, wait_until_answering
from rival_servers import METHODS, handle

from dayloom.events.events import compact
from dayloom.events.wire import encode
from dayloom.runtime import registry
from dayloom.simulation.people import simulate
from dayloom.v1.next_app_pb2 import PredictNextAppRequest
from dayloom.v1.segmentation_pb2 import SegmentRequest

REPEATS, SECONDS = 3, 2.0
RIVAL = [sys.executable, HERE / "rival_servers.py"]


def requests() -> dict[str, tuple[str, bytes]]:
    [person] = simulate(days=5, seed=77)

    def last(events: int):
        log = person.take(slice(-events, None))
        (app, apps), (screen, screens) = (
            compact(log.app, log.apps),
            compact(log.screen, log.screens),
        )
        return encode(replace(log, app=app, apps=apps, screen=screen, screens=screens))

    return {
        "next-app, 200 events": (
            "next-app",
            PredictNextAppRequest(events=last(200)).SerializeToString(),
        ),
        "next-app, 2,000 events": (
            "next-app",
            PredictNextAppRequest(events=last(2_000)).SerializeToString(),
        ),
        "segmentation, one day": (
            "segmentation",
            SegmentRequest(events=last(len(person) // 5)).SerializeToString(),
        ),
    }


def _field(number: int, content: bytes) -> bytes:
    # A BytesValue is field 1 with a length and bytes; only its tag needs changing.
    return bytes([number << 3 | 2]) + BytesValue(value=content).SerializeToString()[1:]


def as_tensor(plugin: str, payload: bytes) -> bytes:
    """The Open Inference Protocol's request, holding the payload as one BYTES tensor."""
    tensor = (
        _field(1, b"in") + _field(2, b"BYTES") + _field(3, b"\1") + _field(5, _field(8, payload))
    )
    return _field(1, plugin.encode()) + _field(5, tensor)


@dataclass
class Server:
    start: list
    path: object
    env: dict = field(default_factory=dict)
    tensors: bool = False
    grpc: bool = True

    def call(self, port: int, plugin: str, payload: bytes) -> tuple[int, str, bytes]:
        return port, self.path(plugin), as_tensor(plugin, payload) if self.tensors else payload


def _dayloom(*flags: str) -> Server:
    start = [DAYLOOM, "serve", "--plugin", ",".join(METHODS), *flags, "--port"]
    return Server(
        start,
        lambda plugin: f"/{registry.plugin(plugin).service}/{METHODS[plugin]}",
        {"DAYLOOM_MAX_REPLICAS": "1"},
    )


def _ray(**env: str) -> Server:
    return Server(
        [*RIVAL, "ray_serve"], lambda plugin: f"/ray.Plugins/{plugin.replace('-', '_')}", env
    )


def _bento(workers: int) -> Server:
    start = [
        Path(sys.executable).with_name("bentoml"),
        "serve",
        "rival_servers:Bento",
        "--host",
        "127.0.0.1",
        "--port",
    ]
    env = {"RIVAL_BENTO_WORKERS": str(workers), "BENTOML_DO_NOT_TRACK": "True"}
    return Server(start, lambda plugin: f"/plugins/{plugin}", env, grpc=False)


def _mlserver(workers: int) -> Server:
    source = ":".join(str(HERE.parent / folder) for folder in ("services", "plugins"))
    return Server(
        [RIVALS / "mlserver/bin/python", RIVAL[1], "mlserver"],
        lambda _: "/inference.GRPCInferenceService/ModelInfer",
        {"PYTHONPATH": source, "RIVAL_MLSERVER_WORKERS": str(workers)},
        tensors=True,
    )


SERVERS = {
    "Dayloom": _dayloom(),
    "Dayloom, 1 worker": _dayloom("--workers", "1"),
    "bare grpc.aio": Server([*RIVAL, "bare"], lambda plugin: f"/bare/{plugin}"),
    "BentoML, 1 worker": _bento(1),
    "BentoML, 2 workers": _bento(2),
    "MLServer": _mlserver(0),
    "MLServer, 2 workers": _mlserver(2),
    "Dayloom on Ray": _dayloom("--ray"),
    "Ray Serve, default": _ray(),
    "Ray Serve, HAProxy": _ray(RAY_SERVE_THROUGHPUT_OPTIMIZED="1", RAY_SERVE_ENABLE_HA_PROXY="1"),
}


def measure(
    names: list[str], work: dict[str, tuple[str, bytes]]
) -> dict[tuple[str, str, int], Result]:
    """The medians of interleaved repeats."""
    runs = defaultdict(list)
    with ExitStack() as stack:
        started = {}
        for name in names:
            server, port = SERVERS[name], 21_000 + 10 * list(SERVERS).index(name)
            process = stack.enter_context(running([*server.start, port], server.env))
            for plugin, payload in work.values():
                least = 0.9 * len(handle(plugin, payload))
                wait_until_answering(
                    process,
                    *server.call(port, plugin, payload),
                    least_bytes=least,
                    grpc=server.grpc,
                )
            started[name] = process, port
        for _ in range(REPEATS):
            for title, (plugin, payload) in work.items():
                for callers in (1, 32):
                    for name, (process, port) in started.items():
                        server = SERVERS[name]
                        result = h2load(
                            process.pid,
                            *server.call(port, plugin, payload),
                            callers,
                            SECONDS,
                            grpc=server.grpc,
                        )
                        # gRPC reports errors with status 200, so check that real answers came.
                        assert result.reply_bytes >= 0.9 * len(handle(plugin, payload)), (
                            name,
                            title,
                        )
                        runs[title, name, callers].append(astuple(result))
    return {
        key: Result(*map(statistics.median, zip(*each, strict=True))) for key, each in runs.items()
    }


def main(chosen: list[str]) -> None:
    work = requests()
    # Ray clusters burn CPU while idle, so they meet in a round of their own.
    rounds = [[name for name in chosen if ("Ray" in name) == on_ray] for on_ray in (False, True)]
    results = {key: result for names in rounds for key, result in measure(names, work).items()}
    print(
        "| Work | Server | Callers | Calls/s | p50 ms | p99 ms | CPU ms a call |\n"
        + "|---" * 7
        + "|"
    )
    for (title, name, callers), each in sorted(
        results.items(), key=lambda item: (list(work).index(item[0][0]), item[0][2])
    ):
        print(
            f"| {title} | {name} | {callers} | {each.per_second:,.0f} "
            f"| {each.p50_ms:.2f} | {each.p99_ms:.1f} | {each.cpu_ms:.2f} |"
        )

    targets = [
        ("Dayloom on Ray", "Ray Serve, HAProxy", 2),
        ("Dayloom on Ray", "Ray Serve, default", 2),
        ("Dayloom", "BentoML", 2),
        ("Dayloom", "MLServer", 2),
    ]
    for title in work:
        print(title)
        for ours, rival, least in targets:
            theirs = [
                results[title, name, 32].per_second for name in chosen if name.startswith(rival)
            ]
            if theirs and ours in chosen:
                report(
                    f"  {ours} against {rival}",
                    results[title, ours, 32].per_second / max(theirs),
                    "times",
                    least=least,
                )
        if {"Dayloom", "bare grpc.aio"} <= {*chosen}:
            ours, bare = (results[title, name, 1].p50_ms for name in ("Dayloom", "bare grpc.aio"))
            report("  one caller's p50 against bare grpc.aio", ours / bare, "times", most=1.2)


if __name__ == "__main__":
    require_isolation()
    main(
        [
            name
            for name in SERVERS
            if len(sys.argv) == 1 or any(word in name for word in sys.argv[1:])
        ]
    )
