"""Prometheus metrics and structured logs. Neither holds anything from a request."""

import json
import logging
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple
from wsgiref.simple_server import WSGIServer

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    start_http_server,
)
from prometheus_client.multiprocess import MultiProcessCollector

from dayloom.errors import InputError

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)

_CALLS = Counter(
    "dayloom_calls", "Calls by outcome.", ["plugin", "method", "key", "code", "model_version"]
)
_STAGES = Histogram(
    "dayloom_stage_seconds",
    "Time that answered calls spent waiting, in the plugin, and in total.",
    ["plugin", "method", "model_version", "stage"],
    buckets=_SECONDS,
)
# `multiprocess_mode` says how the values of a server's workers become one.
WAITING = Gauge(
    "dayloom_waiting_calls", "Calls queued in the gateway.", ["plugin"], multiprocess_mode="sum"
)
HEALTHY = Gauge(
    "dayloom_plugin_healthy", "1 while a plugin can answer.", ["plugin"], multiprocess_mode="min"
)
MODEL_LOAD_FAILED = Gauge(
    "dayloom_model_load_failed",
    "1 while an earlier model stands in for the one chosen.",
    ["plugin"],
    multiprocess_mode="max",
)
KEYS_READABLE = Gauge(
    "dayloom_keys_readable", "0 while the API keys cannot be read.", multiprocess_mode="min"
)
BATCH_SIZE = Histogram(
    "dayloom_batch_calls", "Calls in each batch.", ["plugin"], buckets=(1, 2, 4, 8, 16, 32, 64)
)


class Stages(NamedTuple):
    waiting: Histogram
    plugin: Histogram
    total: Histogram


# Looking up a metric's labels takes a lock, so both functions remember what they found.
@cache
def calls(plugin: str, method: str, key: str, code: str, model_version: str) -> Counter:
    return _CALLS.labels(plugin, method, key, code, model_version)


@cache
def stages(plugin: str, method: str, model_version: str) -> Stages:
    return Stages(
        waiting=_STAGES.labels(plugin, method, model_version, "waiting"),
        plugin=_STAGES.labels(plugin, method, model_version, "plugin"),
        total=_STAGES.labels(plugin, method, model_version, "total"),
    )


def serve_metrics(host: str, port: int, *, workers_folder: str | None = None) -> WSGIServer:
    """Serve this process's metrics or, given the folder that they write to, all the workers'."""
    registry = REGISTRY
    if workers_folder:
        registry = CollectorRegistry()
        MultiProcessCollector(registry, workers_folder)
    try:
        server, _ = start_http_server(port, addr=host.strip("[]"), registry=registry)
    except OSError as error:
        raise InputError(f"cannot serve metrics: {error.strerror}") from error
    return server


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": record.getMessage()}
        return json.dumps(line | getattr(record, "fields", {}))


def log_as_json(file: Path | None) -> None:
    handler = logging.FileHandler(file) if file else logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logger = logging.getLogger("dayloom")
    logger.handlers = [handler]
    logger.propagate = False
    logger.setLevel(logging.INFO)
