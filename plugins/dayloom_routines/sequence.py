"""A timeline as the sequence of screens that routines are made of."""

from dataclasses import dataclass

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel

END = 0  # The token after each session.
_DENSE_PAIRS = 1 << 20


@dataclass(frozen=True)
class ScreenSequence:
    """One step for each screen shown, with back-to-back repeats counted once, and END steps.

    A step covers the timeline's views from its `view` up to the next step's.
    """

    token: Ints  # Into `names`.
    view: Ints
    day: Ints  # The local date on which its session began.
    names: tuple[str, ...]  # "package/class", or the app alone.

    def span(self, timeline: Timeline, steps: Ints, length: int) -> tuple[Ints, Ints]:
        """When the runs of `length` screens from these steps began and ended."""
        start = timeline.events.time[timeline.views.row[self.view[steps]]]
        return start, timeline.view_end[self.view[steps + length] - 1]


def screen_name(app: str, screen: str) -> str:
    return screen if screen.startswith(f"{app}/") else f"{app}/{screen}" if screen else app


def screen_sequence(timeline: Timeline) -> ScreenSequence:
    events, views, uses = timeline.events, timeline.views, timeline.uses
    width = len(events.screens)
    pair = events.app.take(views.row).astype(np.int64) * width + events.screen.take(views.row)
    if len(events.apps) * width <= _DENSE_PAIRS:  # Counting is ten times faster than sorting.
        token_of = np.bincount(pair).astype(np.int32)
        pairs = np.flatnonzero(token_of)
    else:
        pairs, pair = np.unique(pair, return_inverse=True)
        token_of = np.ones(len(pairs), np.int32)
    spelled = [
        screen_name(events.apps[p // width], events.screens[p % width]) for p in pairs.tolist()
    ]
    names = ("", *sorted(set(spelled)))
    position = {name: token for token, name in enumerate(names)}
    token_of[token_of > 0] = [position[name] for name in spelled]

    session_day = timeline.day_of(uses.start[timeline.starts_session]).astype(np.int32)
    return ScreenSequence(*_steps(pair, token_of, views.use, uses.session, session_day), names)


@kernel
def _steps(
    pair: Ints, token_of: Ints, use: Ints, session: Ints, session_day: Ints
) -> tuple[Ints, Ints, Ints]:
    most = len(pair) + len(session_day)
    token, view, day = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    steps = 0
    for at in range(len(pair)):
        shown, here = token_of[pair[at]], session[use[at]]
        if steps == 0 or token[steps - 1] != shown:
            token[steps], view[steps], day[steps] = shown, at, session_day[here]
            steps += 1
        if at + 1 == len(pair) or session[use[at + 1]] != here:
            token[steps], view[steps], day[steps] = END, at + 1, session_day[here]
            steps += 1
    return token[:steps], view[:steps], day[:steps]
