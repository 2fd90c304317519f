"""A pandas DataFrame reads alike with and without pyarrow."""

import pandas as pd
import polars as pl
import pytest

import dayloom
from dayloom.events.frames import own_table

TIMES = pd.Series(pd.to_datetime(["2024-03-31 00:30", "2024-03-31 09:00"])).dt.as_unit("s")


@pytest.mark.parametrize(
    "times",
    [
        TIMES,
        TIMES.astype(str),
        TIMES.astype("int64").astype("Int64"),
        TIMES.dt.tz_localize("UTC"),
        TIMES.dt.tz_localize("Europe/Berlin"),
    ],
)
def test_pyarrow_is_not_needed(times, monkeypatch):
    frame = pd.DataFrame(
        {
            "user": [7, 7],
            "time": times,
            "app": pd.Categorical(["Maps", "Mail"]),
            "screen": ["Route", None],
            "duration": pd.to_timedelta([90, None], unit="s"),
        }
    )
    expected = own_table(dayloom.read(frame, time_zone="Asia/Tokyo").people["7"])

    def needs_pyarrow(_):
        raise ImportError("pyarrow is required")

    monkeypatch.setattr(pl, "from_pandas", needs_pyarrow)
    assert own_table(dayloom.read(frame, time_zone="Asia/Tokyo").people["7"]).equals(expected)
