"""The table of the paper's authors (their `test_data.csv`), as Dayloom's own."""

import polars as pl

from dayloom.tables import Table

COLUMNS = ("PID", "record_time", "fg_package")
_RENAMED = {
    "PID": "user",
    "record_time": "time",
    "fg_package": "app",
    "battery_level": "battery",
    "strm_vol_music": "volume_music",
    "strm_vol_noti": "volume_notification",
    "strm_vol_ring": "volume_ring",
    "strm_vol_sys": "volume_system",
    "strm_vol_voicecall": "volume_call",
    "battery_charging_state": "charger",
    "network_type": "network",
    "ringer_mode": "ringer",
    "audio_mode": "audio_mode",
    "call_state": "call_state",
    "transportation_mode": "movement",
    "is_wifi_available": "wifi_available",
    "is_mobile_available": "mobile_available",
    "kill_time": "killing_time",
    "file_name": "screenshot",
}
_RESPELLED = {"charger": {"not charging": "none"}, "movement": {"static": "still"}}


def as_own_table(table: Table) -> Table:
    """Its samples. Its counts of events are left out: features come from events themselves."""
    rows = table.read(COLUMNS, list(_RENAMED)).rename(_RENAMED, strict=False)
    respelled = [pl.col(name).replace(words) for name, words in _RESPELLED.items() if name in rows]
    rows = rows.with_columns(respelled, event=pl.lit("sample"))
    if table.path and "screenshot" in rows:
        folder = table.path.parent
        images = {file.stem: str(file.relative_to(folder)) for file in folder.rglob("*.jpg")}
        found = pl.col("screenshot").replace_strict(images, default=None, return_dtype=pl.String)
        rows = rows.with_columns(found)
    return table.with_rows(rows)
