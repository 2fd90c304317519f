"""What a model saw and said at training time, to compare later traffic with."""

import io
from collections.abc import Iterable
from itertools import islice
from typing import Any

import polars as pl
from google.protobuf.message import Message

from dayloom.errors import InputError, LimitError
from dayloom.hosting import Host
from dayloom.monitoring.observation import observe
from dayloom.plugin import Model, Plugin

REFERENCE_FILE = "drift-reference.parquet"
MAX_ROWS = 1_000


def observations(plugin: Plugin, model: Model, requests: Iterable[Message]) -> pl.DataFrame:
    host = Host(plugin, model)
    rows: list[dict[str, Any]] = []
    for request in islice(requests, MAX_ROWS):
        try:
            rows.append(observe(host.servicer, request, host.call(request)))
        except (InputError, LimitError):
            continue  # A server would not have sampled this call either.
    return pl.DataFrame([row for row in rows if row], infer_schema_length=None)


def reference_of(plugin: Plugin, model: Model, requests: Iterable[Message]) -> bytes | None:
    rows = observations(plugin, model, requests)
    if rows.is_empty():
        return None
    buffer = io.BytesIO()
    rows.cast({pl.Float64: pl.Float32}).write_parquet(buffer, statistics=False)
    return buffer.getvalue()
