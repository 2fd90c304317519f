"""`dayloom tasks`."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import polars as pl

from dayloom.events.data import Data
from dayloom.events.events import SECOND, Events
from dayloom.events.frames import local_times, names
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse
from dayloom_segmentation.descriptions import read_descriptions


def tasks(
    call: Caller,
    data: Data,
    *,
    by: Annotated[
        Literal["use", "task"], "With task: one row for each task, with its apps and its end."
    ] = "use",
    descriptions: Annotated[
        Path | None, "A table of app and description, for a model that was trained with them."
    ] = None,
) -> Answer:
    """Each app use with its session and its task. Tasks may span sessions and interleave."""
    described = read_descriptions(Data(descriptions).tables) if descriptions else {}

    def segment(person: Events) -> Answer:
        own = {app: described[app] for app in person.apps if app in described}
        response = call(SegmentRequest(events=encode(person), descriptions=own), SegmentResponse)
        table = use_table(person, response)
        if by == "task":
            table = task_table(person, table, response)
        return Answer(table, response=response)

    return each_person(data.log, segment)


def use_table(person: Events, response: SegmentResponse) -> pl.DataFrame:
    uses = response.uses
    start = np.asarray(uses.starts_unix_ms)
    if uses.ends_unix_ms:
        seconds = (np.asarray(uses.ends_unix_ms) - start) / SECOND
    else:
        seconds = np.full(len(start), np.nan)  # A log of opens only has no durations.
    if uses.timed:
        seconds = np.where(uses.timed, seconds, np.nan)
    return pl.DataFrame(
        {
            "time": local_times(person, start),
            "app": names(response.apps, uses.app_indexes),
            "session": np.array(uses.session_ids),
            "task": np.array(uses.task_ids),
            "seconds": pl.Series(seconds, nan_to_null=True),
            "confidence": np.asarray(uses.confidences, np.float64).round(4),
            "boundary": np.asarray(uses.boundary_probabilities, np.float64).round(4),
        }
    )


def task_table(person: Events, uses: pl.DataFrame, response: SegmentResponse) -> pl.DataFrame:
    seconds = pl.col("seconds")
    table = uses.group_by("task", maintain_order=True).agg(
        pl.col("time").first(),
        apps=pl.col("app").unique(maintain_order=True),
        uses=pl.len(),
        sessions=pl.col("session").n_unique(),
        seconds=pl.when(seconds.count() > 0).then(seconds.sum().round(3)),
    )
    return table.with_columns(
        end=local_times(person, response.tasks.ends_unix_ms),
        confidence=np.asarray(response.tasks.confidences, np.float64).round(4),
        ongoing=np.array(response.tasks.ongoing, np.bool_),
    )
