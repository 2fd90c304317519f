"""A timeline as the sequence of screens that routines are made of."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel

END = 0  # The token after each session.
_MAX_COUNTED_PAIRS = 1 << 20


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
        first_view = self.view[steps]
        last_view = self.view[steps + length] - 1
        return timeline.events.time[timeline.views.row[first_view]], timeline.view_end[last_view]


class _Views(NamedTuple):
    """A timeline's views. The kernel follows these references, which saves copying columns."""

    pair: Ints  # For each view, a code for its app and screen together.
    use: Ints  # For each view.
    token_of_pair: Ints
    session_of_use: Ints
    day_of_session: Ints


def screen_name(app: str, screen: str) -> str:
    if not screen:
        return app
    if screen.startswith(f"{app}/"):
        return screen
    return f"{app}/{screen}"


def screen_sequence(timeline: Timeline) -> ScreenSequence:
    pair, name_of_pair = _named_pairs(timeline)
    # Two pairs can be spelled alike, and then share a token.
    names = ("", *sorted(set(name_of_pair.values())))
    token_of_name = {name: token for token, name in enumerate(names)}
    token_of_pair = np.zeros(max(name_of_pair, default=0) + 1, np.int32)
    token_of_pair[list(name_of_pair)] = [token_of_name[name] for name in name_of_pair.values()]

    session_starts = timeline.uses.start[timeline.starts_session]
    views = _Views(
        pair=pair,
        use=timeline.views.use,
        token_of_pair=token_of_pair,
        session_of_use=timeline.uses.session,
        day_of_session=timeline.day_of(session_starts).astype(np.int32),
    )
    token, view, day = _steps(views)
    return ScreenSequence(token=token, view=view, day=day, names=names)


def _named_pairs(timeline: Timeline) -> tuple[Ints, dict[int, str]]:
    """A code for each view's app and screen together, and the name of each code that occurs."""
    events, rows = timeline.events, timeline.views.row
    screen_count = len(events.screens)
    pair = events.app.take(rows).astype(np.int64) * screen_count + events.screen.take(rows)
    if len(events.apps) * screen_count <= _MAX_COUNTED_PAIRS:
        distinct = np.flatnonzero(np.bincount(pair))  # Ten times faster than sorting.
        codes = distinct.tolist()
    else:
        distinct, pair = np.unique(pair, return_inverse=True)
        codes = list(range(len(distinct)))
    apps, screens = np.divmod(distinct, screen_count)
    names = {
        code: screen_name(events.apps[app], events.screens[screen])
        for code, app, screen in zip(codes, apps.tolist(), screens.tolist(), strict=True)
    }
    return pair, names


@kernel
def _steps(views: _Views) -> tuple[Ints, Ints, Ints]:
    """The columns `token`, `view` and `day` of a `ScreenSequence`."""
    view_count = len(views.pair)
    most_steps = view_count + len(views.day_of_session)
    token = np.empty(most_steps, np.int32)
    first_view = np.empty(most_steps, np.int32)
    day = np.empty(most_steps, np.int32)
    steps = 0
    for view in range(view_count):
        shown = views.token_of_pair[views.pair[view]]
        session = views.session_of_use[views.use[view]]
        if steps == 0 or token[steps - 1] != shown:
            token[steps] = shown
            first_view[steps] = view
            day[steps] = views.day_of_session[session]
            steps += 1
        if view + 1 == view_count or views.session_of_use[views.use[view + 1]] != session:
            token[steps] = END
            first_view[steps] = view + 1
            day[steps] = views.day_of_session[session]
            steps += 1
    return token[:steps], first_view[:steps], day[:steps]
