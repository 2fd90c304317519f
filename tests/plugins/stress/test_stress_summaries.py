"""Each formula of appendix C, worked by hand."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dayloom import Local
from dayloom.errors import InputError, LimitError
from dayloom.events.events import HOUR
from dayloom.events.wire import decode_cursor, encode
from dayloom.simulation.people import simulate
from dayloom.v1 import stress_pb2 as v1
from dayloom.v1.labeler_pb2 import LabelledRoutine
from dayloom_routines.api import ScreenSequence
from dayloom_stress.features import days
from dayloom_stress.features.measures import STATISTICS
from dayloom_stress.features.occurrences import RoutineSet
from support import events

APP, MAIL = "com.whatsapp", "com.google.android.gm"
LIST, ROOM = f"{APP}/List", f"{APP}/Room"
ROUTINES = [
    LabelledRoutine(screens=[LIST, ROOM], label="List"),
    LabelledRoutine(screens=[ROOM, LIST], label="Chat"),
    LabelledRoutine(screens=[LIST, ROOM, LIST], label="Chat"),
]
NAN = math.nan
LOG = (
    (0, "notification", APP),
    (4, "notification", APP),
    (10, "screen_on"),
    (12, "unlock"),
    (14, "app_open", APP, "List"),
    (20, "app_open", APP, "Room"),
    *((second, "key", APP) for second in (21, 22, 23, 24)),
    (31, "backspace", APP),
    (35, "notification", APP),  # Seen at once, so nothing answers it.
    (44, "app_open", APP, "List"),
    (50, "app_open", MAIL, "Inbox"),
    (60, "screen_off"),
    (100, "screen_on"),
    (106, "unlock"),
    (110, "app_open", APP, "Room"),
    (112, "key", APP),
    (113, "backspace", APP),
    (114, "key", APP),
    (120, "app_open", APP, "List"),
    (130, "screen_off"),
    (200, "screen_on"),
    (204, "screen_off"),
)


def summarize(log, routines=ROUTINES):
    request = v1.SummarizeRequest(events=encode(log), routines=routines)
    return Local().call(request, v1.SummarizeResponse)


def measured(*lines):
    """Each day's features by name."""
    decoded = days.decode_days(summarize(events(*lines)).summaries)
    groups = days.group_names(decoded)
    names = [feature.name for feature in days.features_of(groups)]
    return [dict(zip(names, row, strict=True)) for row in days.feature_matrix(decoded, groups)]


@pytest.fixture(scope="module")
def day():
    return measured(*LOG)[0]


# Mean, median, min, max and, where the paper has one, sum.
@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("screen/seconds", (28, 30, 4, 50, 84)),  # 50, 30 and 4
        ("unlock/seconds", (4, 4, 2, 6, 8)),
        ("apps/seconds", (22, 20, 10, 36, 66)),  # 36, 10 and 20
        ("apps/response_seconds", (10, 10, 10, 10, 10)),  # From the later notification.
        ("apps/keystrokes", (4, 4, 3, 5, 8)),
        ("category:messaging/seconds", (28, 28, 20, 36, 56)),
        ("category:messaging/characters", (3, 3, 2, 4, 6)),
        ("category:email/keystrokes", (NAN, NAN, NAN, NAN, 0)),
        ("routine:List/seconds", (6, 6, 6, 6, 6)),
        ("routine:List/characters", (NAN, NAN, NAN, NAN, 0)),  # It ends as the room opens.
        ("routine:Chat/seconds", (20, 20, 10, 30, 40)),  # 14 to 44, and 110 to 120
        ("routine:Chat/view_seconds", (40 / 3, 10, 6, 24)),  # 6, 24 and 10
        ("routine:Chat/response_seconds", (10, 10, 10, 10, 10)),
        ("routine:Chat/backspaces", (1, 1, 1, 1, 2)),
        ("routine:Chat/characters", (3, 3, 2, 4, 6)),
        ("routine:Chat/keystrokes", (4, 4, 3, 5, 8)),
        ("routine:Chat/typing_seconds", (6, 6, 2, 10, 12)),
        ("routine:Chat/characters_per_second", (0.7, 0.7, 4 / 10, 2 / 2)),
        ("routine:Chat/keystrokes_per_second", (1, 1, 5 / 10, 3 / 2)),
        ("routine:Chat/seconds_per_character", (1.75, 1.75, 2 / 2, 10 / 4)),
        ("routine:Chat/seconds_per_keystroke", (4 / 3, 4 / 3, 2 / 3, 10 / 5)),
        ("routine:Chat/keystrokes_per_character", (1.375, 1.375, 5 / 4, 3 / 2)),
    ],
)
def test_statistics(day, measure, expected):
    found = [day[name] for each in STATISTICS if (name := f"{measure}_{each}") in day]
    assert found == pytest.approx(expected, nan_ok=True)


