"""What the formats built on Android's `UsageEvents` share."""

from collections.abc import Sequence

import polars as pl

from dayloom.tables import Table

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


def number_of(name: pl.Expr) -> pl.Expr:
    """Android's number for an event type given by name, or by text that ends in the number."""
    plain = name.cast(pl.String).str.strip_chars().str.to_lowercase().str.replace_all("[ -]", "_")
    written = plain.str.extract(r"(?:^|_)(\d+)(?:[.,]0+)?$").cast(pl.Int64, strict=False)
    return plain.replace_strict(_NUMBERS, default=written, return_dtype=pl.Int64)


def usage_events(table: Table, rows: pl.DataFrame, activity: Sequence[str]) -> pl.DataFrame:
    """A whole file's usage rows with `event` from `number`; `activity` tells screens apart.

    A stop trails its pause, often past the next screen's open. So it closes something only
    where the log holds no pause of that screen.
    """
    number = pl.col("number")
    is_paused = (number == PAUSED).any().over(activity)
    usage = rows.filter(number.is_in(list(_EVENTS)))
    if skipped := rows.height - usage.height:
        table.note(f"{table}: passed over {skipped:,} events that are not usage")
    return usage.filter((number != STOPPED) | ~is_paused).with_columns(
        event=number.replace_strict(_EVENTS, return_dtype=pl.String)
    )
