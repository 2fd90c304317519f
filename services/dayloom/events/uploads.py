"""Logs cut into the requests that phones would have sent."""

from collections.abc import Iterable, Iterator

import numpy as np

from dayloom.events.events import DAY, Events


def daily_uploads(people: Iterable[Events], history_days: int = 1) -> Iterator[Events]:
    """Each person's log as it stood at the end of each day, taking people in turn."""
    # The latest day comes first.
    logs = [(events, np.unique(events.time // DAY)[::-1]) for events in people]
    most_days = max((len(dates) for _, dates in logs), default=0)
    for turn in range(most_days):
        for events, dates in logs:
            if turn < len(dates):
                age = dates[turn] - events.time // DAY
                yield events.take((age >= 0) & (age < history_days))
