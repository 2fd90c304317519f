"""Opens that a logger leaves out because it writes only changes of the app in front.

AWARE writes no row when the phone is unlocked into the app that it was locked in. That shows only
once its foreground and screen tables are joined.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.events.events import DAY, SECOND, UNKNOWN_DURATION, Events, Kind
from dayloom.tables import tidy

CHANGES_ONLY = "changes_only"  # A reader gives this column to the frames of such a logger's opens.
_LOGGING_DELAY = 2 * SECOND  # An open this soon after an unlock is what the phone was unlocked to.
_LONGEST_SILENCE = DAY  # After that, it is likelier that apps are no longer being logged.


class SilentReturns:
    """Learns whose opens come from such a logger, and then adds the missing ones."""

    def __init__(self) -> None:
        self._people: set[str] = set()

    def watch(self, frames: Iterable[pl.DataFrame], user: str) -> Iterator[pl.DataFrame]:
        for frame in frames:
            if CHANGES_ONLY in frame:
                named = frame["user"].cast(pl.String).drop_nulls() if "user" in frame else None
                self._people.update(map(tidy, [user] if named is None else named.unique()))
            yield frame

    def added_to(self, events: Events) -> Events:
        if events.user not in self._people:
            return events
        unlocks, apps = _returns(events)
        copies = np.ones(len(events), np.int64)
        copies[unlocks] = 2
        longer = events.take(np.repeat(np.arange(len(events)), copies))
        opens = np.cumsum(copies)[unlocks] - 1  # The second copy of each unlock becomes the open.
        kind = longer.kind.copy()
        app = longer.app.copy()
        kind[opens] = Kind.APP_OPEN
        app[opens] = apps
        return replace(longer, kind=kind, app=app)


def _returns(events: Events) -> tuple[Ints, Ints]:
    """The rows of the unlocks that return to an app, and that app."""
    columns = {name: getattr(events, name) for name in ("time", "kind", "app", "duration")}
    device = pl.lit(0) if events.device is None else pl.Series(events.device)
    rows = pl.DataFrame(columns).with_columns(device=device).with_row_index("row")
    rows = rows.sort("time", maintain_order=True)

    time = pl.col("time")
    kind = pl.col("kind")
    is_open = kind == Kind.APP_OPEN.value
    is_unlock = kind == Kind.UNLOCK.value
    goes_dark = kind.is_in([Kind.SCREEN_OFF.value, Kind.LOCK.value])
    # Another log of the same phone may say when a use ended.
    has_ended = kind.is_in([Kind.APP_CLOSE.value, Kind.SHUTDOWN.value, Kind.STARTUP.value])
    has_ended |= is_open & (pl.col("duration") != UNKNOWN_DURATION)

    def latest(wanted: pl.Expr, value: pl.Expr = time) -> pl.Expr:
        return pl.when(wanted).then(value).forward_fill().over("device")

    opened = latest(is_open)
    next_open = pl.when(is_open).then(time).backward_fill().over("device")
    returns = rows.with_columns(front=latest(is_open, pl.col("app"))).filter(
        is_unlock,
        opened < latest(goes_dark),
        opened > latest(has_ended).fill_null(0),
        time - opened <= _LONGEST_SILENCE,
        (next_open - time > _LOGGING_DELAY).fill_null(True),
    )
    return returns["row"].to_numpy(), returns["front"].to_numpy()
