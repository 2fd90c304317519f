"""`dayloom stress`."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data, Log
from dayloom.events.events import Events
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.tables import Table
from dayloom.v1 import stress_pb2 as v1
from dayloom_labeler.api import LabelerClient
from dayloom_stress.features.days import Day, decode_days, feature_matrix, features_of, group_names
from dayloom_stress.features.diaries import OwnMeasures, Reports
from dayloom_stress.features.measures import OWN
from dayloom_stress.features.periods import Period, Summariser
from dayloom_stress.features.reports import (
    STRESS,
    Direction,
    Outcome,
    Scale,
    stressed_days,
    unmatched_notes,
)
from dayloom_stress.features.wording import dictionary_entry
from dayloom_stress.model.settings import FeatureSet, LearnerName, Settings

_CALLS_AT_ONCE = 2
_PREDICTION_COLUMNS: dict[str, Any] = {
    "date": pl.String,
    "probability": pl.Float64,
    "baseline": pl.Float64,
    "stressed": pl.Boolean,
    "basis": pl.String,
    "drivers": pl.String,
}
_DICTIONARY_COLUMNS = (
    "column",
    "set",
    "group",
    "measure",
    "statistic",
    "unit",
    "paper",
    "description",
)
_FIRST_COLUMNS = {
    "user": "the person",
    "date": "the local day; an empty cell on it is a measure that the log cannot supply",
    "stressed": "whether the day's reports average the threshold or past it; empty if it has none",
}


def stress(
    call: Caller,
    data: Data,
    *,
    reports: Annotated[Path | None, "A table of user, date or time, and stress."] = None,
    measures: Annotated[Path | None, "A table of user, date and your own daily measures."] = None,
    outcome: Annotated[str, "The column of the reports to predict, such as mood."] = STRESS,
    direction: Annotated[Direction, "Which end of its scale to predict."] = "high",
    scale_low: Annotated[float, "The lowest answer on the reports' scale."] = 1,
    scale_high: Annotated[float, "The highest answer on that scale."] = 5,
    threshold: Annotated[
        float | None, "A day counts if it averages this or past it. Default: the scale's middle."
    ] = None,
    learner: Annotated[LearnerName | None, "Default: the trained model's, or else bayes."] = None,
    features: Annotated[FeatureSet | None, "Default: the trained model's, or else all."] = None,
    table: Annotated[
        Literal["predictions", "features", "dictionary"],
        "Give the person-by-day feature table, or its data dictionary, in place of predictions.",
    ] = "predictions",
) -> Answer:
    """Each day's chance of a stressed report, from earlier reports only. Not a medical device."""
    if reports is None and table == "predictions":
        raise InputError("predicting stress needs self-reports; pass --reports FILE")
    choices = v1.StressHistory(
        scale=v1.StressScale(
            low=scale_low,
            high=scale_high,
            threshold=threshold,
            outcome=outcome,
            predicts_low=direction == "low",
        ),
        learner=f"STRESS_LEARNER_{learner.upper()}" if learner else None,
        features=f"STRESS_FEATURES_{features.upper()}" if features else None,
    )
    scale = Scale.of(choices.scale)
    log = data.log
    date_order = data.options.get("date_order")
    study = _Study(
        log=log,
        reports=Reports.read(_tables(reports), log, scale=scale, date_order=date_order),
        measures=OwnMeasures.read(_tables(measures), log, date_order=date_order),
        summariser=Summariser(call=call, labeler=LabelerClient(call, if_unavailable="rules")),
    )
    if table == "predictions":
        answer = each_person(log, lambda person: _predictions(call, study, person, choices))
    else:
        settings = Settings(features=features or "all")
        answer = _features(study, settings, as_dictionary=table == "dictionary")
    notes = [
        *study.reports.notes,
        *study.measures.notes,
        *study.summariser.labeler.notes(),
        *answer.notes,
    ]
    return replace(answer, table=_named_for(answer.table, scale.outcome), notes=notes)


def _named_for(table: pl.DataFrame, outcome: Outcome) -> pl.DataFrame:
    """The table with `stressed` under the outcome's own name, such as `low_mood`."""
    if outcome == Outcome():
        return table
    name = f"{outcome.direction}_{outcome.name}"
    if "stressed" in table:
        return table.rename({"stressed": name})
    return table.with_columns(pl.col("column").replace("stressed", name))  # The dictionary.


@dataclass(frozen=True)
class _Study:
    """A log, and the tables beside it. Either table may be empty."""

    log: Log
    reports: Reports
    measures: OwnMeasures
    summariser: Summariser


def _tables(given: Any) -> Sequence[Table]:
    return () if given is None else Data(given).tables


