"""Labelled moments, from files."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.timeline import Timeline
from dayloom.learning.torch_loop import choose_device
from dayloom_time_killing.features import Features, features
from dayloom_time_killing.moments import Moments, Vocabulary
from dayloom_time_killing.screenshots import Backbone, BackboneFiles, frames_of, pixels
from dayloom_time_killing.sessions import Activity
from dayloom_time_killing.tables import Recording, read_recordings, read_screenshot

_IMAGES_AT_ONCE = {"cpu": 4, "cuda": 128}


class Examples(NamedTuple):
    """One person's labelled moments. Only the samples that those moments hold are kept."""

    # For each moment:
    killing: Bools
    slots: Ints
    # For each kept sample:
    features: Features
    session: Ints
    frame: Ints  # Into `frames`; -1 without a screenshot.
    rows: Ints  # Into `recording`.
    # Of the whole person:
    traits: Floats  # Of every session.
    frames: Floats
    backbone: BackboneFiles | None
    events: Events
    recording: Recording


def load_examples(data: Data, most_moments: int, backbone: str, device: str) -> dict[str, Examples]:
    log, recordings = read_recordings(data)
    people = {
        name: _without_frames(log.people[name], recording, most_moments)
        for name, recording in recordings.items()
        if not np.isnan(recording.labels).all()
    }
    if not people:
        layout = (
            "a killing_time column on sample rows, or a table of user, start, end, killing_time"
        )
        raise InputError(f"training needs labelled moments, and there are none; give {layout}")
    shown = {
        name: [each.recording.screenshots[row] for row in each.rows]
        for name, each in people.items()
    }
    paths = sorted({path for own in shown.values() for path in own if path})
    if not paths:
        return people
    files = BackboneFiles.fetch(backbone)
    frames = _encode(paths, files, device)
    position = {path: index for index, path in enumerate(paths)}
    for name, own in shown.items():
        used, frame = np.unique([-1, *(position[p] if p else -1 for p in own)], return_inverse=True)
        people[name] = people[name]._replace(
            frame=frame[1:] - 1, frames=frames[used[1:]], backbone=files
        )
    return people


def _without_frames(events: Events, recording: Recording, most_moments: int) -> Examples:
    samples = recording.samples
    labelled = np.flatnonzero(~np.isnan(recording.labels))
    # As in the paper, no one person may outweigh the rest.
    labelled = np.sort(np.random.default_rng(0).permutation(labelled)[:most_moments])
    slots = samples.slots(labelled)
    rows = np.unique(slots[slots >= 0])
    activity = Activity(Timeline(events.upload(int(samples.time[-1]))), samples.time)
    found = features(activity, samples)
    return Examples(
        killing=recording.labels[labelled] > 0,
        slots=np.where(slots >= 0, rows.searchsorted(slots), -1),
        features=Features(found.numbers[rows], found.fields[rows], found.app[rows], found.apps),
        session=activity.session[rows],
        frame=np.full(len(rows), -1),
        rows=rows,
        traits=activity.traits(slice(None)),
        frames=np.zeros((0, 0), np.float16),
        backbone=None,
        events=events,
        recording=recording,
    )


def _encode(paths: Sequence[str], files: BackboneFiles, device_name: str) -> Floats:
    device = choose_device(device_name)
    backbone, step = Backbone(files).to(device), _IMAGES_AT_ONCE.get(device.type, 4)
    batches = (
        np.stack(
            [pixels(read_screenshot(path), f"screenshot {path}") for path in paths[at : at + step]]
        )
        for at in range(0, len(paths), step)
    )
    return np.vstack([frames_of(backbone.maps(images)) for images in batches])


def pooled(people: Sequence[Examples], vocabulary: Vocabulary) -> Moments:
    """Everyone's moments, one person after another."""
    slots, frame_slots, samples, frames = [], [], 0, 0
    for each in people:
        frame = np.append(np.where(each.frame >= 0, each.frame + frames, -1), -1)
        slots.append(np.where(each.slots >= 0, each.slots + samples, -1))
        frame_slots.append(frame[each.slots])
        samples, frames = samples + len(each.rows), frames + len(each.frames)
    return Moments(
        np.vstack([each.features.numbers for each in people]),
        np.vstack([vocabulary.codes(each.features) for each in people]),
        *map(np.vstack, ([each.frames for each in people], slots, frame_slots)),
    )
