"""Files that name no one are one person's only if they can be."""

import polars as pl
import pytest

import dayloom
from dayloom.errors import InputError
from dayloom.events.frames import own_table
from dayloom.simulation.people import simulate


@pytest.fixture(scope="module")
def phones():
    return [own_table(person).drop("user") for person in simulate(people=2, days=3, seed=1)]


def saved(folder, **tables):
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv")
    return folder


@pytest.mark.parametrize("kinds", ["", "app_open", "screen_o", "lock"])
def test_two_peoples_files_stop_the_reading(tmp_path, phones, kinds):
    ana, ben = (phone.filter(pl.col("event").str.contains(kinds)) for phone in phones)
    folder = saved(tmp_path, ana=ana, ben=ben)
    with pytest.raises(InputError, match=r"\.csv name no user.*--user-from file"):
        dayloom.read(folder)
    assert list(dayloom.read(folder, user_from="file").people) == ["ana", "ben"]
    assert len(dayloom.read(folder, user_from="folder")) == 1


def test_converted_files_name_no_one_either(tmp_path, phones):
    ana, ben = (phone.with_columns(user=pl.lit("me")) for phone in phones)
    with pytest.raises(InputError, match="name no user"):
        dayloom.read(saved(tmp_path, ana=ana, ben=ben))


def test_other_apps_at_the_same_moments_disagree(tmp_path):
    times = ["2024-05-06T09:00:00", "2024-05-06T09:05:00"]
    ana = pl.DataFrame({"time": times, "app": ["Maps", "Gmail"]})
    ben = pl.DataFrame({"time": times, "app": ["Uber", "Zoom"]})
    with pytest.raises(InputError, match="name no user"):
        dayloom.read(saved(tmp_path, ana=ana, ben=ben))


def test_one_phones_files_join(tmp_path, phones):
    phone = phones[0]
    third = phone.height // 3
    is_screen = pl.col("event").str.contains("screen|lock")
    pieces = {
        "overlapping": [phone[: 2 * third], phone[third:].reverse(), phone[third : third + 9]],
        "in turn": [phone[:third], phone[third:]],
        "around": [pl.concat([phone[:third], phone[2 * third :]]), phone[third : 2 * third]],
        "by sensor": [phone.filter(is_screen), phone.filter(~is_screen)],
        "by display name": [phone, phone.with_columns(pl.col("app").str.replace_all(r"\.", " "))],
        "devices": [each.with_columns(device=pl.lit(str(n))) for n, each in enumerate(phones)],
    }
    for name, tables in pieces.items():
        (folder := tmp_path / name).mkdir()
        log = dayloom.read(saved(folder, **{str(n): table for n, table in enumerate(tables)}))
        assert list(log.people) == ["me"]
