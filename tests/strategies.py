"""Logs for property tests, as unruly as real ones."""

import numpy as np
from hypothesis import strategies as st

from dayloom.events.events import Events, Kind

APPS = (
    "",
    "Gboard",
    "com.android.chrome",
    "com.android.launcher3",
    "com.whatsapp",
    "com.yelp.android",
)
_START = 1_711_756_800_000  # Two days before Europe's clocks go forward.
_GAPS = [0, 0, 500, 1_500, 3_000, 20_000, 60_000, 400_000, 3_600_000, 11_000_000, 40_000_000]
_DEVICE = [Kind.SCREEN_ON, Kind.SCREEN_OFF] * 3 + [
    Kind.UNLOCK,
    Kind.LOCK,
    Kind.SHUTDOWN,
    Kind.STARTUP,
]


@st.composite
def logs(draw, max_size=60):
    in_apps = [Kind.APP_OPEN] * 8 + draw(st.sampled_from([[], [Kind.APP_CLOSE] * 4 + [Kind.KEY]]))
    kinds = in_apps + draw(st.sampled_from([[], _DEVICE]))
    row = st.tuples(
        st.sampled_from(_GAPS),
        st.sampled_from(kinds),
        st.integers(1, len(APPS) - 1),
        st.integers(0, draw(st.sampled_from([0, 2]))),
        st.sampled_from(draw(st.sampled_from([[-1], [-1, 0, 5_000, 4_000_000]]))),
    )
    rows = draw(
        st.lists(row, min_size=draw(st.sampled_from([1, max_size // 2])), max_size=max_size)
    )
    gap, kind, app, screen, duration = np.array(rows, np.int32).T.copy()
    app[np.isin(kind, _DEVICE)] = 0
    screen[kind > Kind.APP_CLOSE] = 0
    duration[kind != Kind.APP_OPEN] = -1
    time = _START + np.cumsum(gap, dtype=np.int64)
    zone = draw(st.sampled_from(["", "Europe/Berlin", "Asia/Kathmandu"]))
    columns = (time, kind.astype(np.uint8), app, screen, duration)
    return Events(*columns, APPS, ("", "One", "Two"), time_zone=zone, user="me")
