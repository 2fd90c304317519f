"""Niimpy's side of features.py, in its own environment: `python niimpy_features.py LOG.parquet`."""

import json
import sys
import time

import pandas as pd
from niimpy.preprocessing import application, screen

DAILY = {"resample_args": {"rule": "1D"}}
STATUS = {"screen_off": 0, "screen_on": 1, "lock": 2, "unlock": 3}

log = pd.read_parquet(sys.argv[1]).assign(device="phone")
log = log.assign(datetime=log["time"], time=log["time"].astype("int64") / 1e3)
log.index = pd.DatetimeIndex(log["datetime"]).rename(None)
apps = log[log["event"] == "app_open"].rename(columns={"app": "application_name"})
states = log[log["event"] != "app_open"].assign(
    screen_status=log["event"].map(STATUS).dropna().astype(int).to_numpy()
)
each_app = {app: app for app in apps["application_name"].unique()}

started = time.perf_counter()
counts = application.app_count(apps.copy(), None, states.copy(), each_app, **DAILY)
application.app_duration(apps.copy(), None, states.copy(), each_app, **DAILY)
for feature in (
    screen.screen_count,
    screen.screen_duration,
    screen.screen_duration_mean,
    screen.screen_duration_median,
    screen.screen_duration_min,
    screen.screen_duration_max,
    screen.screen_duration_std,
):
    feature(states.copy(), None, **DAILY)
screen.screen_first_unlock(states.copy(), None)
seconds = time.perf_counter() - started
print(json.dumps([seconds, int(counts[counts["app_group"] != "off"]["count"].sum())]))
