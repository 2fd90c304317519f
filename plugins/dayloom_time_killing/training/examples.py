"""Labelled moments, from files."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import InputError
from dayloom.events.categories import CATEGORIES
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.timeline import Timeline
from dayloom.learning.torch_loop import choose_device
from dayloom.plugin import Loaded
from dayloom_time_killing.features.recordings import Recording, read_recordings, read_screenshot
from dayloom_time_killing.features.samples import Samples
from dayloom_time_killing.features.sensors import Features, features
from dayloom_time_killing.features.sessions import Activity
from dayloom_time_killing.model.backbone import Backbone, BackboneFiles
from dayloom_time_killing.model.moments import Moments, Vocabulary
from dayloom_time_killing.model.screenshots import frames_of, pixels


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

    @property
    def moment_session(self) -> Ints:
        """The session of each moment's last sample."""
        return self.session[self.slots[:, -1]]

    def in_categories(self, categories: tuple[str, ...]) -> "Examples":
        """The same moments, for a model that was trained with these categories."""
        if categories == self.features.categories:
            return self
        samples = self.recording.samples
        found = features(_activity(self.events, samples), samples, categories=categories)
        return self._replace(features=found.take(self.rows))


def load_examples(data: Data, *, most_moments: int, backbone: str, device: str) -> Loaded[Examples]:
    log, recordings = read_recordings(data)
    people = {
        name: _without_frames(log.people[name], recording, most_moments)
        for name, recording in recordings.items()
        if not np.isnan(recording.labels).all()
    }
    if not people:
        raise InputError(
            "training needs labelled moments, and there are none; give a killing_time column on "
            "sample rows, or a table of user, start, end, killing_time"
        )
    notes = log.remarks
    if unlabelled := len(log) - len(people):
        notes.append(f"left out {unlabelled:,} of {len(log):,} people, who have no label")
    return Loaded(people=_with_frames(people, backbone=backbone, device=device), notes=notes)


def _activity(events: Events, samples: Samples) -> Activity:
    return Activity(Timeline(events.upload(int(samples.time[-1]))), samples.time)


def _without_frames(events: Events, recording: Recording, most_moments: int) -> Examples:
    samples = recording.samples
    labelled = np.flatnonzero(~np.isnan(recording.labels))
    # As in the paper, no one person may outweigh the rest.
    labelled = np.sort(np.random.default_rng(0).permutation(labelled)[:most_moments])
    slots = samples.slots(labelled)
    rows = np.unique(slots[slots >= 0])
    activity = _activity(events, samples)
    return Examples(
        killing=recording.labels[labelled] > 0,
        slots=np.where(slots >= 0, rows.searchsorted(slots), -1),
        features=features(activity, samples, categories=CATEGORIES).take(rows),
        session=activity.session[rows],
        frame=np.full(len(rows), -1),
        rows=rows,
        traits=activity.traits(slice(None)),
        frames=np.zeros((0, 0), np.float16),
        backbone=None,
        events=events,
        recording=recording,
    )


def _with_frames(people: dict[str, Examples], *, backbone: str, device: str) -> dict[str, Examples]:
    """Encode each screenshot once, however many samples show it."""
    shown = {
        name: [person.recording.screenshots[row] for row in person.rows]
        for name, person in people.items()
    }
    paths = sorted({path for own in shown.values() for path in own if path})
    if not paths:
        return people
    files = BackboneFiles.fetch(backbone)
    frames = _encode(paths, files, device)
    position = {path: index for index, path in enumerate(paths)}

    with_frames = {}
    for name, person in people.items():
        frame = np.array([position[path] if path else -1 for path in shown[name]])
        used = np.unique(frame[frame >= 0])
        with_frames[name] = person._replace(
            frame=np.where(frame >= 0, used.searchsorted(frame), -1),
            frames=frames[used],
            backbone=files,
        )
    return with_frames


def _encode(paths: Sequence[str], files: BackboneFiles, device_name: str) -> Floats:
    backbone = Backbone(files, choose_device(device_name))
    batch_size = backbone.images_at_once
    frames = []
    for first in range(0, len(paths), batch_size):
        batch = paths[first : first + batch_size]
        images = [pixels(read_screenshot(path), f"screenshot {path}") for path in batch]
        frames.append(frames_of(backbone.maps(np.stack(images))))
    return np.vstack(frames)


def pooled(people: Sequence[Examples], vocabulary: Vocabulary) -> Moments:
    """Everyone's moments, one person after another."""
    slots, frame_slots = [], []
    earlier_samples = earlier_frames = 0
    for person in people:
        is_sample = person.slots >= 0
        frame = person.frame[person.slots]
        slots.append(np.where(is_sample, person.slots + earlier_samples, -1))
        frame_slots.append(np.where(is_sample & (frame >= 0), frame + earlier_frames, -1))
        earlier_samples += len(person.rows)
        earlier_frames += len(person.frames)
    return Moments(
        numbers=np.vstack([person.features.numbers for person in people]),
        codes=np.vstack([vocabulary.codes(person.features) for person in people]),
        frames=np.vstack([person.frames for person in people]),
        slots=np.vstack(slots),
        frame_slots=np.vstack(frame_slots),
    )
