import math
import random
import zlib

import pytest

from dayloom import Client, Local
from dayloom.errors import InputError, LimitError, NotReadyError, UnavailableError
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.plugin import CallContext
from dayloom.v1 import stress_pb2 as v1
from dayloom_labeler.api import LabelerClient
from dayloom_stress.demo import simulate_stress
from dayloom_stress.features.periods import Summariser, mine_routines
from support import serving

DAYS = 60
LEARNERS = v1.StressLearner.keys()[1:]
local = Local()


@pytest.fixture(scope="module")
def person():
    """Summaries and reports of someone whose chat time doubles under stress."""
    (log,), diary = simulate_stress(1, DAYS)
    reports = [v1.StressReport(date=str(date), stress=said) for _, date, said in diary.rows()]
    summariser = Summariser(call=local.call, labeler=LabelerClient(local.call))
    return summariser.whole(log).summaries[:DAYS], reports


def fit(summaries, reports, client=local, **history):
    request = v1.FitRequest(history={"summaries": summaries, "reports": reports, **history})
    return client.call(request, v1.FitResponse)


def predict(model, summary, client=local):
    request = v1.PredictRequest(personal_model=model, summary=summary)
    return client.call(request, v1.PredictResponse).prediction


def replay(summaries, reports, **history):
    request = v1.ReplayStressRequest(
        history={"summaries": summaries, "reports": reports, **history}
    )
    return local.call(request, v1.ReplayStressResponse).predictions


def changed(summary, **fields):
    copy = v1.DaySummary.FromString(summary.SerializeToString())
    for name, value in fields.items():
        setattr(copy, name, value)
    return copy


def saying(summaries, *answers):
    return [
        {"date": day.date, "stress": said} for day, said in zip(summaries, answers, strict=False)
    ]


def errors(predictions, reports):
    pairs = list(zip(predictions, reports, strict=True))
    return [
        sum((getattr(day, chance) - (report.stress >= 3)) ** 2 for day, report in pairs)
        for chance in ("probability", "base_rate")
    ]


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_finds_doubled_chat_time(person, learner):
    summaries, reports = person
    fitted = fit(summaries[:40], reports[:40], learner=learner)
    assert fitted.beats_base_rate and not fitted.reports_needed
    predictions = [predict(fitted.personal_model, day) for day in summaries[40:]]
    model, base_rate = errors(predictions, reports[40:])
    assert model <= 0.65 * base_rate


def test_unrelated_reports_get_about_the_base_rate(person):
    summaries, _ = person
    for seed in range(12):
        draw = random.Random(seed)
        reports = [v1.StressReport(date=day.date, stress=draw.randint(1, 4)) for day in summaries]
        model, base_rate = errors(replay(summaries, reports)[30:], reports[30:])
        assert model <= 1.05 * base_rate


def test_a_replay_equals_fitting_on_earlier_days_and_predicting(person):
    summaries, reports = person
    replayed = replay(summaries[::-1], reports)
    for day in (0, 5, 20, 59):
        model = fit(summaries[:day], reports[:day]).personal_model
        assert predict(model, summaries[day]) == replayed[day]


def test_drivers_name_the_routine_in_plain_words(person):
    summaries, reports = person
    model = fit(summaries[:50], reports[:50], features="STRESS_FEATURES_ROUTINE").personal_model
    stressed = next(day for day in range(50, DAYS) if reports[day].stress >= 3)
    driver = predict(model, summaries[stressed]).drivers[0]
    assert driver.effect > 0 and driver.group.startswith("routine:Messenger")
    assert driver.description.startswith('more time than usual on the routine "Messenger')


def test_a_callers_own_measure_is_learned(person):
    draw = random.Random(1)
    summaries = [changed(day) for day in person[0]]
    answers = [draw.choice((1, 5)) for _ in range(DAYS)]
    for day, said in zip(summaries, answers, strict=True):
        day.own_measures["sleep hours"] = draw.gauss(8 - said / 2, 0.4)
    model = fit(summaries, saying(summaries, *answers)).personal_model
    summaries[0].own_measures["sleep hours"] = 5
    prediction = predict(model, summaries[0])
    assert prediction.probability > 0.8
    assert prediction.drivers[0].description == "lower sleep hours than usual"
    without = predict(model, person[0][0])
    assert without.probability == pytest.approx(without.base_rate, abs=0.02)


