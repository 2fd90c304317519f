"""A few days of made-up events, on which a servicer warms up its compiled code."""

import numpy as np

from dayloom.events.events import DAY, HOUR, SECOND, UNKNOWN_DURATION, Events, Kind

_START = 1_700_000_000 * SECOND
# Each event's kind, app and screen.
_SESSION = (
    (Kind.SCREEN_ON, 0, 0),
    (Kind.UNLOCK, 0, 0),
    (Kind.NOTIFICATION, 2, 0),
    (Kind.APP_OPEN, 2, 1),
    (Kind.APP_OPEN, 2, 2),
    (Kind.KEY, 2, 0),
    (Kind.APP_CLOSE, 2, 2),
    (Kind.APP_OPEN, 1, 1),
    (Kind.APP_OPEN, 2, 1),
    (Kind.SCREEN_OFF, 0, 0),
)


def example_events(days: int = 4) -> Events:
    """Three sessions a day, four hours apart, with five seconds between events."""
    starts = [_START + day * DAY + hour * HOUR for day in range(days) for hour in (0, 4, 8)]
    within_session = np.arange(len(_SESSION)) * 5 * SECOND
    time = np.add.outer(np.array(starts, np.int64), within_session).ravel()
    kinds, apps, screens = zip(*_SESSION, strict=True)
    return Events(
        time=time,
        kind=np.tile(np.array(kinds, np.uint8), len(starts)),
        app=np.tile(np.array(apps, np.int32), len(starts)),
        screen=np.tile(np.array(screens, np.int32), len(starts)),
        duration=np.full(len(time), UNKNOWN_DURATION, np.int32),
        apps=("", "com.android.chrome", "com.whatsapp"),
        screens=("", "MainActivity", "ConversationActivity"),
    )
