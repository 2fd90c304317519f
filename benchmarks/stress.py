"""The stress plugin's targets beside its figures, on simulated people.

Times are the median CPU time of a call in process, with the request parsed and the response
serialised. `--accuracy` adds the Brier targets, which prove the code and not the accuracy.
"""

import sys
from dataclasses import replace
from datetime import datetime
from datetime import time as clock
from zoneinfo import ZoneInfo

import polars as pl
from common import cpu_timed, report, timed

from dayloom import Local
from dayloom.events.frames import dates
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.simulation.people import live, random_person, simulate
from dayloom.v1 import stress_pb2 as v1
from dayloom.v1.labeler_pb2 import LabelledRoutine
from dayloom_stress.demo import simulate_stress

DAYS = 120
EVENTS = 200_000
LEARNERS = ("bayes", "random_forest", "gradient_boosting", "xgboost")
local = Local()


def milliseconds(request, response, *, repeats):
    """The median of `repeats` calls, after one that warms up."""
    payload = request.SerializeToString()

    def call():
        local.call(type(request).FromString(payload), response).SerializeToString()

    return cpu_timed(call, repeats) * 1_000


def busy_log(stressed):
    """A person with just over EVENTS events, whose chat time doubles on the stressed days."""
    person = random_person(0)
    factor = 1.03 * EVENTS / len(live(person, DAYS))
    needs = {
        name: each._replace(per_day=each.per_day * factor) for name, each in person.needs.items()
    }

    def dwell(day, kind):
        return 2 if stressed[day] and kind == "messaging" else 1

    return live(replace(person, needs=needs, dwell=dwell), DAYS)


def speed():
    _, diary = simulate_stress(people=1, days=DAYS)
    log = busy_log((diary["stress"] >= 3).to_list())
    routines = [
        LabelledRoutine(screens=pattern.split(" > "), label=label)
        for pattern, label in local.routines(log).table.select("pattern", "label").rows()
    ]
    request = v1.SummarizeRequest(events=encode(log), routines=routines)
    name = f"Summarize, {DAYS} days of {len(log):,} events, {len(routines)} routines"
    report(name, milliseconds(request, v1.SummarizeResponse, repeats=9), "ms", most=100)

    summaries = local.call(request, v1.SummarizeResponse).summaries[:DAYS]
    reports = [v1.StressReport(date=str(date), stress=said) for _, date, said in diary.rows()]
    for name, events, target in (
        ("2,000 events", log.take(slice(-2_000, None)), 1),
        (f"{DAYS} days", log, 1_000),
    ):
        today = v1.PredictTodayRequest(events=encode(events), reports=reports)
        figure = milliseconds(today, v1.PredictTodayResponse, repeats=9)
        report(f"PredictToday from {name}", figure, "ms", most=target)
    features = sum(len(group.values) for group in summaries[-1].groups)
    for learner in LEARNERS:
        chosen = f"STRESS_LEARNER_{learner.upper()}"
        fit = v1.FitRequest(history={"summaries": summaries, "reports": reports, "learner": chosen})
        name = f"Fit, {DAYS} summaries of {features:,} features, {learner}"
        report(name, milliseconds(fit, v1.FitResponse, repeats=3), "ms", most=1_000)
        fitted = local.call(fit, v1.FitResponse)
        assert fitted.beats_base_rate, "a base rate alone would flatter Predict"
        predict = v1.PredictRequest(personal_model=fitted.personal_model, summary=summaries[-1])
        figure = milliseconds(predict, v1.PredictResponse, repeats=200)
        report(f"Predict, {learner}", figure, "ms", most=1)


def a_year():
    """The whole command in the library, on the clock."""
    [person] = simulate(days=360, seed=123)
    observed = Timeline(person).observed_days
    reports = pl.DataFrame({"date": dates(observed), "stress": observed * 7 % 5 + 1})
    seconds = timed(lambda: local.stress(person, reports=reports), 9)
    report(f"`stress`, a year of {len(person):,} events", seconds * 1_000, "ms", most=139)


def accuracy():
    for name, factor, target in (("is unrelated", 1, 1.05), ("doubles chat time", 2, 0.65)):
        logs, reports = simulate_stress(people=20, days=DAYS, chat_factor=factor, seed=1)
        for learner in LEARNERS:
            days = local.stress(logs, reports=reports, learner=learner).table.drop_nulls("stressed")
            days = days.group_by("user").tail(DAYS - 30)
            model_error = ((days["probability"] - days["stressed"]) ** 2).sum()
            base_rate_error = ((days["baseline"] - days["stressed"]) ** 2).sum()
            ratio = model_error / base_rate_error
            report(f"Brier ratio where stress {name}, {learner}", ratio, "", most=target)


def evening():
    """The gain in Brier score over the base rate at 21:00, beside that of the whole day."""
    for name, factor in (("is unrelated", 1), ("doubles chat time", 2), ("adds 30% to it", 1.3)):
        logs, reports = simulate_stress(people=10, days=90, chat_factor=factor, seed=1)
        days = local.stress(logs, reports=reports).table.drop_nulls("stressed")
        errors = {"base rate": 0, "whole day": 0, "evening": 0}
        for person in logs:
            said = [
                v1.StressReport(date=str(date), stress=stress)
                for _, date, stress in reports.filter(user=person.user).rows()
            ]
            for day in days.filter(user=person.user)[30::3].iter_rows(named=True):
                nine = datetime.combine(day["date"], clock(21), ZoneInfo(person.time_zone))
                events = encode(person.upload(int(nine.timestamp() * 1_000)))
                request = v1.PredictTodayRequest(events=events, reports=said)
                today = local.call(request, v1.PredictTodayResponse).prediction
                errors["base rate"] += (day["baseline"] - day["stressed"]) ** 2
                errors["whole day"] += (day["probability"] - day["stressed"]) ** 2
                errors["evening"] += (today.probability - day["stressed"]) ** 2
        base_rate, whole_day, at_nine = errors.values()
        if factor == 1:
            report(f"Brier ratio at 21:00 where stress {name}", at_nine / base_rate, "", most=1.05)
        else:
            lost = 1 - (base_rate - at_nine) / (base_rate - whole_day)
            report(f"Share of the gain lost at 21:00 where stress {name}", lost, "", most=0.2)


if __name__ == "__main__":
    speed()
    a_year()
    if "--accuracy" in sys.argv:
        accuracy()
        evening()
