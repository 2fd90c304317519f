import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import dayloom
from dayloom.events.frames import own_table
from dayloom.events.timeline import Timeline
from dayloom.events.timeline.cleaning import clean
from dayloom.events.wire import decode, encode
from strategies import logs

LOCAL = dayloom.Local()


def summary(events):
    timeline = Timeline(events)
    apps = [timeline.apps[app] for app in timeline.uses.app]
    spans = (*timeline.uses[2:], *timeline.screen_on, *timeline.unlocked)
    return apps, [column.tolist() for column in spans], timeline.observed_days.tolist()


@given(logs())
def test_uses_and_sessions_never_overlap(events):
    timeline = Timeline(events)
    for spans in (timeline.uses, timeline.sessions, timeline.unlocked):
        assert (spans.start <= spans.end).all()
        assert (spans.end[:-1] <= spans.start[1:]).all()


@given(logs())
def test_no_day_holds_more_seconds_than_it_has_and_none_are_lost(events):
    days = LOCAL.usage(events, by="day").table.fill_null(0)
    for column in ("app_seconds", "screen_seconds", "unlocked_seconds"):
        assert (days[column] <= days["length_seconds"]).all()
    uses = Timeline(events).uses
    assert round(days["app_seconds"].sum() * 1000) == (uses.end - uses.start).sum()
    assert days["opens"].sum() == len(uses.start)


@given(logs(), st.randoms())
def test_reordering_rows_with_different_times_changes_nothing(events, random):
    place = {time: random.random() for time in events.time.tolist()}
    order = np.argsort([place[time] for time in events.time.tolist()], kind="stable")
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
