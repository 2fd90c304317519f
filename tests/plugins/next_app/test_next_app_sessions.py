"""The two questions about sessions: which app comes first, and whether it will be long."""

import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import dayloom
from dayloom.errors import InputError, LimitError, NotReadyError, UnavailableError
from dayloom.events.data import Data
from dayloom.events.events import MINUTE
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.models import store
from dayloom.plugin.call import CURRENT_CALL, CallContext
from dayloom.simulation.faults import with_faults
from dayloom.simulation.people import simulate
from dayloom.training.runs import Run
from dayloom.v1 import next_app_pb2 as pb
from dayloom_next_app import PLUGIN
from dayloom_next_app.service import NextApp
from dayloom_next_app.sessions.app_sessions import AppSessions, Parting
from dayloom_next_app.training import baselines
from support import ROOT, events

local = dayloom.Local()
(WEEK,) = simulate(days=7)
APPS = ("Gmail", "Maps", "WhatsApp", "YouTube")

# A session: the seconds before it, whether the phone is unlocked, and each app with its seconds.
uses = st.tuples(st.sampled_from(APPS), st.sampled_from([2, 40, 700]))
sessions = st.lists(
    st.tuples(st.sampled_from([5, 100, 20_000]), st.booleans(), st.lists(uses, max_size=3)),
    min_size=1,
    max_size=12,
)


def lines_of(sessions):
    lines, now = [], 0
    for pause, unlocks, used in sessions:
        now += pause
        lines.append((now, "screen_on"))
        if unlocks:
            lines.append((now + 1, "unlock"))
        now += 2
        for app, seconds in used:
            lines.append((now, "app_open", app, "", seconds))
            now += seconds
        lines.append((now, "screen_off"))
    return lines


def log_of(sessions):
    return events(*lines_of(sessions))


def until(timeline, row, time):
    return replace(timeline.events.take(slice(row)), as_of=int(time))


def assert_served_alike(log, every=1):
    timeline = Timeline(log, resume=False, chosen_only=True)
    assert len(timeline.events) == len(timeline.logged_events)  # Only what a phone could send.
    first_apps = local.next_app(log, replay=True, at="unlock").table
    lengths = local.long_session(log, replay=True).table
    first_rows = timeline.uses.row[AppSessions(timeline).rows["use"][:-1]]
    assert len(first_rows) == len(first_apps) == len(lengths)
    for session in range(0, len(first_rows), every):
        row = first_rows[session]
        time = timeline.events.time[row]
        served = local.next_app(until(timeline, row, time), at="unlock").table if row else None
        for column in ("time", "predicted", "probabilities", "basis") if row else ():
            assert served[column].to_list() == [first_apps[column].to_list()[session]]
        served = local.long_session(until(timeline, row + 1, time)).table
        columns = ["time", "app", "probability"]
        assert served[columns].row(0) == lengths[columns].row(session)


@settings(max_examples=25)
@given(sessions)
def test_a_replay_says_what_serving_would_have(sessions):
    assert_served_alike(log_of(sessions))


def test_a_replay_says_what_serving_would_have_for_whole_lives(simulate_person):
    assert_served_alike(WEEK, every=23)
    assert_served_alike(simulate_person(2, uses=600), every=23)


@pytest.mark.parametrize("fault", ["pop-ups", "screen-off-uses", "missed-locks", "second-device"])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_replay_says_what_serving_would_have_despite_faults(fault, seed):
    (days,) = simulate(days=2, seed=seed)
    assert_served_alike(with_faults(days, [fault], seed), every=3)


@pytest.mark.parametrize("phone", ["french", "iphone", "newest-first", "with-notifications"])
def test_a_replay_says_what_serving_would_have_on_real_phones(phone, public_data):
    (log,) = dayloom.read(public_data / f"phones/{phone}.csv.gz")
    assert_served_alike(Timeline(log).logged_events.take(slice(3_000)), every=7)


