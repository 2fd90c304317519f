"""Beiwe's power state files. They show the screen, and no apps."""

from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.common import first_rows, plain, with_events
from dayloom.tables import USER, Table

_COLUMNS = ("timestamp", "event")
_EVENTS = {
    "screen turned on": "screen_on",
    "screen turned off": "screen_off",
    "device shut down signal received": "shutdown",
    "device reboot signal received": "shutdown",
    # On iOS:
    "unlocked": "unlock",
    "locked": "lock",
}
_POWER_EVENTS = r"^(power |device idle|charging$|unplugged$|full$)"


def recognises(table: Table) -> bool:
    # Beiwe's reachability table has the very same columns, so the events decide.
    if not table.has(*_COLUMNS) or table.has(*_COLUMNS, ("app", "launchid")):
        return False
    events = first_rows(table, _COLUMNS).select(plain("event")).to_series()
    return (events.is_in(list(_EVENTS)) | events.str.contains(_POWER_EVENTS)).any()


def read(table: Table) -> Iterator[pl.DataFrame]:
    rows = table.read(_COLUMNS, [USER]).rename({"timestamp": "time"}).with_columns(app=pl.lit(""))
    # A download has a folder PARTICIPANT/power_state, with a file for each hour.
    folder = table.path.resolve().parent if table.path else None
    if "user" not in rows and folder and folder.name == "power_state":
        rows = rows.with_columns(user=pl.lit(folder.parent.name))
    yield with_events(table, rows, "event", _EVENTS)
