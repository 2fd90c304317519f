"""Finds a table's header, and its columns under whichever name they were given."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice

from dayloom.tables.cells import plain_name
from dayloom.tables.columns import Column, aliases
from dayloom.tables.source import EMPTY_ROW

_SEPARATORS = (",", ";", "\t", "|")
_LONGEST_HEADER = 64 * 1024
_TITLE_LINES = 50  # How far down a header is looked for, without counting empty rows.


@dataclass(frozen=True)
class Layout:
    """Where a text table's rows start, and what its columns are called."""

    names: Sequence[str]
    separator: str = ","
    lines_before: int = 0
    sheet: int = 0  # Which of a workbook's sheets.

    @cached_property
    def plain_names(self) -> list[str]:
        return [plain_name(name) for name in self.names]

    @cached_property
    def _positions(self) -> dict[str, int]:
        """Where each name first stands, by its plain name and by its letters alone."""
        positions: dict[str, int] = {}
        for position, name in enumerate(self.plain_names):
            positions.setdefault(name, position)
        for position, name in enumerate(self.plain_names):
            positions.setdefault(name.replace("_", ""), position)
        return positions

    def position(self, column: Column) -> int | None:
        """Where the column stands, under the first of its names that this table has."""
        for spelling in _spellings(aliases(column)):
            if spelling in self._positions:
                return self._positions[spelling]
        return None

    def has(self, columns: Sequence[Column]) -> bool:
        if len(self.names) < len(columns):
            return False
        return all(self.position(column) is not None for column in columns)


@lru_cache(maxsize=1_024)
def _spellings(names: tuple[str, ...]) -> list[str]:
    """`start_time`, `Start Time` and `startTime` are one name."""
    plain = [plain_name(name) for name in names]
    return [*plain, *(name.replace("_", "") for name in plain)]


def split_lines(text: str) -> Iterator[Layout]:
    """Each of the first lines of a text, split by each separator."""
    filled = ((at, line) for at, line in enumerate(text.split("\n")) if line.strip(EMPTY_ROW))
    for number, line in islice(filled, _TITLE_LINES):
        for separator in [each for each in _SEPARATORS if each in line] or _SEPARATORS[:1]:
            cells = csv.reader(
                [line[:_LONGEST_HEADER].replace("\0", "")],
                delimiter=separator,
                skipinitialspace=True,
            )
            yield Layout(names=next(cells, []), separator=separator, lines_before=number)


def possible_headers(text: str, sheet: int = 0) -> list[Layout]:
    """Each line that could be the header: the earliest first, then the split with most cells."""
    headers = [
        replace(line, lines_before=line.lines_before + 1, sheet=sheet) for line in split_lines(text)
    ]
    return sorted(headers, key=lambda header: (header.lines_before, -len(header.names)))
