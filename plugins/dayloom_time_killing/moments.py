"""Moments as the models take them, in training and in serving alike."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from dayloom.arrays import Bools, Floats, Ints
from dayloom_time_killing.features import FIELDS, Features

_MOST_VALUES = 2_000
_MOST_COLUMNS = 64  # For each field, in the trees' one-hot form.


class Vocabulary:
    """Numbers the values of each field, and the apps. 0 is for the missing and the unseen."""

    def __init__(self, values: Sequence[Sequence[Any]]) -> None:
        self.values = values
        self.sizes = [len(each) + 1 for each in values]
        self._apps = {app: code for code, app in enumerate(values[-1], 1)}
        keys = [field << 32 | value for field, each in enumerate(values[:-1]) for value in each]
        codes = [code for each in values[:-1] for code in range(1, len(each) + 1)]
        order = np.argsort(keys)
        self._keys, self._codes = (
            np.append(np.take(keys, order), 2**62),
            np.append(np.take(codes, order), 0),
        )

    @classmethod
    def fit(cls, people: Sequence[Features]) -> Self:
        """Commonest first. An app that only one person uses could point at them: it is left out."""

        def commonest(used: list[list[Any]], least: int) -> list[Any]:
            users = Counter(value for values in used for value in values)
            return [value for value, n in users.most_common(_MOST_VALUES) if n >= least]

        fields = [
            [np.unique(column[column >= 0]).tolist() for column in each.fields.T] for each in people
        ]
        apps = [[each.apps[app] for app in np.unique(each.app) if app] for each in people]
        by_field = (commonest([own[field] for own in fields], 1) for field in range(len(FIELDS)))
        return cls([*by_field, commonest(apps, min(2, len(people)))])

    def codes(self, features: Features) -> Ints:
        keys = (np.arange(len(FIELDS), dtype=np.int64) << 32) + features.fields
        at = self._keys.searchsorted(keys)
        apps = np.array([self._apps.get(app, 0) for app in features.apps])[features.app]
        fields = np.where(self._keys[at] == keys, self._codes[at], 0)
        return np.column_stack([fields, apps]).astype(np.int32)


class Moments(NamedTuple):
    """Tables of samples and of encoded screenshots, and seven slots into each for each moment."""

    numbers: Floats
    codes: Ints
    frames: Floats
    slots: Ints  # -1 is padding.
    frame_slots: Ints

    @property
    def has_frames(self) -> Bools:
        return np.asarray((self.frame_slots >= 0).any(axis=1))

    def take(self, moments: Ints | Bools | slice) -> "Moments":
        return self._replace(slots=self.slots[moments], frame_slots=self.frame_slots[moments])

    def for_trees(self, sizes: Sequence[int]) -> Floats:
        """Each moment's last sample, with its fields one-hot."""
        rows = self.slots[:, -1]
        widths = np.minimum(sizes, _MOST_COLUMNS)
        codes = self.codes[rows]
        one_hot = np.zeros((len(rows), widths.sum()), np.float32)
        columns = widths.cumsum() - widths + np.where(codes < widths, codes, 0)
        np.put_along_axis(one_hot, columns, 1, axis=1)
        return np.hstack([self.numbers[rows], one_hot])

    def for_sensors(self, device: torch.device) -> list[Tensor]:
        return _gathered(self.slots, (self.numbers, self.codes), device)

    def for_screens(self, device: torch.device) -> list[Tensor]:
        return _gathered(self.frame_slots, (self.frames,), device)


def _gathered(slots: Ints, tables: Sequence[Any], device: torch.device) -> list[Tensor]:
    """The slots and only the rows that they use: moments overlap, so most rows serve several."""
    rows = np.unique(slots[slots >= 0])
    renumbered = np.where(slots >= 0, rows.searchsorted(slots), -1)
    arrays = (renumbered, *(table[rows] for table in tables))
    return [torch.from_numpy(array).to(device) for array in arrays]
