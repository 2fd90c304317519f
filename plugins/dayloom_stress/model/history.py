"""What a model learns from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dayloom_stress.features.days import Day


class History(NamedTuple):
    """One person's days in order, and whether each reported one was stressed."""

    days: Sequence[Day]
    stressed: Mapping[str, bool]  # By date.

    def before(self, date: str) -> "History":
        return self._replace(days=[day for day in self.days if day.date < date])
