"""A person's history as tasks of apps, and the numbering that a model gives those."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.timeline import Timeline
from dayloom_next_task.api import TaskTypes, Vectors, describe
from dayloom_segmentation.api import Segmenter

MAX_TASKS = 2_000  # The latest are kept.
MAX_APPS = 12  # Of each task; its first steps are kept.
SINGLE_APP = -1  # The type of a task that is not complex.

# Tokens are padding, then the categories, then the apps. Stored weights depend on these numbers.
PADDING = 0
_FIRST_CATEGORY = 1
_FEWEST_CATEGORY_TOKENS = 64

_MOST_APPS = 2_000
_FEWEST_USERS = 3  # A rarer app teaches little, and its name could point at someone.


class History(NamedTuple):
    tasks: Ints  # A row of indexes into `apps` for each task, padded with 0.
    apps: tuple[str, ...]
    app_categories: Ints  # Each app's position in `categories`.
    categories: tuple[str, ...]
    complex_rows: Ints  # The tasks with two or more apps.
    complex_vectors: Vectors  # What the types of those tasks are told from.
    days: int

    @classmethod
    def of(cls, timeline: Timeline, segmenter: Segmenter, *, categories: tuple[str, ...]) -> Self:
        task = segmenter.segment(timeline).task
        task_count = int(task.max(initial=-1)) + 1
        row_of_use = task - max(task_count - MAX_TASKS, 0)  # Negative where the task is too old.

        described = describe(timeline, task, categories=categories)
        complex_rows = row_of_use[described.first_use]
        kept = np.flatnonzero(complex_rows >= 0)
        return cls(
            tasks=_task_table(row_of_use, timeline.uses.app),
            apps=timeline.apps,
            app_categories=timeline.catalogued.categories_in(categories),
            categories=categories,
            complex_rows=complex_rows[kept],
            complex_vectors=described.vectors.take(kept),
            days=len(np.unique(timeline.day_of(timeline.uses.start))),
        )


def _task_table(row_of_use: Ints, app_of_use: Ints) -> Ints:
    """A row for each task, with its first apps in order."""
    order = np.argsort(row_of_use, kind="stable")
    row, app = row_of_use[order], app_of_use[order]
    # An app used twice running is one step, as it is in a log with closes.
    is_repeat = (np.diff(row, prepend=-1) == 0) & (np.diff(app, prepend=-1) == 0)
    is_step = (row >= 0) & ~is_repeat
    row, app = row[is_step], app[is_step]

    column = np.arange(len(row)) - row.searchsorted(row)
    fits = column < MAX_APPS
    tasks = np.zeros((row.max(initial=-1) + 1, MAX_APPS), np.int32)
    tasks[row[fits], column[fits]] = app[fits]
    return tasks


class Profile(NamedTuple):
    """A history in a model's own numbers."""

    tasks: Ints  # A row of tokens for each task.
    types: Ints  # Each task's type, or SINGLE_APP.

    def latest(self, count: int) -> "Profile":
        return Profile(tasks=self.tasks[-count:], types=self.types[-count:])

    def type_counts(self, types: int) -> Ints:
        """How many complex tasks are of each of the model's types."""
        return np.bincount(self.types[self.types != SINGLE_APP], minlength=types)


class Vocabulary:
    """An app that the model does not know stands as its category."""

    def __init__(
        self, *, apps: Sequence[str], types: TaskTypes | None, categories: tuple[str, ...]
    ) -> None:
        self.apps = apps
        self.types = types
        self.type_names = [each.name for each in types.each] if types else []
        first_app = _FIRST_CATEGORY + max(len(categories), _FEWEST_CATEGORY_TOKENS)
        self.tokens = first_app + len(apps)
        self._token = {app: token for token, app in enumerate(apps, first_app)}

    @classmethod
    def fit(cls, people: Sequence[History]) -> Self:
        users = Counter(each.apps[app] for each in people for app in np.unique(each.tasks) if app)
        apps = [app for app, count in users.most_common(_MOST_APPS) if count >= _FEWEST_USERS]
        categories = people[0].categories
        vectors = Vectors.join(each.complex_vectors for each in people)
        types = None
        if len(vectors.numbers):
            types = TaskTypes.fit(vectors, categories=categories, sample=2_000)
        return cls(apps=apps, types=types, categories=categories)

    def profile(self, history: History) -> Profile:
        """The history must be in the model's categories."""
        apps = zip(history.apps, history.app_categories.tolist(), strict=True)
        token = np.array(
            [self._token.get(app, _FIRST_CATEGORY + category) for app, category in apps], np.int16
        )
        token[0] = PADDING
        types = np.full(len(history.tasks), SINGLE_APP, np.int16)
        if self.types:
            types[history.complex_rows] = self.types.assign(history.complex_vectors)
        return Profile(tasks=token[history.tasks], types=types)
