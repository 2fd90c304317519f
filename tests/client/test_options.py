"""Python refuses what the command line refuses, and drops no option."""

import inspect
import typing
from dataclasses import FrozenInstanceError

import pytest

import dayloom
from dayloom.client.analyses import Analyses
from dayloom.errors import InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.runtime import registry
from dayloom.simulation.people import simulate

LATE_EVENING = [{"time": "2025-05-01T23:30:00Z", "app": "com.whatsapp", "duration": 20}]
NO_OFFSET = [{"time": "2025-05-01 23:30:00", "app": "com.whatsapp", "duration": 20}]


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ("usage", {"by": "days"}, "by must be one of"),
        ("usage", {"bye": "day"}, "there is no option bye"),
        ("usage", {"date_order": "ymd"}, "date_order must be one of dmy, mdy"),
        ("usage", {"user_from": "files"}, "user_from must be one of"),
        ("usage", {"day_start_hour": 4.5}, "day_start_hour must be a whole number"),
        ("tasks", {"by": "app"}, "by must be one of"),
        ("routines", {"min_support": "half"}, "min_support must be a number"),
        ("next-app", {"replay": "no"}, "replay must be True or False"),
    ],
)
def test_a_wrong_option_is_refused(command, options, cause):
    with pytest.raises(InputError, match=cause):
        dayloom.Local().run(command, LATE_EVENING, **options)


@pytest.mark.parametrize("records", [LATE_EVENING, NO_OFFSET])
@pytest.mark.parametrize("read", [dayloom.read, Data])
def test_a_time_zone_applies_to_what_was_already_read(records, read):
    local = dayloom.Local()
    expected = local.tasks(records, time_zone="Asia/Tokyo")
    answer = local.tasks(read(records), time_zone="Asia/Tokyo")
    assert answer.table["time"][0].endswith("+09:00")
    assert answer.table.equals(expected.table)
    assert answer.notes == expected.notes


def test_data_can_be_used_twice():
    data = Data([{"position": n, "task_type": "shop" if n % 2 else "pay"} for n in range(6)])
    first, second = (dayloom.Local().next_task(data) for _ in range(2))
    assert first.table.equals(second.table)
    with pytest.raises(FrozenInstanceError):
        data.tables = ()


@pytest.mark.parametrize("command", registry.commands())
def test_a_typed_method_names_only_options_of_its_command(command):
    method = getattr(Analyses, command.replace("-", "_"))
    [typed] = typing.get_args(typing.get_type_hints(method)["options"])
    own = inspect.signature(registry.load(registry.commands()[command].run)).parameters
    assert typed.__annotations__.keys() <= {"person", *own, *ReadOptions.__annotations__}


@pytest.mark.parametrize("command", ["usage", "sessions", "measures", "routines"])
def test_a_range_of_days_outside_the_log_is_refused(command):
    with pytest.raises(InputError, match="no events from first_day"):
        dayloom.Local().run(command, simulate(days=2), first_day="2030-01-01")


@pytest.mark.parametrize("by", ["app", "day", "hour"])
def test_a_range_of_days_picks_rows_of_the_whole_answer(by):
    [person] = simulate(days=4)
    whole = dayloom.Local().usage(person, by=by).table
    day = whole["date"].unique().sort()[1]
    picked = dayloom.Local().usage(person, by=by, first_day=str(day), last_day=str(day)).table
    assert picked.equals(whole.filter(date=day))