def test_frequencies(day):
    counts = {name: value for name, value in day.items() if name.endswith(("/count", "/views"))}
    assert counts == {
        "screen/count": 3,
        "unlock/count": 2,
        "apps/count": 3,
        "category:messaging/count": 2,
        "category:email/count": 1,
        "routine:List/count": 1,
        "routine:List/views": 2,
        "routine:Chat/count": 2,
        "routine:Chat/views": 3 + 2,
    }


def test_what_a_log_cannot_supply_is_missing():
    (day,) = measured((0, "app_open", APP, "List"), (5, "app_open", APP, "Room"))
    supplied = {name.partition("/")[2] for name, value in day.items() if not math.isnan(value)}
    assert supplied == {"count", "views"}
    assert math.isnan(day["screen/count"]) and math.isnan(day["unlock/count"])


def test_idleness_is_zero_but_days_before_a_signal_or_without_events_are_missing():
    def use(date, app):
        return [(date * 86_400, "app_open", app), (date * 86_400 + 9, "app_close", app)]

    before, typed, after = measured(*use(0, APP), *use(1, APP), (86_401, "key", APP), *use(5, MAIL))
    assert math.isnan(before["apps/keystrokes_sum"])
    assert (typed["apps/keystrokes_sum"], after["apps/keystrokes_sum"]) == (1, 0)
    assert math.isnan(typed["apps/keystrokes_per_second_mean"])  # One key has no speed.
    assert after["category:messaging/seconds_sum"] == after["routine:Chat/count"] == 0
    assert math.isnan(after["category:messaging/seconds_mean"])
    assert math.isnan(after["category:messaging/response_seconds_sum"])


def test_no_events_give_no_summaries():
    assert not Local().call(v1.SummarizeRequest(routines=ROUTINES), v1.SummarizeResponse).summaries


def test_uploading_in_pieces_gives_the_same_summaries():
    (log,) = simulate(days=6, seed=3)
    routines = [
        LabelledRoutine(screens=pattern.split(" > "), label=label)
        for pattern, label in Local().routines(log).table.select("pattern", "label").rows()
    ]
    end, kept, cursor = int(log.time[-1]) + 30 * HOUR, {}, None
    for as_of in [*range(int(log.time[0]) + HOUR, end, 5 * HOUR + 61_000), end]:
        response = summarize(log.upload(as_of, cursor), routines)
        kept |= {each.date: each.SerializeToString() for each in response.summaries}
        cursor = decode_cursor(response.cursor)
    whole = summarize(replace(log, as_of=end), routines).summaries
    assert kept == {each.date: each.SerializeToString() for each in whole}


def test_today_is_partial():
    (log,) = simulate(days=2)
    summaries = summarize(log.upload(int(log.time[-200]))).summaries
    assert [each.partial for each in summaries] == [False, True]


def test_the_fingerprint_follows_patterns_and_labels_but_not_their_order():
    renamed = [LabelledRoutine(screens=ROUTINES[0].screens, label="Other"), *ROUTINES[1:]]
    same = {RoutineSet(each).fingerprint for each in (ROUTINES, ROUTINES[::-1], ROUTINES * 2)}
    assert len(same) == 1
    assert not same & {RoutineSet(each).fingerprint for each in (renamed, ROUTINES[1:])}


@pytest.mark.parametrize(
    "routine",
    [{"screens": [LIST]}, {"screens": [LIST, MAIL]}, {"screens": [LIST, ROOM], "label": "Twice"}],
)
def test_a_bad_routine_is_named_by_position(routine):
    with pytest.raises(InputError, match=r"routines\[3\]") as raised:
        summarize(events(*LOG), [*ROUTINES, routine])
    assert APP not in str(raised.value)


def test_too_many_labels_are_refused():
    routines = [
        {"screens": [LIST, f"{APP}/{number}"], "label": f"Task {number}"} for number in range(101)
    ]
    with pytest.raises(LimitError, match="routines has more than the limit of 100 different"):
        summarize(events(*LOG), routines)


@given(
    st.text("abc|", max_size=40),
    st.dictionaries(st.text("abcd", min_size=2, max_size=4), st.sampled_from("XYZ"), max_size=8),
)
def test_the_matching_kernel_equals_its_plain_twin(screens, label_of):
    screens += "|"
    routines = RoutineSet([LabelledRoutine(screens=list(p), label=x) for p, x in label_of.items()])
    token = np.array(["|abc".index(screen) for screen in screens], np.int32)
    found = routines.find(
        ScreenSequence(token=token, view=token, day=token, names=("", "a", "b", "c"))
    )

    plain = []
    for number, label in enumerate(routines.labels):
        at = 0
        while at < len(screens):
            here = [len(p) for p, x in label_of.items() if x == label and screens.startswith(p, at)]
            step = max(here, default=2) - 1
            if here:
                plain.append((number, at, at + step))
            at += step
    assert sorted(zip(*found, strict=True)) == plain
