"""`dayloom sessions`."""

import numpy as np
import polars as pl

from dayloom.events.data import Data
from dayloom.events.events import SECOND, Events
from dayloom.events.frames import local_times, names
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.usage_pb2 import ListSessionsRequest, ListSessionsResponse


def sessions(call: Caller, data: Data) -> Answer:
    """Each screen session, with or without an app: its length, its apps, and any unlock."""

    def list_sessions(person: Events) -> Answer:
        response = call(ListSessionsRequest(events=encode(person)), ListSessionsResponse)
        return Answer(table=_table(person, response), response=response)

    return each_person(data.log, list_sessions)


def _table(person: Events, response: ListSessionsResponse) -> pl.DataFrame:
    def known(field: str) -> pl.Series:
        return pl.Series(np.asarray(getattr(response, field), np.int64)).replace(-1, None)

    uses = known("uses")
    session = np.repeat(np.arange(len(uses)), uses.fill_null(0).to_numpy())
    used = pl.DataFrame({"session": session, "apps": names(response.apps, response.app_indexes)})
    apps = used.unique(maintain_order=True).group_by("session").agg("apps")
    table = pl.DataFrame(
        {
            "session": np.arange(len(uses)),
            "time": local_times(person, response.starts_unix_ms),
            "seconds": (known("ends_unix_ms") - known("starts_unix_ms")).to_numpy() / SECOND,
            "unlocked": known("unlocked").cast(pl.Boolean),
            "glance": known("glances").cast(pl.Boolean),
            "uses": uses,
        }
    )
    return table.join(apps, on="session", how="left", maintain_order="left").select(
        "time",
        pl.col("seconds").fill_nan(None),
        "unlocked",
        "glance",
        "uses",
        pl.when(pl.col("uses").is_not_null()).then(pl.col("apps").fill_null([])),
    )
