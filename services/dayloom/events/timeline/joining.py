"""Joins the tracks of a person's devices and loggers, and gives resumed uses rows of their own."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import LAST_SOURCE, UNKNOWN_DURATION, Events
from dayloom.events.timeline.look_ahead import SCREEN_CHANGE
from dayloom.events.timeline.periods import Periods, union
from dayloom.events.timeline.placing import Claims, ScreenOffRuns, place
from dayloom.events.timeline.sessions import NO_PERIOD, number_sessions
from dayloom.events.timeline.signals import NEVER
from dayloom.events.timeline.tracks import Layout, Track
from dayloom.limits import check_limit

MAX_TRACKS = 200


def track_codes(events: Events) -> Ints | None:
    """A number for each row that tells its track; None if the log has only one."""
    if events.device is None and events.source is None:
        return None
    codes = np.zeros(len(events), np.int32)
    if events.device is not None:
        codes += events.device * (LAST_SOURCE + 1)
    if events.source is not None:
        codes += events.source
    return None if (codes == codes[:1]).all() else codes


def rows_of_tracks(codes: Ints) -> list[Ints]:
    order = np.argsort(codes, kind="stable")
    starts = np.flatnonzero(np.diff(codes[order])) + 1
    check_limit("events", len(starts) + 1, most=MAX_TRACKS, unit="devices and sources")
    return np.split(order, starts)


def join(
    events: Events, tracks: list[Track], rows: list[Ints], *, resume: bool
) -> tuple[Layout, Bools]:
    """One layout, in which the use that began last is in front; and which uses are not opens."""
    layouts = [track.layout for track in tracks]
    sizes = [len(layout.row) for layout in layouts]
    offsets = np.cumsum(sizes) - sizes
    row = np.concatenate([own[layout.row] for own, layout in zip(rows, layouts, strict=True)])
    start = np.concatenate([layout.start for layout in layouts])
    resumed = np.concatenate([layout.resumed for layout in layouts])
    order = np.lexsort((row, resumed, start))
    end = np.concatenate([layout.end for layout in layouts])[order]
    claims = Claims(
        start=start[order],
        end=end,
        own_end=end,
        period=np.full(len(order), NO_PERIOD, np.int32),
        shows_screen=np.zeros(len(order), np.bool_),
    )
    pieces, _ = place(
        claims, Periods(start=start[:0], end=start[:0]), NEVER, 0 if resume else NEVER
    )
    use = order[pieces.claim]  # Into the tracks' uses, one track after another.
    first_piece = np.empty(len(order), np.int32)
    first_piece[order] = np.flatnonzero(~pieces.resumed)

    def renumbered(columns: list[Ints]) -> Ints:
        uses = [column + offset for column, offset in zip(columns, offsets, strict=True)]
        return first_piece[np.concatenate(uses)]

    view_row = np.concatenate([own[each.view_row] for own, each in zip(rows, layouts, strict=True)])
    runs = [layout.screen_off_runs for layout in layouts]
    run_start = np.concatenate([run.start for run in runs])
    run_order = np.argsort(run_start, kind="stable")
    timed = np.concatenate([layout.timed for layout in layouts])[use]
    spans = Periods(start=pieces.start, end=pieces.end)
    period = _period_of(pieces.start, union(track.sessions for track in tracks))
    needs_row = resumed[use] | pieces.resumed
    layout = Layout(
        row=row[use],
        start=pieces.start,
        end=pieces.end,
        session=number_sessions(spans, period, timed),
        resumed=needs_row,
        timed=timed,
        view_row=view_row,
        view_use=renumbered([layout.view_use for layout in layouts]),
        screen_on=union(layout.screen_on for layout in layouts),
        unlocked=union(layout.unlocked for layout in layouts),
        screen_off_runs=ScreenOffRuns(
            use=renumbered([run.use for run in runs])[run_order],
            start=run_start[run_order],
            end=np.concatenate([run.end for run in runs])[run_order],
        ),
        inserts=int(needs_row.sum()),
        ongoing=any(layout.ongoing for layout in layouts),
    )
    return layout, needs_row | _logged_twice(events, layout)


def _period_of(times: Ints, periods: Periods) -> Ints:
    period = periods.start.searchsorted(times, "right") - 1
    inside = times <= np.append(periods.end, -1)[period]
    return np.where(inside, period, NO_PERIOD).astype(np.int32)


def _logged_twice(events: Events, layout: Layout) -> Bools:
    """For each use, whether another logger of its device has just recorded the same open."""
    twice = np.zeros(len(layout.row), np.bool_)
    if events.source is not None:
        twice[1:] = layout.start[1:] <= layout.end[:-1] + SCREEN_CHANGE
        twice[1:] &= np.diff(events.source[layout.row]) != 0
        twice[1:] &= np.diff(events.app[layout.row]) == 0
        if events.device is not None:
            twice[1:] &= np.diff(events.device[layout.row]) == 0
    return twice


class Completed(NamedTuple):
    """Events with an open wherever a use is resumed, and the rows of uses and views in them."""

    events: Events
    use_row: Ints
    view_row: Ints
    view_use: Ints


def with_resumed_opens(events: Events, layout: Layout) -> Completed:
    """Plugins can then rely on every use having an open at its start."""
    resumed = np.flatnonzero(layout.resumed)
    before = events.time.searchsorted(layout.start[resumed], "right")
    added = before + np.arange(len(before))

    def moved(rows: Ints) -> Ints:
        return (rows + before.searchsorted(rows, "right")).astype(np.int32)

    use_row = moved(layout.row)
    use_row[resumed] = added

    # A use comes back on the screen that it last showed.
    last_shown = np.zeros(len(events), layout.view_row.dtype)  # `at` is slow with any other.
    np.maximum.at(last_shown, layout.row[layout.view_use], layout.view_row)
    shown = last_shown[layout.row[resumed]]
    copied = np.where(shown < before, shown, layout.row[resumed])
    completed = events.take(np.insert(np.arange(len(events)), before, copied))
    completed.time[added] = layout.start[resumed]
    completed.duration[added] = UNKNOWN_DURATION

    # A screen that was shown beneath another device's use is no view.
    view_row = moved(layout.view_row)
    use_in_front = use_row.searchsorted(view_row, "right") - 1
    in_front = layout.row[use_in_front] == layout.row[layout.view_use]
    view_row = np.sort(np.concatenate([view_row[in_front], added])).astype(np.int32)
    return Completed(
        events=completed,
        use_row=use_row,
        view_row=view_row,
        view_use=(use_row.searchsorted(view_row, "right") - 1).astype(np.int32),
    )