def test_a_day_that_is_not_over_is_not_learned_from_and_its_totals_are_not_read(person):
    summaries, reports = person
    fitted = fit([*summaries[:-1], changed(summaries[-1], partial=True)], reports)
    assert (fitted.reported_days, fitted.unmatched_reports) == (DAYS - 1, 1)
    morning, evening = (changed(summaries[-1], partial=True) for _ in range(2))
    for group in morning.groups:
        group.values[0], group.values[5] = 1, 10  # The count, and the summed seconds.
    assert predict(fitted.personal_model, morning) == predict(fitted.personal_model, evening)


def test_few_reports_say_how_many_more_are_needed(person):
    summaries, _ = person
    fitted = fit(summaries, saying(summaries, 1, 5, 5, 1, 5))
    assert (fitted.reports_needed, fitted.beats_base_rate) == (9, False)
    assert "9 more" in fitted.explanation
    assert predict(fitted.personal_model, summaries[9]).probability == (3 + 1) / (5 + 2)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(("said", "rate"), [(1, 1 / 62), (5, 61 / 62)])
def test_one_sided_reports_give_the_base_rate(person, learner, said, rate):
    summaries, _ = person
    fitted = fit(summaries, saying(summaries, *[said] * DAYS), learner=learner)
    prediction = predict(fitted.personal_model, summaries[0])
    assert prediction.probability == prediction.base_rate == rate
    assert (prediction.basis, fitted.reports_needed) == (v1.STRESS_BASIS_BASE_RATE, 3)


def test_reports_are_averaged_on_their_scale_and_strays_counted(person):
    day = person[0][0]
    reports = [*saying([day] * 3, 1, 2, 5), {"date": "2019-01-01", "stress": 5}]
    fitted = fit([day], reports)
    assert (fitted.base_rate, fitted.reported_days, fitted.unmatched_reports) == (1 / 3, 1, 1)
    assert fit([day], reports, scale={"threshold": 2.5}).base_rate == 2 / 3
    assert fit([day], saying([day], 40), scale={"low": 0, "high": 100}).base_rate == 1 / 3


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ({"reports": [{"date": "2025-01-06", "stress": 6}]}, "outside the scale of 1 to 5"),
        ({"reports": [{"date": "2025-01-06", "stress": math.nan}]}, "outside the scale"),
        ({"reports": [{"date": "2025-01-06"}], "scale": {"low": 0}}, "unset"),
        ({"reports": [{"date": "6 Jan", "stress": 1}]}, r"reports\[0\].date"),
        ({"scale": {"threshold": 9}}, "threshold"),
        ({"learner": 99}, "learner is not one"),
        ({"summaries": [{}]}, "empty or damaged"),
    ],
)
def test_a_bad_history(history, message):
    with pytest.raises(InputError, match=message):
        local.call(v1.FitRequest(history=history), v1.FitResponse)


def test_bad_summaries(person):
    summaries, reports = person
    short, infinite = changed(summaries[1]), changed(summaries[1])
    del short.groups[0].values[-1]
    infinite.groups[0].values[0] = math.inf
    for bad, message in (
        (changed(summaries[1], routines_fingerprint="other"), "other routines"),
        (changed(summaries[1], format_version=2), "newer format"),
        (summaries[0], "one date twice"),
        (short, r"groups\[0\] is damaged"),
        (infinite, "infinite"),
    ):
        with pytest.raises(InputError, match=message):
            fit([summaries[0], bad], reports)
    with pytest.raises(InputError, match="other routines than personal_model"):
        predict(fit(*person).personal_model, changed(summaries[0], routines_fingerprint="other"))


def sealed(message):
    body = message.SerializeToString()
    return body + zlib.crc32(body).to_bytes(4, "little")


