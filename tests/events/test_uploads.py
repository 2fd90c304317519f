"""Uploading in pieces gives what one call gives."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dayloom
from dayloom.events.events import HOUR, MINUTE, Cursor
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode_cursor, encode
from dayloom.simulation.people import simulate
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse
from dayloom.v1.stress_pb2 import SummarizeRequest, SummarizeResponse
from dayloom.v1.usage_pb2 import (
    CountUsageRequest,
    CountUsageResponse,
    ListSessionsRequest,
    ListSessionsResponse,
)
from strategies import logs

LOCAL = dayloom.Local()


def uploaded(command, events, times, cursor=None, **options):
    """What a caller holds after each upload replaced its rows from `answer_from` on."""
    held, largest = None, 0
    for now in times:
        upload = events.upload(int(now), cursor)
        answer = LOCAL.run(command, upload, **options)
        if held is not None and command in ("tasks", "sessions"):
            held = held.filter(
                pl.col("time").str.to_datetime(time_zone="UTC").dt.epoch("ms") < cursor.answer_from
            )
        elif held is not None:
            first_day = Timeline(upload).day_of(np.array([cursor.answer_from]))[0]
            held = held.filter(pl.col("date").cast(pl.Int32) < first_day)
        held = answer.table if held is None else pl.concat([held, answer.table], how="diagonal")
        cursor, largest = decode_cursor(answer.response.cursor), max(largest, len(upload))
    return held, largest


CASES = [("usage", {"by": "app"}), ("usage", {"by": "day"}), ("tasks", {})]


@pytest.mark.parametrize(("command", "options"), [*CASES, ("sessions", {})])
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


METHODS = {
    "usage": (CountUsageRequest, CountUsageResponse),
    "segmentation": (SegmentRequest, SegmentResponse),
    "stress": (SummarizeRequest, SummarizeResponse),
    "sessions": (ListSessionsRequest, ListSessionsResponse),
}


def send(method, events):
    request, response = METHODS[method]
    return decode_cursor(LOCAL.call(request(events=encode(events)), response).cursor)


@pytest.fixture(scope="module")
def phone():
    """A log, and two times at which it is uploaded."""
    [events] = simulate(days=6, seed=3)
    return events, int(events.time[len(events) // 2]), int(events.time[-1])


@pytest.mark.parametrize("method", METHODS)
def test_a_new_zone_needs_the_old_offset_too(method, phone):
    events, first, second = phone
    cursor = send(method, replace(events, time_zone="Asia/Tokyo").upload(first))
    moved = replace(events, time_zone="UTC").upload(second, cursor)
    with pytest.raises(dayloom.DayloomError, match="send utc_offsets"):
        send(method, moved)
    travelled = replace(moved, utc_offsets=((0, 9 * HOUR), (first + HOUR, 0)))
    assert send(method, travelled).answer_from > cursor.answer_from


@pytest.mark.parametrize("method", METHODS)
def test_late_events_are_refused_but_the_whole_history_is_not(method, phone):
    events, first, second = phone
    cursor = send(method, events.take(slice(50, None)).upload(first))
    late = (np.arange(len(events)) < 50) | (events.time >= cursor.resend_from)
    for rows in (late, slice(None)):
        with pytest.raises(dayloom.DayloomError, match="came late, send the whole log again"):
            send(method, replace(events.take(rows), as_of=second, cursor=cursor))
    history = replace(events.take(slice(50, None)), as_of=second, cursor=cursor)
    assert send(method, history) == send(method, history.upload(second, cursor))


def test_a_late_event_in_the_part_that_is_sent_again_is_refused(phone):
    events, first, second = phone
    row = events.time.searchsorted(send("usage", events.upload(first)).answer_from) - 1
    cursor = send("usage", events.take(np.arange(len(events)) != row).upload(first))
    with pytest.raises(dayloom.DayloomError, match="not those that were answered"):
        send("usage", events.upload(second, cursor))


@pytest.mark.parametrize("method", METHODS)
def test_a_cursor_from_a_fast_clock_is_refused(method, phone):
    events, first, second = phone
    month = 30 * 24 * HOUR
    cursor = send(method, replace(events, time=events.time + month).upload(first + month))
    with pytest.raises(dayloom.DayloomError, match="clock was or is wrong; send the whole log"):
        send(method, events.upload(second, cursor))


@pytest.mark.parametrize(("giver", "taker"), list(permutations(METHODS, 2)))
def test_another_methods_cursor_is_refused(giver, taker, phone):
    events, first, second = phone
    with pytest.raises(dayloom.DayloomError, match="from another method"):
        send(taker, events.upload(second, send(giver, events.upload(first))))


def test_times_in_another_unit_are_refused(phone):
    events, _, now = phone
    for unit, time in (("seconds", events.time // 1000), ("microseconds", events.time * 1000)):
        with pytest.raises(dayloom.DayloomError, match=f"holds {unit}"):
            send("usage", replace(events, time=time, as_of=now))
    with pytest.raises(dayloom.DayloomError, match="as_of lies in 1970"):
        send("usage", replace(events, as_of=now // 1000))


def test_a_quiet_device_adds_the_same_coverage_in_uploads():
    def glance(hour, device):
        start = datetime(2024, 5, 6, tzinfo=UTC) + timedelta(hours=hour)
        return [
            {"time": start + timedelta(minutes=minute), "event": event, "app": "", "device": device}
            for minute, event in enumerate(["screen_on", "screen_off"])
        ]

    # The tablet's logger is on through the first midnight, and the phone's stops before it.
    hours = {"tablet": [20, 30, 40, 50], "phone": [21, 22, 38, 49]}
    [events] = dayloom.read(
        [row for name in hours for at in hours[name] for row in glance(at, name)]
    )
    times = [int(events.time[0]) + hour * HOUR for hour in (21, 25, 31)]
    held, _ = uploaded("usage", events, times, by="day")
    assert held.equals(LOCAL.usage(replace(events, as_of=times[-1]), by="day").table)


@pytest.mark.parametrize("command", ["tasks", "sessions"])
def test_a_device_that_was_dark_before_an_upload_stays_dark(command):
    start = datetime(2024, 5, 6, tzinfo=UTC)
    lines = [(0, "tablet", "screen_on", ""), (1, "tablet", "screen_off", "")]
    for hour in (25, 28, 31):
        lines += [
            (60 * hour, "phone", "screen_on", ""),
            (60 * hour, "phone", "app_open", "Maps"),
            (60 * hour + 1, "phone", "screen_off", ""),
        ]
    lines += [(1_865, "tablet", "app_open", "Clock"), (1_870, "tablet", "app_close", "Clock")]
    [events] = dayloom.read(
        [
            {"time": start + timedelta(minutes=at), "device": device, "event": event, "app": app}
            for at, device, event, app in lines
        ]
    )
    times = [int(events.time[0]) + minutes * MINUTE for minutes in (1_862, 1_880)]
    held, largest = uploaded(command, events, times)
    assert held.equals(LOCAL.run(command, replace(events, as_of=times[-1])).table)
    assert largest < len(events)