def _predictions(call: Caller, study: _Study, person: Events, choices: v1.StressHistory) -> Answer:
    reports = study.reports.of(person)
    stressed = stressed_days(reports, study.reports.scale)
    shared: dict[str, Any] = {
        "scale": choices.scale,
        "learner": choices.learner,
        "features": choices.features,
        "own_measures": [
            {"date": date, "values": each} for date, each in study.measures.of(person).items()
        ],
    }

    def replay_of(period: Period) -> v1.ReplayLogResponse:
        request = v1.ReplayLogRequest(
            reports=[each for each in reports if not period.before or each.date < period.before],
            routines=period.routines,
            since=period.since,
            before=period.before,
            stops_early=period.stops_early,
            **shared,
        )
        request.events.CopyFrom(encode(period.events))  # Twice as fast as an argument above.
        return call(request, v1.ReplayLogResponse)

    # Periods are replayed while the next one's routines are being mined.
    with ThreadPoolExecutor(_CALLS_AT_ONCE) as callers:
        replays = list(callers.map(replay_of, study.summariser.periods(person)))
    rows = [_row(day, stressed.get(day.date)) for each in replays for day in each.predictions]

    # The last period covers the whole log, so the notes come from it.
    replay = replays[-1]
    notes = [f"{repair.description}: {repair.count:,}" for repair in replay.repairs]
    notes += unmatched_notes(replay.unmatched_reports)
    notes.append(replay.explanation)
    if replay.ends_partial:
        request = v1.PredictTodayRequest(events=encode(person), reports=reports, **shared)
        today = call(request, v1.PredictTodayResponse)
        rows[-1] = _row(today.prediction, stressed.get(today.prediction.date))
        notes.append(
            "the last day is not over, so it is compared with earlier days up to the same hour: "
            + today.explanation
        )
    table = pl.DataFrame(rows, schema=_PREDICTION_COLUMNS)
    return Answer(table=table.with_columns(pl.col("date").str.to_date("%F")), notes=notes)


def _row(prediction: v1.StressPrediction, stressed: bool | None) -> dict[str, Any]:
    drivers = [f"{driver.description} ({driver.effect:+.2f})" for driver in prediction.drivers]
    return {
        "date": prediction.date,
        "probability": prediction.probability,
        "baseline": prediction.base_rate,
        "stressed": stressed,
        "basis": v1.StressBasis.Name(prediction.basis).removeprefix("STRESS_BASIS_").lower(),
        "drivers": "; ".join(drivers) or None,
    }


def _features(study: _Study, settings: Settings, *, as_dictionary: bool) -> Answer:
    """The person-by-day feature table, or a description of each of its columns."""
    # The features' columns depend on everyone's groups, so they are added after the last person.
    days_by_person: list[list[Day]] = []

    def first_columns(person: Events) -> Answer:
        reports = study.reports.of(person)
        stressed = stressed_days(reports, study.reports.scale)
        summarised = study.summariser.whole(person)
        _add_own_measures(summarised.summaries, study.measures.of(person))
        days = decode_days(summarised.summaries)
        days_by_person.append(days)
        columns = [
            pl.Series("date", [day.date for day in days], pl.String).str.to_date("%F"),
            pl.Series("stressed", [stressed.get(day.date) for day in days], pl.Boolean),
        ]
        return Answer(
            table=pl.DataFrame(columns), notes=_unmatched(reports, summarised), response=summarised
        )

    answer = each_person(study.log, first_columns)
    all_days = [day for days in days_by_person for day in days]
    groups = [group for group in group_names(all_days) if settings.allows(group)]
    if as_dictionary:
        return replace(answer, table=_dictionary(groups))
    values = pl.concat(_feature_columns(days, groups) for days in days_by_person)
    return replace(answer, table=answer.table.hstack(values))


def _add_own_measures(
    summaries: Sequence[v1.DaySummary], by_date: dict[str, dict[str, float]]
) -> None:
    for summary in summaries:
        summary.own_measures.update(by_date.get(summary.date, {}))


def _unmatched(reports: list[v1.StressReport], summarised: v1.SummarizeResponse) -> list[str]:
    dates = {summary.date for summary in summarised.summaries}
    return unmatched_notes(sum(report.date not in dates for report in reports))


def _feature_columns(days: list[Day], groups: list[str]) -> pl.DataFrame:
    # Summaries hold single precision, but a user's own measures come back as they were given.
    schema = {
        feature.name: pl.Float64 if feature.group.startswith(OWN) else pl.Float32
        for feature in features_of(groups)
    }
    return pl.DataFrame(feature_matrix(days, groups), schema=schema, orient="row", nan_to_null=True)


def _dictionary(groups: list[str]) -> pl.DataFrame:
    first = [{"column": name, "description": text} for name, text in _FIRST_COLUMNS.items()]
    entries = [*first, *map(dictionary_entry, features_of(groups))]
    return pl.DataFrame(entries, schema=dict.fromkeys(_DICTIONARY_COLUMNS, pl.String))
