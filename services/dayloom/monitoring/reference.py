"""What a model sees and says for a set of people, to compare other traffic with."""

import io
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import polars as pl
from google.protobuf.message import Message

from dayloom.errors import InputError, LimitError
from dayloom.monitoring.observation import observe
from dayloom.plugin import Model, Plugin, Trainer
from dayloom.runtime.hosting import Host

REFERENCE_FILE = "drift-reference.parquet"
GROUP = "group"  # Rows of one person share a number: they are not independent.
MAX_ROWS = 1_500
_MIN_ROWS_PER_PERSON = 3


def requests_by_person(trainer: Trainer[Any], people: dict[str, Any]) -> list[Iterable[Message]]:
    return [trainer.requests({name: examples}) for name, examples in people.items()]


def observations(plugin: Plugin, model: Model, people: Sequence[Iterable[Message]]) -> pl.DataFrame:
    """A bounded number of rows, shared evenly among the people."""
    host = Host(plugin, model)
    # In a large study, take only every so many people, so that each still has a few rows.
    stride = len(people) * _MIN_ROWS_PER_PERSON // MAX_ROWS + 1
    people = people[::stride]
    rows: list[dict[str, Any]] = []
    for group, requests in enumerate(people):
        for request in islice(requests, MAX_ROWS // len(people)):
            try:
                if row := observe(host.servicer, request, host.call(request)):
                    rows.append({GROUP: group} | row)
            except (InputError, LimitError):
                continue  # A server would not have sampled this call either.
    return pl.DataFrame(rows, infer_schema_length=None)


def reference_of(plugin: Plugin, model: Model, people: Sequence[Iterable[Message]]) -> bytes | None:
    """The contents of a model's REFERENCE_FILE; None if there is nothing to observe."""
    rows = observations(plugin, model, people)
    if rows.is_empty():
        return None
    buffer = io.BytesIO()
    rows.write_parquet(buffer, statistics=False)
    return buffer.getvalue()
