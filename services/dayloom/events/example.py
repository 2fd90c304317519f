"""A few days of made-up events, on which a servicer warms up its compiled code."""

import numpy as np

from dayloom.events.events import DAY, HOUR, SECOND, UNKNOWN_DURATION, Events, Kind

_START = 1_700_000_000 * SECOND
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
    starts = (np.arange(days)[:, None] * DAY + np.arange(3) * 4 * HOUR).reshape(-1, 1)
    time = (_START + starts + np.arange(len(_SESSION)) * 5 * SECOND).ravel()
    kind, app, screen = np.tile(np.array(_SESSION, np.int32), (len(starts), 1)).T.copy()
    return Events(
        *(time, kind.astype(np.uint8), app, screen, np.full(len(time), UNKNOWN_DURATION, np.int32)),
        apps=("", "com.android.chrome", "com.whatsapp"),
        screens=("", "MainActivity", "ConversationActivity"),
    )
