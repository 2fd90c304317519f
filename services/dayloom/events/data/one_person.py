"""Whether files that name no one can be one person's: where they overlap, they must agree."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.catalogue import describe
from dayloom.events.events import SECOND, Events, Kind
from dayloom.tables import Table

# What two files are compared on: the first of these that both have.
_COMPARED = {Kind.APP_OPEN: "app opens", Kind.SCREEN_ON: "screen-ons", Kind.UNLOCK: "unlocks"}
_TOLERANCE = 2 * SECOND  # Two loggers of one phone stamp an event a little apart.
_ENOUGH_TO_JUDGE = 5  # Fewer may be strays, unless they are much of their file.


@dataclass(frozen=True)
class _Moments:
    """One file's events of one kind, in time order."""

    table: Table
    time: Ints
    app: Ints  # The same for a package and its display name, where the catalogue knows both.
    names_packages: bool
    devices: frozenset[int]
    better_kinds: frozenset[Kind]  # Those of its kinds that come earlier in _COMPARED.


def check_one_person(person: Events, rows_by_table: Mapping[Table, Ints | slice]) -> None:
    """Raise `InputError` if two of the files that `person` was joined from disagree."""
    _, app_by_title = np.unique([describe(app).title for app in person.apps], return_inverse=True)
    is_package = np.array(["." in app and " " not in app for app in person.apps])

    files: dict[Kind, list[_Moments]] = {kind: [] for kind in _COMPARED}
    for table, rows in rows_by_table.items():
        events = person.take(rows)
        devices = () if events.device is None else np.unique(events.device).tolist()
        kinds: list[Kind] = []
        for kind in _COMPARED:
            own = np.flatnonzero(events.kind == kind)
            if not len(own):
                continue
            own = own[np.argsort(events.time[own], kind="stable")]
            moments = _Moments(
                table=table,
                time=events.time[own],
                app=app_by_title[events.app[own]],
                names_packages=bool(is_package[events.app[own]].mean() > 0.5),
                devices=frozenset(devices) - {0},
                better_kinds=frozenset(kinds),
            )
            files[kind].append(moments)
            kinds.append(kind)

    for kind, found in files.items():
        # Each file meets only the earlier one that reaches furthest, or a year of daily dumps
        # would make 66,000 pairs.
        found.sort(key=lambda moments: moments.time[0])
        furthest = None
        for moments in found:
            if furthest:
                _compare(furthest, moments, what=_COMPARED[kind])
            if not furthest or moments.time[-1] > furthest.time[-1]:
                furthest = moments


def _compare(first: _Moments, second: _Moments, *, what: str) -> None:
    if first.better_kinds & second.better_kinds:
        return
    if first.devices and second.devices and not first.devices & second.devices:
        return  # Each device has a timeline of its own.
    start = int(second.time[0])
    end = int(min(first.time[-1], second.time[-1]))
    if end - start <= _TOLERANCE:
        return

    by_app = first.names_packages == second.names_packages
    # One logger may miss what another records, so the sparser file is the one to find in the other.
    fewer, more = sorted(
        (_keys(each, start=start, end=end, by_app=by_app) for each in (first, second)), key=len
    )
    smaller_file = min(len(first.time), len(second.time))
    if len(fewer) < min(_ENOUGH_TO_JUDGE, smaller_file / 4):
        return
    near = more.searchsorted(fewer + _TOLERANCE, "right") - more.searchsorted(fewer - _TOLERANCE)
    matched = int(np.count_nonzero(near))
    if 2 * matched < len(fewer):
        raise InputError(
            f"{first.table} and {second.table} name no user, and tell of different things at the "
            f"same times: {matched:,} of {len(fewer):,} {what} match. If they are different "
            "people, pass --user-from file, or --user-from folder for a folder each. If they are "
            "one person's devices, give each file a device column"
        )


def _keys(moments: _Moments, *, start: int, end: int, by_app: bool) -> Ints:
    """The events from `start` to `end` as sorted numbers, near only where time and app are."""
    rows = slice(moments.time.searchsorted(start), moments.time.searchsorted(end, "right"))
    keys = moments.time[rows] - start
    if by_app:
        keys = keys + moments.app[rows] * (end - start + 2 * _TOLERANCE)
    return np.sort(keys)
