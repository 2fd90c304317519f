"""Tells the remarks and totals that people put below a table from its last rows."""

import re
from collections.abc import Sequence

MOST_LINES = 30
_MARKED = re.compile(r"#|[-=_*`~]{3,}$|(source|notes?):", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_TIME = re.compile(r"(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{9,})[\d\sTZ:.+-]*([ap]m)?", re.IGNORECASE)

Cells = Sequence[str]


def count_notes(lines: Sequence[Cells], width: int, never_a_note: str | None) -> int:
    """How many of the last lines are notes or empty. In doubt a line is a row, and gets checked."""
    for at in reversed(range(len(lines))):
        is_row = never_a_note and re.search(never_a_note, " ".join(lines[at]))
        if is_row or (_filled(lines[at]) and not _is_note(lines[at], lines[:at], width)):
            return len(lines) - at - 1
    return len(lines)


def _filled(cells: Cells) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _is_note(cells: Cells, above: Sequence[Cells], width: int) -> bool:
    filled = _filled(cells)
    first = filled[0]
    set_apart = any(not _filled(line) for line in above[-3:])  # By an empty line.
    prose = " " in first and not first[0].isdigit()
    if len(filled) == 1:
        alone = width > 1 and first == cells[0].strip() and not first[0].isdigit()
        return bool(_MARKED.match(first)) or (alone and (prose or set_apart))

    # A line of several cells is judged against a few of the rows above it.
    rows = [line for line in above if len(_filled(line)) > 1][:5]
    if any(cells[0] == row[0] for row in rows):
        return False
    # Commas spread a sentence over cells, each of which then starts with a space.
    if prose and _spaced(cells) and not any(map(_spaced, rows)):
        return True
    if len(filled) < min((len(_filled(row)) for row in rows), default=0):
        return bool(_MARKED.match(first) or _TOTAL.fullmatch(first) or (prose and set_apart))
    # A full line that has a time is a row, even of a person or app named Total.
    return bool(_TOTAL.fullmatch(first)) and not any(map(_TIME.fullmatch, filled))


def _spaced(cells: Cells) -> bool:
    return all(cell.startswith(" ") for cell in cells[1:] if cell)
