"""Finds a table's header, and its columns under whichever name they were given."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dayloom.tables.cells import plain_name
from dayloom.tables.columns import Column, aliases

_SEPARATORS = (",", ";", "\t", "|")
_TITLE_LINES = 50  # How far down a header is looked for.


@dataclass(frozen=True)
class Layout:
    """Where a text table's rows start, and what its columns are called."""

    names: Sequence[str]
    separator: str = ","
    lines_before: int = 0

    def position(self, column: Column) -> int | None:
        """Where the column stands, under the first of its names that this table has."""
        names = [plain_name(name) for name in self.names]
        for alias in map(plain_name, aliases(column)):
            if alias in names:
                return names.index(alias)
        return None

    def has(self, columns: Sequence[Column]) -> bool:
        if len(self.names) < len(columns):
            return False
        return all(self.position(column) is not None for column in columns)


def split_lines(text: str) -> Iterator[Layout]:
    """Each of the first lines of a text, split by each separator."""
    for number, line in enumerate(text.split("\n")[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            cells = csv.reader([line.replace("\0", "")], delimiter=separator, skipinitialspace=True)
            yield Layout(names=next(cells, []), separator=separator, lines_before=number)


def possible_headers(text: str) -> list[Layout]:
    """Each line that could be the header: the earliest first, then the split with most cells."""
    headers = [replace(line, lines_before=line.lines_before + 1) for line in split_lines(text)]
    return sorted(headers, key=lambda header: (header.lines_before, -len(header.names)))
