"""How to read a log."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypedDict

from dayloom.errors import InputError
from dayloom.events.clock import find_zone
from dayloom.events.events import Cursor
from dayloom.options import check_options
from dayloom.tables import DateOrder


class ReadOptions(TypedDict, total=False):
    """How to read a log. Each has a command-line option of the same name."""

    time_zone: str | None  # For rows with neither an offset nor a zone of their own.
    date_order: DateOrder | None
    reader: str | None  # The format's name, where it should not be recognised from the header.
    user_from: Literal["file", "folder"] | None  # For files that have no user column.
    catalogue: str | Path | Mapping[str, str] | None  # Categories by app.
    exclude: Sequence[str] | None  # Apps that do not count as usage.
    day_start_hour: int | None
    as_of: datetime | str | None  # What time it is now, for a log that is still going on.
    cursor: Cursor | None  # From the last answer, when uploading in pieces.


# These decide how rows become events. The others can be applied to the events afterwards.
ROW_OPTIONS = ("time_zone", "date_order", "reader", "user_from")


def check_reading(options: Mapping[str, Any]) -> None:
    check_options(options, ReadOptions.__annotations__)
    zone = options.get("time_zone")
    if zone and find_zone(zone) is None:
        raise InputError(f"time zone {zone!r} is unknown; use a name such as Europe/London")
    if not 0 <= (options.get("day_start_hour") or 0) <= 23:
        raise InputError("the hour at which a day starts must be 0 to 23")
