"""What happened in each screen session."""

from functools import cached_property

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import SECOND
from dayloom.events.timeline import Periods, Timeline
from dayloom_usage.signals import Needs, Visibility

NO_SESSION = -1
_WAKING = SECOND  # An app may open this long before the screen is said to be on.


class Sessions:
    """The timeline's sessions, with their uses and unlocks."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.visibility = Visibility(timeline)
        self.periods = timeline.sessions

    def __len__(self) -> int:
        return len(self.periods.start)

    def can_show(self, needs: Needs) -> Bools:
        """Whether the log could show this as each session began."""
        start = self.periods.start
        return self.visibility.throughout(Periods(start=start, end=start), needs)

    @cached_property
    def of_use(self) -> Ints:
        """The session of each use, or NO_SESSION for one with the screen off."""
        uses = self._timeline.uses
        later = self.periods.start.searchsorted(uses.start, "right")
        latest_end = np.append(-1, self.periods.end)[later]
        next_start = np.append(self.periods.start, np.iinfo(np.int64).max)[later]
        inside = uses.start < latest_end + (uses.end == uses.start)
        wakes_screen = next_start <= np.maximum(uses.end - 1, uses.start + _WAKING)
        return np.select([inside, wakes_screen], [later - 1, later], NO_SESSION)

    @cached_property
    def use_counts(self) -> Ints:
        return np.bincount(self.of_use[self.of_use != NO_SESSION], minlength=len(self))

    @cached_property
    def unlocked(self) -> Bools:
        unlocks = self._timeline.unlocked.start
        session = self.periods.start.searchsorted(unlocks, "right") - 1
        return np.bincount(session[session >= 0], minlength=len(self)) > 0

    @cached_property
    def is_glance(self) -> Bools:
        """The screen came on, but the phone was not unlocked and no app was opened."""
        return self.can_show(Needs.GLANCES) & ~self.unlocked & (self.use_counts == 0)
