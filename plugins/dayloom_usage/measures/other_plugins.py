"""Asks segmentation and routine mining for what their measures are made of."""

import numpy as np
import polars as pl

from dayloom.events.wire import pack
from dayloom.plugin import Caller
from dayloom.v1.routines_pb2 import MineRoutinesRequest, MineRoutinesResponse
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse
from dayloom.v1.usage_pb2 import MeasureUsageRequest


def add_tasks(call: Caller, request: MeasureUsageRequest) -> str:
    """Give the request the uses of multi-app tasks. Returns the version of the model asked."""
    response = call(SegmentRequest(events=request.events), SegmentResponse)
    uses = response.uses
    table = pl.DataFrame({"task": np.asarray(uses.task_ids), "app": np.asarray(uses.app_indexes)})
    is_multi_app = table.select(pl.col("app").n_unique().over("task") > 1).to_series().to_numpy()
    request.multi_app_uses.SetInParent()
    if uses.ends_unix_ms:
        pack(
            request.multi_app_uses,
            starts_unix_ms=np.asarray(uses.starts_unix_ms)[is_multi_app],
            ends_unix_ms=np.asarray(uses.ends_unix_ms)[is_multi_app],
        )
    return response.model.version


def add_routines(call: Caller, request: MeasureUsageRequest) -> str:
    """Give the request the routines' occurrences. Returns why there are none, if so."""
    mining = MineRoutinesRequest(events=request.events, with_occurrences=True)
    response = call(mining, MineRoutinesResponse)
    for number, routine in enumerate(response.routines):
        starts = np.asarray(routine.starts_unix_ms)
        pack(request.routines, starts_unix_ms=starts, routines=np.full(len(starts), number))
    return response.explanation
