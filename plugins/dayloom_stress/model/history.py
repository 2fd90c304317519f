"""What a model learns from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats
from dayloom_stress.features.day_table import DayTable
from dayloom_stress.features.days import Day, check_size, feature_matrix, group_names, scaled


class History(NamedTuple):
    """One person's days in order, and whether each reported one was stressed."""

    days: Sequence[Day]
    stressed: Mapping[str, bool]  # By date.
    table: DayTable | None = None  # The same days, if they are at hand in this quicker form.

    @classmethod
    def of_table(cls, table: DayTable, stressed: Mapping[str, bool]) -> "History":
        return cls(days=table.days(), stressed=stressed, table=table)

    def before(self, date: str) -> "History":
        return History(days=[day for day in self.days if day.date < date], stressed=self.stressed)

    def group_names(self) -> list[str]:
        return sorted(self.table.groups) if self.table else group_names(self.days)

    def inputs(self, rows: list[int], groups: Sequence[str]) -> Floats:
        """What a learner sees of these days, with a column for each of the groups' features."""
        check_size(len(self.days), groups)
        if self.table is None or not groups:
            return scaled(feature_matrix([self.days[row] for row in rows], groups))
        return scaled(np.hstack([self.table.groups[group] for group in groups]).take(rows, axis=0))
