"""The rows that a drift report compares: from a model, from a log, or from sampled traffic."""

import io
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

import polars as pl
from google.protobuf.message import Message

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.monitoring.reference import REFERENCE_FILE, observations, requests_by_person
from dayloom.monitoring.sampling import FORMAT, sampled_days
from dayloom.plugin import Model, Plugin
from dayloom.runtime.hosting import request_for_events
from dayloom.runtime.trainers import load_examples, new_trainer

MAX_SAMPLED_ROWS = 20_000


def of_model(model: Model) -> pl.DataFrame | None:
    """The reference that was stored with the model, if any."""
    stored = model.files.get(REFERENCE_FILE)
    return pl.read_parquet(io.BytesIO(stored)) if stored else None


def of_log(plugin: Plugin, model: Model, data: Data) -> pl.DataFrame:
    """Requests cut as the model's reference was or, for a log without its labels, day by day."""
    if plugin.trainer:
        trainer = new_trainer(plugin, model.upstream)
        with suppress(InputError):
            people = load_examples(trainer, data).people
            rows = observations(plugin, model, requests_by_person(trainer, people))
            if rows.height:
                return rows
    request_type = request_for_events(plugin)

    def days(person: Events) -> Iterator[Message]:
        return (request_type(events=encode(day)) for day in daily_uploads([person]))

    return observations(plugin, model, [days(person) for person in data.log])


def of_traffic(location: str, plugin: str, since: datetime, until: datetime) -> pl.DataFrame:
    """The calls sampled in the hours that start within the window."""
    from pyarrow.fs import FileSelector

    filesystem, folders = sampled_days(location, plugin)
    files = [
        entry
        for day, folder in sorted(folders.items())
        # Calls just before midnight may be written in the next day's folder.
        if since.date() <= day and (day - until.date()).days <= 1
        for entry in filesystem.get_file_info(FileSelector(folder))
        if entry.extension == "parquet"
    ]
    # Names are random, so the first files by name are a fair sample. Each is taken whole, since
    # its screens are pooled over its rows.
    samples = []
    row_count = 0
    for entry in sorted(files, key=lambda entry: entry.base_name):
        sample, hour = _read_sample(filesystem, entry.path)
        if since <= hour < until:
            samples.append(sample)
            row_count += sample.height
            if row_count >= MAX_SAMPLED_ROWS:
                break
    if not samples:
        return pl.DataFrame()
    return pl.concat(samples, how="diagonal_relaxed")


def _read_sample(filesystem: Any, path: str) -> tuple[pl.DataFrame, datetime]:
    """A file's rows, and the hour in which they were sampled."""
    try:
        with filesystem.open_input_stream(path) as stream:
            sample = pl.read_parquet(io.BytesIO(stream.read()))
        sample_format = sample["format"][0]
        hour = sample["hour"][0]
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"the sample {path} is damaged; remove it") from error
    if sample_format > FORMAT:
        raise InputError(f"{path} has a newer format than this Dayloom reads; upgrade")
    return sample, hour