def test_a_stated_duration_holds_a_session_together_without_screen_events():
    opens = [(0, "YouTube", 900), (10, "WhatsApp", 5), (600, "Gmail", 5), (2_000, "Maps", 5)]
    log = events(*((at, "app_open", app, "", seconds) for at, app, seconds in opens))
    table = local.long_session(log, replay=True).table
    assert table["app", "seconds"].rows() == [("YouTube", 900), ("Maps", 5)]
    assert_served_alike(log)


def test_a_resumed_use_adds_to_a_length_and_tells_nothing_else():
    log = events(
        (0, "screen_on"),
        (0, "app_open", "YouTube"),
        (10, "app_open", "WhatsApp"),
        (20, "app_close", "WhatsApp"),
        (700, "app_close", "YouTube"),
        (700, "app_open", "Phone"),
        (705, "screen_off"),
        (800, "screen_on"),  # Only the close to come shows that the call goes on.
        (900, "app_close", "Phone"),
        (900, "screen_off"),
    )
    assert Timeline(log).resumed.sum() == 2
    assert local.long_session(log, replay=True).table["app", "seconds"].rows() == [("YouTube", 705)]
    assert local.long_session(log, replay=True, after=1).table["app"].to_list() == ["WhatsApp"]


@pytest.mark.parametrize("at", ["switch", "unlock"])
def test_an_abandoned_replay_stops(at):
    service = NextApp(store.bundled(PLUGIN))
    question = f"NEXT_APP_QUESTION_{at.upper()}"
    token = CURRENT_CALL.set(CallContext(is_cancelled=lambda: True))
    try:
        with pytest.raises(UnavailableError, match="cancelled"):
            service.replay_next_app(pb.ReplayNextAppRequest(events=encode(WEEK), question=question))
    finally:
        CURRENT_CALL.reset(token)


@settings(max_examples=40)
@given(sessions, sessions, sessions)
def test_no_future_changes_an_answer(past, one_future, another):
    asked = sum(bool(used) for _, _, used in past) + 1

    def replays(first_uses, future):
        log = log_of([*past, (100, True, first_uses), *future])
        first_apps = local.next_app(log, replay=True, at="unlock").table
        lengths = local.long_session(log, replay=True).table
        return first_apps[:asked].drop("app", "level"), lengths[:asked].drop("seconds")

    first_apps, lengths = replays([("Maps", 3)], one_future)
    assert first_apps.equals(replays([("YouTube", 900), ("Maps", 5)], another)[0])
    assert lengths.equals(replays([("Maps", 900), ("Gmail", 5)], another)[1])


@pytest.mark.parametrize(
    ("ending", "question"),
    [
        ([], "switch"),
        (["screen_off"], "switch"),
        (["screen_off", "screen_on"], "switch"),
        (["screen_off", "screen_on", "unlock"], "unlock"),
        (["screen_off", "screen_on", "unlock", "com.android.launcher3"], "unlock"),
        (["screen_off", "screen_on", "unlock", "Maps"], "switch"),
        (["screen_off", "screen_on", "unlock", "screen_off"], "switch"),
    ],
)
def test_the_question_follows_how_the_events_end(ending, question):
    steps = ["screen_on", "unlock", "Gmail", "Maps", *ending]
    kinds = ("screen_on", "screen_off", "unlock")
    lines = [(step,) if step in kinds else ("app_open", step) for step in steps]
    log = events(*((10 * at, *line) for at, line in enumerate(lines)))
    for at, answered in (("auto", question), ("switch", "switch"), ("unlock", "unlock")):
        row = local.next_app(log, at=at).table.row(0, named=True)
        assert row["question"] == answered
        assert ("Maps" in row["predicted"]) == (answered == "unlock")


