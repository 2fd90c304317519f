"""A person's days as a table for each group, which is how they are measured and learned from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dayloom.arrays import Floats
from dayloom_stress.features.days import Day
from dayloom_stress.features.measures import CATEGORY, OFFSET


@dataclass(frozen=True)
class DayTable:
    dates: list[str]
    fingerprint: str
    partial: list[bool]
    groups: dict[str, Floats]  # Each has a row for each date.

    def take(self, rows: slice) -> Self:
        """These days, without the categories that none of them used."""
        groups = {name: values[rows] for name, values in self.groups.items()}
        return replace(
            self,
            dates=self.dates[rows],
            partial=self.partial[rows],
            groups={
                name: values
                for name, values in groups.items()
                if not name.startswith(CATEGORY) or values[:, OFFSET["count"]].any()
            },
        )

    def with_own_measures(self, by_date: Mapping[str, Day]) -> Self:
        own: dict[str, Floats] = {}
        for row, date in enumerate(self.dates):
            if date in by_date:
                for name, values in by_date[date].groups.items():
                    if name not in own:
                        own[name] = np.full((len(self.dates), 1), np.nan)
                    own[name][row] = values
        return replace(self, groups=self.groups | own)

    def days(self) -> list[Day]:
        """Each with every group. Nothing is copied."""
        return [self._day(row, _Row(self.groups, row)) for row in range(len(self.dates))]

    def summaries(self) -> Iterator[Day]:
        """Each day as callers store it, where a category stands only if it was used."""
        unused = {
            name: (values[:, OFFSET["count"]] == 0).tolist()
            for name, values in self.groups.items()
            if name.startswith(CATEGORY)
        }
        for row in range(len(self.dates)):
            used = {
                name: values[row]
                for name, values in self.groups.items()
                if not (name in unused and unused[name][row])
            }
            yield self._day(row, used)

    def _day(self, row: int, groups: Mapping[str, Floats]) -> Day:
        return Day(
            date=self.dates[row],
            fingerprint=self.fingerprint,
            groups=groups,
            partial=self.partial[row],
        )


class _Row(Mapping[str, Floats]):
    def __init__(self, groups: Mapping[str, Floats], row: int) -> None:
        self._groups = groups
        self._row = row

    def __getitem__(self, name: str) -> Floats:
        return self._groups[name][self._row]

    def __iter__(self) -> Iterator[str]:
        return iter(self._groups)

    def __len__(self) -> int:
        return len(self._groups)
