"""Logs cut into the requests that phones would have sent."""

from collections.abc import Iterable, Iterator

import numpy as np

from dayloom.events.events import DAY, Events


def daily_uploads(people: Iterable[Events], history_days: int = 1) -> Iterator[Events]:
    """Each person's log as it stood at the end of each day, taking people in turn."""
    days = [(events, np.unique(events.time // DAY)[::-1]) for events in people]
    for turn in range(max((len(dates) for _, dates in days), default=0)):
        for events, dates in days:
            if turn < len(dates):
                age = dates[turn] - events.time // DAY
                yield events.take((age >= 0) & (age < history_days))
