"""What becomes of the frames that readers yield."""

import polars as pl
import pytest

import dayloom
from dayloom.events.data.assembly import Assembler
from dayloom.events.frames import own_table
from dayloom.events.wire import decode, encode
from dayloom.tables import Table


def assemble(**columns):
    table = Table.of([{"any": 1}])
    assembler = Assembler(time_zone="", date_order=None)
    assembler.add(table, [pl.DataFrame(columns).with_row_index("row", 1)], "me")
    return list(assembler.people()), assembler.failures, table.notes


@pytest.mark.parametrize(
    ("time", "end", "zone", "seconds"),
    [
        ("2024-03-14 09:00:00", "2024-03-14 09:01:00", None, 60),
        ("14/03/2024 23:59", "15/03/2024 00:01", None, 120),
        ("1710406800", "1710406830.5", None, 30.5),
        ("2024-03-14T09:00:00+02:00", "2024-03-14T07:01:00Z", None, 60),
        ("2024-03-14T09:00:00+02:00", "2024-03-14 09:01:00", None, 60),
        ("2024-03-31 00:59:00", "2024-03-31 02:01:00", "Europe/London", 120),
        ("2024-10-27 01:50:00", "2024-10-27 01:10:00", "Europe/London", 1200),
    ],
)
def test_an_end_gives_the_elapsed_time(time, end, zone, seconds):
    [events] = dayloom.read([{"time": time, "end": end, "app": "a"}], time_zone=zone)
    assert events.duration.tolist() == [seconds * 1000]


def test_an_end_before_its_time_fails_the_own_table():
    with pytest.raises(dayloom.DayloomError, match="row 1: the end is before the time"):
        dayloom.read([{"time": "2024-03-14 09:00", "end": "2024-03-14 08:00", "app": "a"}])


def test_an_offset_beside_an_instant_gives_the_local_clock():
    [events], _, _ = assemble(time=[1710406800], end=[1710406860], app=["a"], utc_offset=[3600])
    assert own_table(events).select("time", "duration").row(0) == ("2024-03-14T10:00:00+01:00", 60)


def test_an_export_loses_only_its_bad_event():
    times = [1710406800, 1710406900, 1710407000]
    [events], failures, notes = assemble(time=times, app=list("abc"), duration=[5.0, -0.5, 5.0])
    assert (events.apps, failures) == (("", "a", "c"), {})
    assert "dropped 1 bad event in row 2: duration -0.5" in notes[0]


def test_an_export_of_mostly_bad_rows_fails():
    people, failures, _ = assemble(time=["1710406800", "soon", "later"], app=list("abc"))
    assert not people
    assert "row 2: 'soon' is not a time" in failures["me"]


def test_a_category_holds_only_for_the_person_who_gave_it():
    row = {"time": 1710406800, "app": "a"}
    log = dayloom.read([row | {"user": "x", "category": "launcher"}, row | {"user": "y"}])
    assert [events.categories for events in log] == [{"a": "launcher"}, {}]


def test_devices_survive_the_wire_and_the_table():
    devices = ["tablet", None, "phone"]
    rows = [{"time": 1710406800 + n, "app": "a", "device": name} for n, name in enumerate(devices)]
    [events] = dayloom.read(rows)
    [again] = dayloom.read(own_table(decode(encode(events))).drop("user"))
    assert own_table(again)["device"].to_list() == devices
