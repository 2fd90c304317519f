"""How to read a log."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal, TypedDict

from dayloom.errors import InputError
from dayloom.events.clock import find_zone
from dayloom.events.events import Cursor, Kind
from dayloom.options import check_options
from dayloom.tables import DateOrder

IGNORE = "ignore"  # In `device_rows`, for a row that is neither an app nor an event.


class ReadOptions(TypedDict, total=False):
    """How to read a log. Each has a command-line option of the same name."""

    time_zone: str | None  # For rows with neither an offset nor a zone of their own.
    date_order: DateOrder | None
    reader: str | None  # The format's name, where it should not be recognised from the header.
    user_from: Literal["file", "folder"] | None  # For files that name a device, or no one.
    device_rows: Mapping[str, str] | None  # The event of each name that stands among the apps.
    catalogue: str | Path | Mapping[str, str] | None  # Categories by app.
    exclude: Sequence[str] | None  # Apps that do not count as usage.
    day_start_hour: int | None
    first_day: date | str | None  # The first and last local day to answer about.
    last_day: date | str | None
    as_of: datetime | str | None  # What time it is now, for a log that is still going on.
    cursor: Cursor | None  # From the last answer, when uploading in pieces.


# These decide how rows become events. The others can be applied to the events afterwards.
ROW_OPTIONS = ("time_zone", "date_order", "reader", "user_from", "device_rows")


def check_reading(options: Mapping[str, Any]) -> None:
    check_options(options, ReadOptions.__annotations__)
    zone = options.get("time_zone")
    if zone and find_zone(zone) is None:
        raise InputError(f"time zone {zone!r} is unknown; use a name such as Europe/London")
    if not 0 <= (options.get("day_start_hour") or 0) <= 23:
        raise InputError("the hour at which a day starts must be 0 to 23")
    _check_device_rows(options.get("device_rows") or {})


def _check_device_rows(device_rows: object) -> None:
    if not isinstance(device_rows, Mapping) or not all(isinstance(n, str) for n in device_rows):
        raise InputError("device_rows must give an event for each name, as {'Dark': 'screen_off'}")
    events = [*(kind.name.lower() for kind in Kind), IGNORE]
    for name, event in device_rows.items():
        if event not in events:
            raise InputError(
                f"the device row {name!r} must be one of {', '.join(events)}, not {event!r:.40}"
            )
