"""`dayloom time-killing`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import polars as pl

from dayloom.errors import InputError, LimitError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.frames import local_times
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode_cursor, encode, encode_repairs, pack
from dayloom.limits import MEGABYTE
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.time_killing_pb2 import DetectTimeKillingRequest, DetectTimeKillingResponse
from dayloom_time_killing.features.recordings import Recording, read_recordings, read_screenshot
from dayloom_time_killing.features.samples import encode_samples
from dayloom_time_killing.model.heatmaps import draw

_SAMPLES_A_CALL = 4_000
_SCREENSHOTS_A_CALL = 16
_BYTES_A_CALL = 4 * MEGABYTE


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
    # `each_person` hands over only the events, so they must say whose recording to take.
    named = {name: replace(events, user=name) for name, events in log.people.items()}

    def detect(person: Events) -> Answer:
        return _detect(call, person, recordings[person.user], precision=precision, explain=explain)

    return each_person(replace(log, people=named), detect)


def _detect(
    call: Caller,
    person: Events,
    recording: Recording,
    *,
    precision: float | None,
    explain: Path | None,
) -> Answer:
    """One person's responses, joined into one."""
    whole = DetectTimeKillingResponse(repairs=encode_repairs(Timeline(person).repairs))
    drawn = 0
    responses = _responses(
        call, person, recording, precision=precision, explain=explain is not None
    )
    for first, response in responses:
        whole.moments.MergeFrom(response.moments)
        whole.model.CopyFrom(response.model)
        whole.window.CopyFrom(response.window)
        whole.cursor.CopyFrom(response.cursor)
        if explain is None:
            continue
        for heatmap in response.heatmaps:
            row = first + heatmap.sample_index
            draw(
                heatmap,
                screenshot=recording.screenshots[row] or "",
                folder=Path(explain),
                person=person.user,
                time=int(recording.samples.time[row]),
            )
            drawn += 1

    table = _table(person, whole)
    notes = []
    if any(recording.screenshots) and not table["used_screenshots"].any():
        notes.append("the model does not use screenshots, so it answered from sensors alone")
    if explain:
        notes.append(f"drew {drawn:,} Grad-CAM image(s) in {explain}")
    return Answer(table=table, notes=notes, response=whole)


def _responses(
    call: Caller, person: Events, recording: Recording, *, precision: float | None, explain: bool
) -> Iterator[tuple[int, DetectTimeKillingResponse]]:
    """Stream the recording as a phone would, many samples a call. Yields each call's first row."""
    samples, paths = recording.samples, recording.screenshots
    window, cursor = None, person.cursor
    first = int(samples.time.searchsorted(cursor.answer_from)) if cursor else 0
    while first < len(paths):
        count, images = _fill_call(paths[first : first + _SAMPLES_A_CALL])
        sent = samples.take(slice(first, first + count))
        request = DetectTimeKillingRequest(
            events=encode(person.upload(int(sent.time[-1]), cursor)),
            window=window,
            precision=precision,
            explain=explain,
        )
        if images or not np.isnan(sent.state).all():
            request.samples.extend(encode_samples(sent))
        else:
            pack(request, sample_times_unix_ms=sent.time)  # Far faster than a message for each.
        for at, image in images.items():
            request.samples[at].screenshot = image
        try:
            response = call(request, DetectTimeKillingResponse)
        except (InputError, LimitError) as error:
            # The server names a field of the request, but the user knows only the file.
            if named := re.match(r"samples\[(?P<at>\d+)\]\.screenshot (?P<fault>.*)", str(error)):
                path = paths[first + int(named["at"])]
                raise type(error)(f"screenshot {path} {named['fault']}") from None
            raise
        yield first, response
        first += count
        window = response.window
        cursor = decode_cursor(response.cursor)


def _fill_call(paths: list[str | None]) -> tuple[int, dict[int, bytes]]:
    """How many of these samples fit into one call, and their screenshots by position."""
    images = {}
    for at, path in enumerate(paths):
        if path:
            images[at] = read_screenshot(path)
            size = sum(map(len, images.values()))
            if len(images) == _SCREENSHOTS_A_CALL or size >= _BYTES_A_CALL:
                return at + 1, images
    return len(paths), images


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