def test_it_learns_that_a_phone_resumes_the_last_app():
    random, app, days = np.random.default_rng(0), "Gmail", []
    for _ in range(150):
        first, app = app, str(random.choice([other for other in APPS if other != app]))
        days.append((600, True, [(first, 5), (app, 30)]))
    first, *_ = local.next_app(log_of(days), at="unlock").response.apps
    assert first.app == app
    assert first.probability > 0.85
    assert first.level


def test_it_learns_what_opens_on_the_lock_screen():
    random = np.random.default_rng(0)
    locked = random.random(200) < 0.3
    apps = np.where(locked, "Clock", random.choice(APPS, 200)).tolist()
    log = log_of([(600, not on, [(app, 5)]) for on, app in zip(locked, apps, strict=True)])
    late = local.next_app(log, replay=True, at="unlock").table[100:]
    said_clock = late["predicted"].list.first() == "Clock"
    assert (said_clock == (late["app"] == "Clock")).mean() > 0.95


def test_more_apps_than_slots_are_ranked_by_their_own_history():
    many = [(600, True, [("Gmail", 5), (f"App {number}", 5)]) for number in range(100)]
    apps = local.next_app(log_of(many), at="unlock", limit=30).response.apps
    assert apps[0].app == "Gmail"
    assert {each.app for each in apps} <= {"Gmail", *(f"App {n}" for n in range(70, 100))}
    assert len(apps) == 30
    assert 0.8 < sum(each.probability for each in apps) <= 1


def test_installed_apps_are_ranked_at_an_unlock_too():
    request = pb.PredictNextAppRequest(
        installed_apps=["Gmail", "WhatsApp"], question=pb.NEXT_APP_QUESTION_UNLOCK
    )
    response = local.call(request, pb.PredictNextAppResponse)
    assert [each.app for each in response.apps] == ["WhatsApp", "Gmail"]


@pytest.mark.parametrize(
    ("between", "parting"),
    [
        ([(30, "screen_off")], Parting.IN_FRONT),
        ([(32, "screen_off")], Parting.JUST_CLOSED),
        ([(40, "screen_off")], Parting.CLOSED),
        ([(30, "app_open", "com.android.launcher3"), (31, "screen_off")], Parting.CLOSED),
        ([(30, "screen_off"), (50, "unlock"), (60, "screen_off")], Parting.UNLOCKED_SINCE),
    ],
)
def test_how_the_last_app_was_left(between, parting):
    log = events(
        (0, "unlock"),
        (0, "app_open", "Maps", "", 30),
        *between,
        (99, "unlock"),
        (99, "app_open", "Maps"),
    )
    assert AppSessions(Timeline(log)).rows["parting"][1] == parting


def test_a_session_lasts_from_its_first_app_to_the_end_of_its_last():
    log = log_of(
        [(0, True, [("Gmail", 40), ("Maps", 700)]), (9, True, []), (9, True, [("Maps", 2)])]
    )
    table = local.long_session(log, replay=True).table
    assert table["app", "seconds"].rows() == [("Gmail", 740), ("Maps", 2)]
    later = local.long_session(log, replay=True, after=3).table
    assert later["time", "app", "seconds"].rows() == [("2024-05-06T12:03:02+00:00", "Maps", 740)]


def test_the_chance_is_each_apps_own_and_rises_as_the_session_goes_on():
    random = np.random.default_rng(0)
    days = []
    for app in random.choice(["YouTube", "Gmail"], 600).tolist():
        is_long = random.random() < {"YouTube": 0.6, "Gmail": 0.05}[app]
        days.append((900, True, [(app, 900 if is_long else int(random.integers(5, 400)))]))
    late = local.long_session(log_of(days), replay=True).table[300:]
    chances = dict(late.group_by("app").agg(pl.mean("probability")).rows())
    assert chances == pytest.approx({"YouTube": 0.6, "Gmail": 0.05}, abs=0.06)

    log = log_of([*days, (900, True, [("YouTube", 900)])])
    started = int(Timeline(log).uses.start[-1])
    answers = [
        local.long_session(replace(log, as_of=started + minutes * MINUTE)).response
        for minutes in (0, 4, 8, 10, 20)
    ]
    assert [each.elapsed_seconds for each in answers] == [0, 240, 480, 600, 0]
    assert [each.under_way for each in answers] == [True, True, True, True, False]
    first, later, nearly, reached, over = (each.probability for each in answers)
    assert over == first < later < nearly < reached == 1
    shorter = local.long_session(replace(log, as_of=started), minutes=2).response
    assert shorter.length_seconds == 120
    assert shorter.probability > first


