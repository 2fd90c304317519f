"""Uploading in pieces gives what one call gives."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dayloom
from dayloom.events.events import HOUR, MINUTE, Cursor
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode_cursor
from dayloom.simulation.people import simulate
from strategies import logs

LOCAL = dayloom.Local()


def uploaded(command, events, times, cursor=None, **options):
    """What a caller holds after each upload replaced its rows from `answer_from` on."""
    held, largest = None, 0
    for now in times:
        upload = events.upload(int(now), cursor)
        answer = LOCAL.run(command, upload, **options)
        if held is not None and command == "tasks":
            held = held.filter(
                pl.col("time").str.to_datetime(time_zone="UTC").dt.epoch("ms") < cursor.answer_from
            )
        elif held is not None:
            first_day = Timeline(upload).day_of(np.array([cursor.answer_from]))[0]
            held = held.filter(pl.col("date").cast(pl.Int32) < first_day)
        held = answer.table if held is None else pl.concat([held, answer.table])
        cursor, largest = decode_cursor(answer.response.cursor), max(largest, len(upload))
    return held, largest


CASES = [("usage", {"by": "app"}), ("usage", {"by": "day"}), ("tasks", {})]


@pytest.mark.parametrize(("command", "options"), CASES)
def test_regular_uploads_equal_one_call_and_stay_small(command, options):
    [events] = simulate(days=5, seed=3)
    step = 15 * MINUTE if command == "usage" else HOUR
    times = np.arange(events.time[0] + step, events.time[-1] + step, step)
    held, largest = uploaded(command, events, times, **options)
    assert held.equals(LOCAL.run(command, replace(events, as_of=int(times[-1])), **options).table)
    assert largest < len(events) / 2


@pytest.mark.parametrize(("command", "options"), CASES)
@given(events=logs(), data=st.data())
def test_any_uploads_of_any_log_equal_one_call(command, options, events, data):
    last = int(events.time[-1]) + data.draw(st.sampled_from([0, HOUR, 30 * HOUR]))
    times = sorted(data.draw(st.lists(st.integers(int(events.time[0]), last), max_size=5)))
    # The first upload of a log this short may not yet show which events the phone records.
    known = Cursor(signals=Timeline(events).cursor(0).signals)
    held, _ = uploaded(command, events, [*times, last], known, **options)
    assert held.equals(LOCAL.run(command, replace(events, as_of=last), **options).table)


def test_hourly_uploads_of_a_real_export_equal_one_call(public_data):
    [events] = dayloom.read(public_data / "exports/app-usage-120-days.csv.gz")
    events = events.take(slice(20_000, 24_000))
    times = np.arange(events.time[0] + HOUR, events.time[-1] + HOUR, HOUR)
    for command in ("tasks", "usage"):
        whole = LOCAL.run(command, replace(events, as_of=int(times[-1]))).table
        assert uploaded(command, events, times)[0].equals(whole)
