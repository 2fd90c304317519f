"""Moments as the models take them, in training and in serving alike."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom_time_killing.features.names import FIELDS
from dayloom_time_killing.features.samples import SLOTS
from dayloom_time_killing.features.sensors import Features
from dayloom_time_killing.model.shape import Shape

APP_CODE = len(FIELDS)  # The column of codes that follows the fields.
_MOST_VALUES = 2_000
_MOST_COLUMNS = 64  # For each field, in the trees' one-hot form.
# A field and its value make one key, so that a single search looks up every field.
_FIELD_KEYS = np.arange(len(FIELDS), dtype=np.int64) << 32
_PAST_EVERY_KEY = 2**62
_BLOCK = 512


class Vocabulary:
    """Numbers the values of each field, and the apps. 0 is for the missing and the unseen."""

    def __init__(self, values: Sequence[Sequence[Any]]) -> None:
        """`values` has a list for each of FIELDS, and then one of apps."""
        self.values = values
        self.sizes = [len(each) + 1 for each in values]
        self._app_codes = {app: code for code, app in enumerate(values[APP_CODE], 1)}

        code_of_key = {_PAST_EVERY_KEY: 0}
        for field, field_key in enumerate(_FIELD_KEYS.tolist()):
            for code, value in enumerate(values[field], 1):
                code_of_key[field_key + value] = code
        self._keys, self._codes = np.array(sorted(code_of_key.items())).T.copy()

    @classmethod
    def fit(cls, people: Sequence[Features]) -> Self:
        """Commonest first. An app that only one person uses could point at them: it is left out."""
        values = []
        for field in range(len(FIELDS)):
            columns = (person.fields[:, field] for person in people)
            used = [np.unique(column[column >= 0]).tolist() for column in columns]
            values.append(_commonest(used, fewest_users=1))
        apps = [[person.apps[app] for app in np.unique(person.app) if app] for person in people]
        values.append(_commonest(apps, fewest_users=min(2, len(people))))
        return cls(values)

    def codes(self, features: Features) -> Ints:
        keys = _FIELD_KEYS + features.fields
        found = self._keys.searchsorted(keys)
        fields = np.where(self._keys[found] == keys, self._codes[found], 0)
        app_codes = np.array([self._app_codes.get(app, 0) for app in features.apps])
        return np.column_stack([fields, app_codes[features.app]]).astype(np.int32)


def _commonest(used_by_each: list[list[Any]], *, fewest_users: int) -> list[Any]:
    users = Counter(value for used in used_by_each for value in used)
    return [value for value, count in users.most_common(_MOST_VALUES) if count >= fewest_users]


class Moments(NamedTuple):
    """Tables of samples and of encoded screenshots, and seven slots into each for each moment."""

    numbers: Floats
    codes: Ints
    frames: Floats
    slots: Ints  # -1 is padding.
    frame_slots: Ints

    @classmethod
    def blank(cls, shape: Shape) -> Self:
        """One moment of zeros, with the last value of each field."""
        slots = np.zeros((1, SLOTS), np.int64)
        return cls(
            numbers=np.zeros((1, shape.numbers), np.float32),
            codes=np.array([shape.values], np.int32) - 1,
            frames=np.zeros((1, shape.frame_width), np.float16),
            slots=slots,
            frame_slots=slots,
        )

    @property
    def has_frames(self) -> Bools:
        return np.asarray((self.frame_slots >= 0).any(axis=1))

    def take(self, moments: Ints | Bools | slice) -> "Moments":
        return self._replace(slots=self.slots[moments], frame_slots=self.frame_slots[moments])

    def blocks(self) -> list["Moments"]:
        """A few hundred at a time, which bounds the memory that scoring takes."""
        return [self.take(slice(at, at + _BLOCK)) for at in range(0, len(self.slots), _BLOCK)]

    def without_frames(self) -> "Moments":
        return self._replace(frame_slots=np.full_like(self.slots, -1))

    def for_trees(self, sizes: Sequence[int]) -> Floats:
        """Each moment's last sample, with its fields one-hot."""
        rows = self.slots[:, -1]
        widths = np.minimum(sizes, _MOST_COLUMNS)
        codes = self.codes[rows]
        one_hot = np.zeros((len(rows), widths.sum()), np.float32)
        first_columns = widths.cumsum() - widths
        columns = first_columns + np.where(codes < widths, codes, 0)  # Rare values count as unseen.
        np.put_along_axis(one_hot, columns, 1, axis=1)
        return np.hstack([self.numbers[rows], one_hot])

    def for_sensors(self) -> tuple[Ints, Floats, Ints]:
        """The slots, and the numbers and codes that they point into."""
        slots, rows = _rows_in_use(self.slots, len(self.numbers))
        return slots, self.numbers[rows], self.codes[rows]

    def for_screens(self) -> tuple[Ints, Floats]:
        """The slots, and the frames that they point into."""
        slots, rows = _rows_in_use(self.frame_slots, len(self.frames))
        return slots, self.frames[rows]


def _rows_in_use(slots: Ints, table_rows: int) -> tuple[Ints, Ints]:
    """The slots renumbered, and only the rows that they use. Most rows serve several moments."""
    used = np.zeros(table_rows + 1, np.bool_)  # The last is for padding.
    used[slots] = True
    (rows,) = used[:-1].nonzero()
    position = np.empty(table_rows + 1, np.int64)
    position[rows] = np.arange(len(rows))
    position[-1] = -1
    return position[slots], rows
