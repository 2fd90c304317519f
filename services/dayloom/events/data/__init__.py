"""What a command is given: `Data`, the `Log` that it reads as, and the tables beside that log.

Plugins import from this package, and not from the modules within it.
"""

from dayloom.events.data.given import Data, read
from dayloom.events.data.log import DEFAULT_USER, Log
from dayloom.events.data.options import ReadOptions
from dayloom.events.data.side_tables import MatchedRows, local_days, match_people, real_times
from dayloom.limits import MEGABYTE

# Once glibc has freed a block this large, it keeps smaller ones to use again. Otherwise each copy
# of a long log's columns is fresh pages from the system, which is a quarter of an analysis's time.
bytes(30 * MEGABYTE)

__all__ = [
    "DEFAULT_USER",
    "Data",
    "Log",
    "MatchedRows",
    "ReadOptions",
    "local_days",
    "match_people",
    "read",
    "real_times",
]
