"""`dayloom time-killing`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import polars as pl

from dayloom.errors import InputError, LimitError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.frames import local_times
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode_cursor, encode, encode_repairs
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.time_killing_pb2 import DetectTimeKillingRequest, DetectTimeKillingResponse
from dayloom_time_killing.heatmaps import draw
from dayloom_time_killing.samples import encode_samples
from dayloom_time_killing.tables import Recording, read_recordings, read_screenshot

_SAMPLES_A_CALL = 4_000
_SCREENSHOTS_A_CALL = 16
_BYTES_A_CALL = 4 << 20


def time_killing(
    call: Caller,
    data: Data,
    *,
    precision: Annotated[
        float | None, "The share of alarms that should be right. Default: the model's."
    ] = None,
    explain: Annotated[
        Path | None, "Draw Grad-CAM over a copy of each screenshot, into this folder."
    ] = None,
) -> Answer:
    """The probability of killing time at each sample or, in a log with none, every 5 s of use."""
    # Hear of a missing model, or a bad option, before reading anything.
    call(DetectTimeKillingRequest(precision=precision), DetectTimeKillingResponse)
    log, recordings = read_recordings(data)
    names = {id(events): name for name, events in log.people.items()}

    def detect(person: Events) -> Answer:
        name = names[id(person)]
        recording, whole, drawn = recordings[name], DetectTimeKillingResponse(), 0
        for first, response in _responses(call, person, recording, precision, explain is not None):
            whole.moments.MergeFrom(response.moments)
            for field in ("model", "window", "cursor"):
                getattr(whole, field).CopyFrom(getattr(response, field))
            for heatmap in response.heatmaps if explain else ():
                at = first + heatmap.sample_index
                time = int(recording.samples.time[at])
                draw(heatmap, recording.screenshots[at] or "", Path(explain or ""), name, time)
                drawn += 1
        whole.repairs.extend(encode_repairs(Timeline(person).repairs))
        table, notes = _table(person, whole), []
        if any(recording.screenshots) and not table["used_screenshots"].any():
            notes.append("the model does not use screenshots, so it answered from sensors alone")
        if explain:
            notes.append(f"drew {drawn:,} Grad-CAM image(s) in {explain}")
        return Answer(table, notes, whole)

    return each_person(log, detect)


def _responses(
    call: Caller, person: Events, recording: Recording, precision: float | None, explain: bool
) -> Iterator[tuple[int, DetectTimeKillingResponse]]:
    """Stream the recording as a phone would, many samples a call. Yields each call's first row."""
    samples, paths = recording.samples, recording.screenshots
    first, window, cursor = 0, None, person.cursor
    if cursor:
        first = int(samples.time.searchsorted(cursor.answer_from))
    while first < len(paths):
        images: dict[int, bytes] = {}
        stop = min(first + _SAMPLES_A_CALL, len(paths))
        for at in range(first, stop):
            if path := paths[at]:
                images[at - first] = read_screenshot(path)
                size = sum(map(len, images.values()))
                if len(images) == _SCREENSHOTS_A_CALL or size >= _BYTES_A_CALL:
                    stop = at + 1
                    break
        request = DetectTimeKillingRequest(
            events=encode(person.upload(int(samples.time[stop - 1]), cursor)),
            samples=encode_samples(samples.take(slice(first, stop))),
            window=window,
            precision=precision,
            explain=explain,
        )
        for at, image in images.items():
            request.samples[at].screenshot = image
        try:
            response = call(request, DetectTimeKillingResponse)
        except (InputError, LimitError) as error:
            if named := re.match(r"samples\[(\d+)\]\.screenshot (.*)", str(error)):
                raise type(error)(f"screenshot {paths[first + int(named[1])]} {named[2]}") from None
            raise
        yield first, response
        first, window, cursor = stop, response.window, decode_cursor(response.cursor)


def _table(person: Events, response: DetectTimeKillingResponse) -> pl.DataFrame:
    moments = response.moments
    return pl.DataFrame(
        {
            "time": local_times(person, moments.times_unix_ms),
            "probability": np.asarray(moments.probabilities, np.float64).round(4),
            "alarm": np.array(moments.alarms, np.bool_),
            "used_screenshots": np.array(moments.used_screenshots, np.bool_),
            "group": np.array(moments.groups, np.int64),
        }
    )
