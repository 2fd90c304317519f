"""A log's columns in the form that the timeline's kernels take."""

from typing import NamedTuple

from dayloom.arrays import Ints
from dayloom.events.events import Events


class EventColumns(NamedTuple):
    """The arrays of `Events`. A kernel can take a named tuple, but not a dataclass."""

    time: Ints
    kind: Ints
    app: Ints
    screen: Ints
    duration: Ints


def columns_of(events: Events) -> EventColumns:
    return EventColumns(
        time=events.time,
        kind=events.kind,
        app=events.app,
        screen=events.screen,
        duration=events.duration,
    )
