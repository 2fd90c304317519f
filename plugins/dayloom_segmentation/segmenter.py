"""The plugin's public API: a timeline's uses as tasks."""

import json
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel
from dayloom.plugin import Model
from dayloom_segmentation.features import pairs
from dayloom_segmentation.stretches import stretches

MODEL_FILE = "classifiers.json"


class Segments(NamedTuple):
    """For each use of a timeline. None of it depends on any later use."""

    task: Ints  # Counted from 0, in the order of first uses.
    link: Ints  # The earlier use that it was linked to, or -1 where it starts a task.
    confidence: Floats
    boundary: Floats  # The probability that the use before it is in another task.
    stretch_firsts: Ints  # The uses that begin the stretches; see stretches.py.
    resend_from: int


class Segmenter:
    def __init__(self, model: Model) -> None:
        self._weights = np.array(json.loads(model.files[MODEL_FILE])["same_task"], np.float32)

    def segment(self, timeline: Timeline) -> Segments:
        count = len(timeline.uses.app)
        firsts, resend_from = stretches(timeline)
        link, best = np.full(count, -1, np.int32), np.zeros(count, np.float32)
        for block in pairs(timeline, firsts):
            same = 1 / (1 + np.exp(-(block.features @ self._weights[1:] + self._weights[0])))
            _link(block.use, block.partner, same, link, best)
        task = _tasks(link)
        boundary = np.append(1, task[1:] != task[:-1])[:count].astype(np.float32)
        return Segments(task, link, np.maximum(best, 1 - best), boundary, firsts, resend_from)


@kernel
def _link(use: Ints, partner: Ints, same: Floats, link: Ints, best: Floats) -> None:
    for pair in range(len(use)):
        if same[pair] > best[use[pair]]:
            best[use[pair]] = same[pair]
            link[use[pair]] = partner[pair] if same[pair] > 0.5 else -1


@kernel
def _tasks(link: Ints) -> Ints:
    task, count = np.empty(len(link), np.int32), 0
    for use in range(len(link)):
        task[use] = count if link[use] < 0 else task[link[use]]
        count += link[use] < 0
    return task
