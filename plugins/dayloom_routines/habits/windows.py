"""The times of day at which a habit is looked for."""

from typing import Literal, NamedTuple

from dayloom.events.events import DAY, HOUR, MINUTE

Anchor = Literal["waking", "bedtime", "clock"]

STEP = 30 * MINUTE  # Windows of the clock open this far apart.
NEAR = 15 * MINUTE  # How long "on waking" and "at bedtime" last.
_WIDTHS = (HOUR, 2 * HOUR, 3 * HOUR)


class Window(NamedTuple):
    """Times are milliseconds."""

    anchor: Anchor
    opens: int = 0  # For the clock: since the day began.
    closes: int = 0
    within: int = 0  # Otherwise: of the day's first or last use. With 0, that use alone counts.


CLOCK_WINDOWS = tuple(
    Window("clock", opens=opens, closes=opens + width)
    for width in _WIDTHS
    for opens in range(0, DAY - width + 1, STEP)
)
WINDOWS = (
    Window("waking"),
    Window("waking", within=NEAR),
    Window("bedtime"),
    Window("bedtime", within=NEAR),
    *CLOCK_WINDOWS,
)
FIRST_APP, ON_WAKING, LAST_APP, AT_BEDTIME, FIRST_CLOCK = range(5)  # Positions in WINDOWS.
