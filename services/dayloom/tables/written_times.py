"""Times as a file wrote them, before they are placed on a person's clock."""

from typing import NamedTuple

from dayloom.arrays import Ints

MS_PER_SECOND = 1_000
MS_PER_MINUTE = 60 * MS_PER_SECOND
MS_PER_HOUR = 60 * MS_PER_MINUTE
MS_PER_DAY = 24 * MS_PER_HOUR

# In place of an offset in minutes:
WALL_TIME = -32_768  # The time is what a clock showed, somewhere.
INSTANT = -32_767  # The time is UTC, and says nothing of the local clock.
UNREADABLE = -32_766


class Times(NamedTuple):
    stamp: Ints  # Milliseconds since 1970 on the clock that wrote them.
    offset: Ints  # That clock's minutes east of UTC, or one of the three marks above.