def test_a_log_without_sessions_or_lengths_says_so():
    answer = local.long_session(events((0, "screen_on")))
    assert answer.table["probability"].to_list() == [None]
    assert answer.notes == ["there is no session with an app"]
    assert local.long_session(events((0, "screen_on")), replay=True).table.is_empty()
    assert local.next_app(events((0, "screen_on")), replay=True, at="unlock").table.is_empty()
    assert "opens only" in local.long_session(events((0, "app_open", "Maps"))).notes[-1]


@pytest.mark.parametrize(
    ("request_", "error", "message"),
    [
        (pb.PredictLongSessionRequest(length_seconds=86_401), LimitError, "86,400 seconds"),
        (pb.ReplayLongSessionRequest(elapsed_seconds=600), InputError, "less than length_seconds"),
        (pb.PredictNextAppRequest(question=7), InputError, "question must be"),
    ],
)
def test_bad_requests_name_the_field(request_, error, message):
    request_.events.CopyFrom(encode(WEEK))
    with pytest.raises(error, match=message):
        local.call(request_, getattr(pb, type(request_).__name__.replace("Request", "Response")))


@pytest.mark.parametrize(
    "options", [{"minutes": 0}, {"after": 1}, {"after": 10, "replay": True}, {"minutes": 1_441}]
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        local.long_session(WEEK, **options)


def test_a_released_model_answers_both_questions(home):
    shutil.copytree(ROOT / "tests/released/format-1/home", home)
    released = dayloom.Local()
    answer = released.next_app(WEEK, at="unlock", limit=30).response
    assert answer.model.version == store.versions("next-app")[0]
    assert answer.current_app in [each.app for each in answer.apps]
    assert 0 < released.long_session(WEEK).response.probability < 1


def test_untrained_time_killing_points_to_long_session():
    with pytest.raises(NotReadyError, match="dayloom long-session"):
        local.time_killing(WEEK)


@given(st.lists(st.tuples(st.integers(1, 6), st.booleans()), max_size=40))
def test_baselines_for_first_apps_rank_as_their_names_say(uses):
    apps = [app for app, _ in uses]
    found = baselines.first_app_places(
        np.array(apps, int), is_first=np.array([first for _, first in uses], bool)
    )
    for session, use in enumerate(at for at, (_, first) in enumerate(uses) if first):
        recent = list(dict.fromkeys(reversed(apps[:use])))
        often = sorted(recent, key=lambda app: uses[:use].count((app, True)), reverse=True)
        for places, ranked in zip(found.values(), (recent, often), strict=True):
            expected = ranked.index(apps[use]) if apps[use] in ranked else baselines.UNRANKED
            assert places[session] == expected


def test_evaluate_scores_what_a_replay_says():
    value = Run.prepare(PLUGIN, Data(WEEK)).test(store.bundled(PLUGIN)).value
    first_apps = local.next_app(WEEK, replay=True, at="unlock").table
    right = first_apps["predicted"].list.first().eq_missing(first_apps["app"])
    assert value("top-1 at unlock") == pytest.approx(right.mean())
    lengths = local.long_session(WEEK, replay=True).response
    area = roc_auc_score(np.array(lengths.lengths_ms) >= 10 * MINUTE, lengths.probabilities)
    assert value("AUC, long session") == pytest.approx(area, abs=1e-4)
