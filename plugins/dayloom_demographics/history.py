"""A person's history as tasks of apps, and the numbering that a model gives those."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.categories import CATEGORIES
from dayloom.events.timeline import Timeline
from dayloom_next_task.types import TaskTypes, Vectors, describe
from dayloom_segmentation.segmenter import Segmenter

MAX_TASKS = 2_000  # The latest are kept,
MAX_APPS = 12  # and the first steps of each.
PADDING = 0
SINGLE_APP = -1
_FIRST_APP = 1 + 64  # Before the apps come padding, and room for every category.
_MOST_APPS = 2_000
_FEWEST_USERS = 3  # A rarer app teaches little, and its name could point at someone.

assert len(CATEGORIES) < _FIRST_APP


class History(NamedTuple):
    tasks: Ints  # A row of indexes into `apps` for each task, padded with 0.
    apps: tuple[str, ...]
    categories: Ints  # Of each app.
    complex_rows: Ints  # The tasks with two or more apps,
    complex_vectors: Vectors  # and what their types are told from.
    days: int

    @classmethod
    def of(cls, timeline: Timeline, segmenter: Segmenter) -> Self:
        task = segmenter.segment(timeline).task
        dropped = max(int(task.max(initial=-1)) + 1 - MAX_TASKS, 0)
        order = np.argsort(task, kind="stable")
        row, app = task[order] - dropped, timeline.uses.app[order]
        # An app used twice running is one step, as it is in a log with closes.
        step = (row >= 0) & ((np.diff(row, prepend=-1) != 0) | (np.diff(app, prepend=-1) != 0))
        row, app = row[step], app[step]
        column = np.arange(len(row)) - row.searchsorted(row)
        tasks, fits = np.zeros((row.max(initial=-1) + 1, MAX_APPS), np.int32), column < MAX_APPS
        tasks[row[fits], column[fits]] = app[fits]

        described = describe(timeline, task)
        complex_rows = task[described.first_use] - dropped
        kept = np.flatnonzero(complex_rows >= 0)
        return cls(
            *(tasks, timeline.apps, timeline.catalogued.categories),
            *(complex_rows[kept], described.vectors.take(kept)),
            days=len(np.unique(timeline.day_of(timeline.uses.start))),
        )


class Profile(NamedTuple):
    """A history in a model's own numbers."""

    tasks: Ints  # A row of tokens for each task.
    types: Ints  # Each task's type, or SINGLE_APP.

    def latest(self, count: int) -> "Profile":
        return Profile(self.tasks[-count:], self.types[-count:])


class Vocabulary:
    """An app that the model does not know stands as its category."""

    def __init__(self, apps: Sequence[str], types: TaskTypes | None) -> None:
        self.apps, self.types = apps, types
        self.tokens = _FIRST_APP + len(apps)
        self.type_names = [each.name for each in types.each] if types else []
        self._token = {app: token for token, app in enumerate(apps, _FIRST_APP)}

    @classmethod
    def fit(cls, people: Sequence[History]) -> Self:
        users = Counter(each.apps[app] for each in people for app in np.unique(each.tasks) if app)
        apps = [app for app, count in users.most_common(_MOST_APPS) if count >= _FEWEST_USERS]
        vectors = Vectors.join(each.complex_vectors for each in people)
        return cls(apps, TaskTypes.fit(vectors, sample=2_000) if len(vectors.numbers) else None)

    def profile(self, history: History) -> Profile:
        known = zip(history.apps, history.categories.tolist(), strict=True)
        token = np.array([self._token.get(app, 1 + category) for app, category in known], np.int16)
        token[0] = PADDING
        types = np.full(len(history.tasks), SINGLE_APP, np.int16)
        if self.types:
            types[history.complex_rows] = self.types.assign(history.complex_vectors)
        return Profile(token[history.tasks], types)
