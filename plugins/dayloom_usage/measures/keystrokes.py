"""The typing measures of app uses, or of any spans of rows (Lee et al. 2025, appendix C)."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import SECOND, Events, Kind
from dayloom.events.timeline import Timeline


class Typing(NamedTuple):
    spans: Ints  # The spans in which a key was pressed.
    end: Ints  # When the last key of each was pressed.
    measures: dict[str, Floats]  # By name, with a value for each of those.


class Keystrokes:
    """Running counts of a log's keys, so that any span of rows is measured by subtraction."""

    def __init__(self, events: Events) -> None:
        is_key = (events.kind == Kind.KEY.value) | (events.kind == Kind.BACKSPACE.value)
        self._key_row = np.flatnonzero(is_key)
        self._key_time = events.time[self._key_row]
        is_backspace = events.kind[self._key_row] == Kind.BACKSPACE.value
        self._backspaces_before_key = np.append(0, np.cumsum(is_backspace))

    def counts(self, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """The characters and the backspaces from each start up to each end, in milliseconds."""
        first_key, stop_key = self._key_time.searchsorted(start), self._key_time.searchsorted(end)
        backspaces = self._backspaces_before_key[stop_key] - self._backspaces_before_key[first_key]
        return stop_key - first_key - backspaces, backspaces

    def in_uses(self, timeline: Timeline) -> Typing:
        """The typing in each use: before the next one, and before its own end if that is known."""
        uses = timeline.uses
        first_key = self._key_row.searchsorted(uses.row)
        stop_key = np.append(first_key, len(self._key_row))[1:]
        with_keys = np.flatnonzero((stop_key > first_key) & timeline.is_timed)
        until_end = self._key_time.searchsorted(uses.end[with_keys], "right")
        stop_key[with_keys] = np.minimum(stop_key[with_keys], until_end)
        return self._typing(first_key, stop_key)

    def between(self, first_row: Ints, stop_row: Ints) -> Typing:
        """The typing in each span of rows, from `first_row` up to but not including `stop_row`."""
        rows = self._key_row
        return self._typing(rows.searchsorted(first_row), rows.searchsorted(stop_row))

    def _typing(self, first_key: Ints, stop_key: Ints) -> Typing:
        spans = np.flatnonzero(stop_key > first_key)
        first_key, stop_key = first_key[spans], stop_key[spans]

        keystrokes = (stop_key - first_key).astype(float)
        before = self._backspaces_before_key
        backspaces = (before[stop_key] - before[first_key]).astype(float)
        characters = keystrokes - backspaces
        seconds = (self._key_time[stop_key - 1] - self._key_time[first_key]) / SECOND
        # A single key has no speed, and backspaces alone have no characters to divide by.
        nonzero_seconds = np.where(seconds > 0, seconds, np.nan)
        nonzero_characters = np.where(characters > 0, characters, np.nan)
        measures = {
            "backspaces": backspaces,
            "characters": characters,
            "keystrokes": keystrokes,
            "typing_seconds": seconds,
            "characters_per_second": characters / nonzero_seconds,
            "keystrokes_per_second": keystrokes / nonzero_seconds,
            "seconds_per_character": nonzero_seconds / nonzero_characters,
            "seconds_per_keystroke": nonzero_seconds / keystrokes,
            "keystrokes_per_character": keystrokes / nonzero_characters,
        }
        return Typing(spans=spans, end=self._key_time[stop_key - 1], measures=measures)
