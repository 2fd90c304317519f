"""What the formats built on Android's `UsageEvents` share."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from dayloom.events.data.formats.common import each_word, note_other_events
from dayloom.tables import Table, plain_name

RESUMED = 1
PAUSED = 2
STOPPED = 23

# 28, the first unlock of storage after a start-up, is not a screen unlock.
_EVENTS = {
    RESUMED: "app_open",
    PAUSED: "app_close",
    3: "app_close",
    4: "app_open",
    7: "click",
    12: "notification",
    15: "screen_on",
    16: "screen_off",
    17: "lock",
    18: "unlock",
    STOPPED: "app_close",
    26: "shutdown",
    27: "startup",
}

_NUMBERS = {
    "activity_resumed": RESUMED,
    "move_to_foreground": RESUMED,
    "activity_paused": PAUSED,
    "move_to_background": PAUSED,
    "end_of_day": 3,
    "continue_previous_day": 4,
    "user_interaction": 7,
    "notification_interruption": 12,
    "screen_interactive": 15,
    "screen_non_interactive": 16,
    "keyguard_shown": 17,
    "keyguard_hidden": 18,
    "activity_stopped": STOPPED,
    "device_shutdown": 26,
    "device_startup": 27,
}
_WRITTEN_NUMBER = re.compile(r"(?:^|[\s_:])(\d{1,4})(?:[.,]0+)?\s*$")


def number_of(name: pl.Expr, own_names: Mapping[str, str] | None = None) -> pl.Expr:
    """Android's number for an event type given by name, or by text that ends in the number.

    `own_names` gives Android's name for each type that a format calls something else.
    """
    numbers = _NUMBERS | {own: _NUMBERS[android] for own, android in (own_names or {}).items()}

    def number(word: str) -> int | None:
        written = _WRITTEN_NUMBER.search(word)
        return numbers.get(plain_name(word), int(written[1]) if written else None)

    return each_word(name, number, pl.Int64())


def usage_events(table: Table, rows: pl.DataFrame, activity: Sequence[str]) -> pl.DataFrame:
    """A whole file's usage rows with `event` from `number`; `activity` tells screens apart.

    A stop trails its pause, often past the next screen's open. So it closes something only
    where the log holds no pause of that screen.
    """
    number = pl.col("number")
    phone = [column for column in ("user", "device") if column in rows]
    is_paused = (number == PAUSED).any().over([*phone, *activity])
    usage = rows.filter(number.is_in(list(_EVENTS)))
    note_other_events(table, rows.height - usage.height)
    return usage.filter((number != STOPPED) | ~is_paused).with_columns(
        event=number.replace_strict(_EVENTS, return_dtype=pl.String)
    )