def test_a_damaged_model_gets_a_clear_message(person):
    model = fit(*person, learner="STRESS_LEARNER_XGBOOST").personal_model
    damaged = [model[:-1], model[9:], b"junk", bytes(4)]
    damaged += [model[:at] + bytes([model[at] ^ 1]) + model[at + 1 :] for at in range(0, 999, 37)]
    for spoil in (
        lambda scorer: scorer.split_features.__setitem__(0, 10**6),
        lambda scorer: scorer.positions.__setitem__(0, 99),
        lambda scorer: scorer.spreads.__setitem__(0, 0),
        lambda scorer: scorer.leaves.__setitem__(0, math.nan),
        lambda scorer: scorer.leaves.pop(),
        lambda scorer: scorer.centres.pop(),
        lambda scorer: setattr(scorer, "tree_depth", 40),
    ):
        message = v1.PersonalStressModel.FromString(model[:-4])
        spoil(message.scorer)
        damaged.append(sealed(message))
    for each in damaged:
        with pytest.raises(InputError, match="personal_model is damaged"):
            predict(each, person[0][0])


def test_a_model_and_summary_of_the_first_format_still_open():
    scorer = {
        "groups": ["screen"],
        "positions": [5],
        "centres": [5],
        "spreads": [1],
        "weights": [2],
    }
    model = v1.PersonalStressModel(
        format_version=1, routines_fingerprint="f", base_rate=0.5, trust=0.5, scorer=scorer
    )
    screen = {"name": "screen", "values": [9, 0, 0, 0, 0, math.sinh(6)]}
    day = {
        "format_version": 1,
        "date": "2025-01-06",
        "routines_fingerprint": "f",
        "groups": [screen],
    }
    prediction = predict(sealed(model), day)
    assert prediction.probability == pytest.approx(1 / (1 + math.exp(-1)))
    assert prediction.drivers[0].description == "more time than usual on the phone"


def test_it_is_served_only_where_enabled(person):
    summaries, reports = person
    with serving("--plugin", "labeler") as server, Client(server.address) as client:  # noqa: SIM117
        with pytest.raises(NotReadyError):
            fit(summaries, reports, client)
    (log,), diary = simulate_stress(1, 30)
    with serving("--plugin", "stress") as server, Client(server.address) as client:
        model = fit(summaries, reports, client).personal_model
        assert predict(model, summaries[3], client) == predict(model, summaries[3])
        answer = client.stress(log, reports=diary)
    assert answer.table.equals(local.stress(log, reports=diary).table)
    assert "the rules here named the routines" in answer.notes[0]


def test_a_personal_model_far_larger_than_any_real_one_is_refused_unparsed(person):
    body = b"\x32\x80\x80\x80\x04" + b"\x0a\x00" * (4 << 20)  # A scorer of empty groups.
    with pytest.raises(LimitError, match="personal_model"):
        predict(body + zlib.crc32(body).to_bytes(4, "little"), person[0][0])


def test_a_walk_through_the_days_stops_at_the_calls_deadline(person, monkeypatch):
    monkeypatch.setattr(CallContext, "seconds_left", lambda _: 0)
    with pytest.raises(UnavailableError, match="deadline"):
        fit(*person)


def test_replaying_a_log_is_summarising_it_and_replaying_that(person):
    (log,), _ = simulate_stress(1, DAYS)
    summaries, reports = person
    routines = mine_routines(Timeline(log), label=LabelerClient(local.call).label)
    dates = [summary.date for summary in summaries]
    request = v1.ReplayLogRequest(
        events=encode(log), reports=reports, routines=routines, since=dates[5], before=dates[-1]
    )
    found = local.call(request, v1.ReplayLogResponse).predictions
    assert list(found) == list(replay(summaries, reports))[5:-1]
    assert found[-1].basis == v1.STRESS_BASIS_PERSONAL
    request.since = "Monday"
    with pytest.raises(InputError, match="since must be a date"):
        local.call(request, v1.ReplayLogResponse)


@pytest.mark.parametrize("learner", [v1.STRESS_LEARNER_BAYES, v1.STRESS_LEARNER_XGBOOST])
@pytest.mark.parametrize(("days", "before"), [(0, ""), (4, "2001-01-01")])
def test_a_replay_of_no_days_has_no_predictions(days, before, learner):
    request = v1.ReplayLogRequest(
        events=encode(example_events(days)),
        reports=[{"date": "2020-01-01", "stress": 3}],
        before=before,
        stops_early=True,
        learner=learner,
    )
    response = local.call(request, v1.ReplayLogResponse)
    assert (len(response.predictions), response.unmatched_reports) == (0, 1)
