"""Files that people take for a log, and what to tell them."""

import re

from dayloom.events.data.formats import takeout
from dayloom.tables import TIME, Table

# What Dayloom concludes, as opposed to what a phone records. A command whose table has `time` and
# `app` must have one of these sets of columns, or its output would be read back as opens.
_CONCLUSIONS = (
    ("predicted",),
    ("probability",),
    ("session", "task", "confidence"),
    ("opens", "seconds"),
)
_MEASURES = ("screen_seconds", "app_seconds")
_RECORDED = ("event", "event_type", "duration", "duration_s", "duration_seconds")

_APP = ("app", "app_name", "application", "package", "package_name")
_TOTAL = ("usage", "usage_time", "usage_minutes", "minutes", "seconds", "duration", "screen_time")
_EVENTS_NEEDED = "Dayloom needs the time of each use, which totals do not hold"


def is_result(table: Table) -> bool:
    """Whether one of Dayloom's commands wrote it as its answer."""
    if table.has("user", *_MEASURES):  # Measures may stand beside any columns of the user's own.
        return True
    start = ("user", "time", "app")
    if not table.has(*start) or table.has(*start, _RECORDED):
        return False
    return any(table.has(*start, *columns) for columns in _CONCLUSIONS)


def what_it_is(table: Table) -> str | None:
    """The end of a sentence that starts with the file's name; None for an unknown kind of file."""
    if table.is_database:
        return "is an SQLite database, but not Apple's knowledgeC.db; export its events as CSV"
    if is_result(table):
        return (
            "is a result that Dayloom wrote, not a log; give the log that it came from, "
            "or pass --reader dayloom to read its rows as app opens"
        )
    if table.has("total_usage") or re.search(r"(?i)created by\W+stayfree", table.head):
        return f"holds daily totals, as StayFree exports them; {_EVENTS_NEEDED}"
    if table.has("summary", "usage_time"):
        return "holds App Usage's daily totals; export its activity history instead"
    if table.has(_APP, ("date", "day"), _TOTAL) and not table.has(_APP, (*TIME, "start_time")):
        return f"holds daily totals; {_EVENTS_NEEDED}"
    if table.has(*takeout.COLUMNS):
        return (
            "is Google Takeout's activity of another product; give the file in its Android folder"
        )
    if re.search(r"(?i)<title>\s*my activity", table.head):
        return "is Google Takeout's My Activity as a web page; export it again as JSON"
    if table.has("timestamp", "device_id"):
        return "is not one of the AWARE tables that hold usage: screen, foreground and keyboard"
    return None
