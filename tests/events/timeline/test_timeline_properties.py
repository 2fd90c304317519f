from dataclasses import replace

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

import dayloom
from dayloom.events.events import runs_newest_first
from dayloom.events.frames import own_table
from dayloom.events.timeline import Signal, Timeline
from dayloom.events.timeline.cleaning import clean
from dayloom.events.wire import decode, encode
from strategies import logs

LOCAL = dayloom.Local()


def summary(events):
    timeline = Timeline(events)
    apps = [timeline.apps[app] for app in timeline.uses.app]
    spans = (*timeline.uses[2:], *timeline.screen_on, *timeline.unlocked)
    return apps, [column.tolist() for column in spans], timeline.observed_days.tolist()


@st.composite
def logs_of_any_devices(draw):
    events = draw(logs())
    if draw(st.booleans()):
        return events
    device = np.random.default_rng(draw(st.integers(0, 99))).integers(1, 3, len(events), np.int32)
    return replace(events, device=device, devices=("", "phone", "tablet"))


@given(logs_of_any_devices())
def test_periods_never_overlap_and_each_use_starts_at_an_open(events):
    timeline = Timeline(events)
    shown = [timeline.shows(signal) for signal in Signal]
    for spans in (timeline.uses, timeline.sessions, timeline.unlocked, timeline.logged, *shown):
        assert (spans.start <= spans.end).all()
        assert (spans.end[:-1] <= spans.start[1:]).all()
    assert (timeline.events.time[timeline.uses.row] == timeline.uses.start).all()
    assert np.isin(timeline.uses.row, timeline.views.row).all()


@given(logs(), logs())
def test_another_device_changes_nothing_for_the_first(phone, tablet):
    columns = ("time", "kind", "app", "screen", "duration")
    both = replace(
        phone,
        **{name: np.append(getattr(phone, name), getattr(tablet, name)) for name in columns},
        device=np.repeat(np.array([1, 2], np.int32), [len(phone), len(tablet)]),
        devices=("", "phone", "tablet"),
    )
    assert summary(Timeline(both).by_device["phone"].logged_events) == summary(phone)


@given(logs())
def test_a_log_reads_the_same_newest_first(events):
    assume(events.time[0] < events.time[-1])
    assert summary(events.take(np.arange(len(events))[::-1])) == summary(events)


@given(logs_of_any_devices())
def test_no_day_holds_more_seconds_than_it_has_and_none_are_lost(events):
    days = LOCAL.usage(events, by="day").table
    assert not (days["app_seconds"] > days["screen_seconds"]).any()
    assert not (days["unlocked_seconds"] > days["screen_seconds"]).any()
    days = days.fill_null(0)
    for column in ("app_seconds", "screen_seconds", "unlocked_seconds"):
        assert (days[column] <= days["coverage"] * days["length_seconds"] + 0.001).all()
    timeline = Timeline(events)
    uses = timeline.uses
    assert round(days["app_seconds"].sum() * 1000) == (uses.end - uses.start).sum()
    assert days["opens"].sum() == np.count_nonzero(~timeline.resumed)


@given(logs(), st.randoms())
def test_reordering_rows_with_different_times_changes_nothing(events, random):
    place = {time: random.random() for time in events.time.tolist()}
    order = np.argsort([place[time] for time in events.time.tolist()], kind="stable")
    assume(not runs_newest_first(events.time[order]))
    assume(not any("clock" in fault for fault in clean(events.take(order))[1]))
    assert summary(events.take(order)) == summary(events)


@given(logs(), st.data())
def test_repeated_rows_and_overlapping_exports_change_nothing(events, data):
    rows = np.arange(len(events))
    copies = data.draw(st.lists(st.integers(1, 3), min_size=len(rows), max_size=len(rows)))
    assert summary(events.take(rows.repeat(copies))) == summary(events)
    first, last = sorted(data.draw(st.sampled_from(events.time.tolist())) for _ in range(2))
    exports = np.append(rows[events.time <= last], rows[events.time >= first])
    assert summary(events.take(exports)) == summary(events)


@given(logs())
def test_cleaning_keeps_the_first_copy_of_every_row(events):
    def distinct(log):
        columns = (log.time, log.kind, log.app, log.screen, log.duration)
        return list(dict.fromkeys(zip(*map(np.ndarray.tolist, columns), strict=True)))

    assert distinct(clean(events)[0]) == distinct(events)


@given(logs())
def test_the_wire_and_the_table_lose_nothing(events):
    assert summary(decode(encode(events))) == summary(events)
    assert summary(dayloom.read(own_table(events)).people["me"]) == summary(events)
