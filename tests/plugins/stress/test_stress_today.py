"""Asking while the day is still going on, and about an outcome other than stress."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from dayloom import Local
from dayloom.errors import InputError
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.simulation.people import FIRST_DAY
from dayloom.v1 import stress_pb2 as v1
from dayloom_stress.demo import simulate_stress
from dayloom_stress.features.measures import OFFSET, Feature
from dayloom_stress.features.so_far import up_to_this_hour
from dayloom_stress.model.personal import PersonalModel
from dayloom_stress.model.scorer import Scorer
from support import events

local = Local()
HOUR, DAY = 3_600, 86_400


@pytest.fixture(scope="module")
def planted():
    """One person whose chat time doubles on stressed days."""
    (person,), reports = simulate_stress(people=1, days=40)
    return person, reports


def at_nine(person, day):
    date = FIRST_DAY + timedelta(day)
    return datetime.combine(date, time(21), ZoneInfo(person.time_zone))


def said(reports):
    return [v1.StressReport(date=str(date), stress=stress) for _, date, stress in reports.rows()]


def today(person, reports, now):
    upload = person.upload(int(now.timestamp() * 1_000))
    request = v1.PredictTodayRequest(events=encode(upload), reports=said(reports))
    return local.call(request, v1.PredictTodayResponse)


def test_earlier_days_are_cut_at_the_present_time_of_day():
    log = events(
        (0, "app_open", "chat", "", 2 * HOUR),  # Noon to 14:00.
        (3 * HOUR, "app_open", "maps", "", 60),
        (DAY + 2 * HOUR, "app_open", "maps", "", 60),
        (2 * DAY, "app_open", "chat", "", 600),
        as_of="2024-05-08T13:00:00Z",
    )
    timeline = Timeline(up_to_this_hour(Timeline(log)))
    assert (timeline.uses.end - timeline.uses.start).tolist() == [HOUR * 1_000, 600_000]
    assert len(timeline.observed_days) == 3  # The second day is one of no use so far.


def test_the_evening_reads_the_day_so_far(planted):
    person, reports = planted
    for day in range(34, 40):
        prediction = today(person, reports, at_nine(person, day)).prediction
        assert prediction.basis == v1.STRESS_BASIS_PERSONAL
        assert (prediction.probability > prediction.base_rate) == (reports["stress"][day] >= 3)


def test_reports_of_today_or_later_change_nothing(planted):
    person, reports = planted
    now = at_nine(person, 30)
    assert today(person, reports, now) == today(person, reports[:30], now)


def test_noise_gives_the_base_rate_and_says_so():
    (person,), reports = simulate_stress(people=1, days=40, chat_factor=1)
    answer = today(person, reports, at_nine(person, 39))
    assert answer.prediction.basis == v1.STRESS_BASIS_BASE_RATE
    assert answer.prediction.probability == answer.prediction.base_rate
    assert "has not beaten the base rate" in answer.explanation


def test_a_day_with_no_events_yet_gives_the_base_rate_and_says_so(planted):
    person, reports = planted
    answer = today(person, reports, at_nine(person, 45))
    assert answer.prediction.basis == v1.STRESS_BASIS_BASE_RATE
    assert "no events today" in answer.explanation


def test_a_stored_model_of_totals_marks_an_unfinished_day_as_a_fallback(planted):
    person, _ = planted
    upload = person.upload(int(at_nine(person, 2).timestamp() * 1_000))
    request = v1.SummarizeRequest(events=encode(upload))
    *_, finished, unfinished = local.call(request, v1.SummarizeResponse).summaries
    one = np.ones(1)
    scorer = Scorer(
        features=[Feature("apps", OFFSET["count"])],
        centres=one,
        standard_deviations=one,
        weights=one,
    )
    model = PersonalModel(
        fingerprint="",
        base_rate=0.4,
        basis=v1.STRESS_BASIS_PERSONAL,
        scorer=scorer,
        inverse_temperature=1,
    )

    def predict(summary):
        request = v1.PredictRequest(personal_model=model.to_bytes(), summary=summary)
        return local.call(request, v1.PredictResponse).prediction

    assert predict(finished).basis == v1.STRESS_BASIS_PERSONAL
    assert predict(unfinished).basis == v1.STRESS_BASIS_BASE_RATE
    assert predict(unfinished).probability == 0.4
    assert "PredictToday" in predict(unfinished).fallback_reason


def test_the_command_answers_its_last_day_so_far(planted):
    person, reports = planted
    now = at_nine(person, 37)
    last = local.stress(person, reports=reports, as_of=now).table.row(-1, named=True)
    assert last["probability"] == today(person, reports, now).prediction.probability
    assert last["basis"] == "personal"


def test_low_mood_is_stress_on_a_reversed_scale(planted):
    person, reports = planted
    stress = local.stress(person, reports=reports).table
    diary = reports.select("user", "date", Mood=20 - 2 * pl.col("stress"), stress=1)
    scale = {"scale_low": 10, "scale_high": 18}
    mood = local.stress(person, reports=diary, outcome="mood", direction="low", **scale).table
    assert mood.equals(stress.rename({"stressed": "low_mood"}))


@pytest.mark.parametrize(("outcome", "cause"), [("mood", "no column mood"), ("user", "cannot be")])
def test_an_outcome_must_be_a_column_of_answers(planted, outcome, cause):
    person, reports = planted
    with pytest.raises(InputError, match=cause):
        local.stress(person, reports=reports, outcome=outcome)
