"""`dayloom stress`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data, Log
from dayloom.events.events import Events
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1 import stress_pb2 as v1
from dayloom_stress.days import Day, decode_days, features_of, group_names
from dayloom_stress.days import table as table_of
from dayloom_stress.diaries import OwnMeasures, Reports
from dayloom_stress.measures import OWN
from dayloom_stress.periods import Summariser
from dayloom_stress.reports import Scale, stressed_days
from dayloom_stress.settings import FeatureSet, LearnerName, Settings
from dayloom_stress.wording import dictionary_entry

_SCHEMA: dict[str, Any] = {
    "date": pl.String,
    "probability": pl.Float64,
    "baseline": pl.Float64,
    "stressed": pl.Boolean,
    "basis": pl.String,
    "drivers": pl.String,
}
_DICTIONARY = ("column", "set", "group", "measure", "statistic", "unit", "paper", "description")
_FIRST_COLUMNS = {
    "user": "the person",
    "date": "the local day; an empty cell on it is a measure that the log cannot supply",
    "stressed": "whether the day's reports average at least the threshold; empty if it has none",
}


def stress(
    call: Caller,
    data: Data,
    *,
    reports: Annotated[Path | None, "A table of user, date or time, and stress."] = None,
    measures: Annotated[Path | None, "A table of user, date and your own daily measures."] = None,
    scale_low: Annotated[float, "The lowest answer on the reports' scale."] = 1,
    scale_high: Annotated[float, "The highest answer, which is the most stressed."] = 5,
    threshold: Annotated[
        float | None, "A day that averages this or more is stressed. Default: the scale's middle."
    ] = None,
    learner: Annotated[LearnerName | None, "Default: the trained model's, or else bayes."] = None,
    features: Annotated[FeatureSet | None, "Default: the trained model's, or else all."] = None,
    table: Annotated[
        Literal["predictions", "features", "dictionary"],
        "Give the person-by-day feature table, or its data dictionary, in place of predictions.",
    ] = "predictions",
) -> Answer:
    """Each day's chance of a stressed report, from earlier reports only. Not a medical device."""
    if table not in ("predictions", "features", "dictionary"):
        raise InputError("table must be predictions, features or dictionary")
    if reports is None and table == "predictions":
        raise InputError("predicting stress needs self-reports; pass --reports FILE")
    chosen = Settings(learner or "bayes", features or "all")
    how = v1.StressHistory(
        scale=v1.StressScale(low=scale_low, high=scale_high, threshold=threshold),
        learner=learner and f"STRESS_LEARNER_{learner.upper()}",
        features=features and f"STRESS_FEATURES_{features.upper()}",
    )
    study = _Study(call, data, reports, measures, how)
    if table == "predictions":
        answer = each_person(study.log, study.predictions)
    else:
        answer = each_person(study.log, study.days)
        everyone = [day for each in study.days_by_person for day in each]
        groups = [group for group in group_names(everyone) if chosen.allows(group)]
        if table == "features":
            values = pl.concat(_values(each, groups) for each in study.days_by_person)
            answer.table = answer.table.hstack(values)
        else:
            answer.table = _dictionary(groups)
    answer.notes[:0] = study.notes
    return answer


class _Study:
    """A log with its reports and measures."""

    def __init__(
        self, call: Caller, data: Data, reports: Any, measures: Any, how: v1.StressHistory
    ) -> None:
        self._call, self._how, self._scale = call, how, Scale.of(how.scale)
        self._summariser = Summariser(call)
        self.log: Log = data.log
        self.days_by_person: list[list[Day]] = []
        self._reports = self._measures = None
        order = data.options.get("date_order")
        if reports is not None:
            self._reports = Reports(Data(reports).tables, self.log, self._scale, order)
        if measures is not None:
            self._measures = OwnMeasures(Data(measures).tables, self.log, order)

    @property
    def notes(self) -> list[str]:
        sources = (self._reports, self._measures, self._summariser)
        return [note for source in sources if source for note in source.notes]

    def predictions(self, person: Events) -> Answer:
        reports = self._reports.of(person) if self._reports else []
        stressed, rows = stressed_days(reports, self._scale), []
        for since, summarised in self._summariser.periods(person):
            self._add_measures(person, summarised)
            history = v1.StressHistory(summaries=summarised.summaries, reports=reports)
            history.MergeFrom(self._how)
            replay = self._call(v1.ReplayStressRequest(history=history), v1.ReplayStressResponse)
            rows += [_row(each, stressed) for each in replay.predictions if each.date >= since]
        notes = [f"{each.description}: {each.count:,}" for each in summarised.repairs]
        notes += [*_unmatched(reports, summarised), replay.explanation]
        if any(summary.partial for summary in summarised.summaries):
            notes.append("the log ends before its last day does, so that day's totals are not used")
        frame = pl.DataFrame(rows, _SCHEMA, orient="row")
        return Answer(frame.with_columns(pl.col("date").str.to_date("%F")), notes)

    def days(self, person: Events) -> Answer:
        """The first columns of the feature table. The others wait until every group is known."""
        reports = self._reports.of(person) if self._reports else []
        stressed, summarised = stressed_days(reports, self._scale), self._summariser.whole(person)
        self._add_measures(person, summarised)
        self.days_by_person.append(decode_days(summarised.summaries))
        dates = [day.date for day in self.days_by_person[-1]]
        columns = [
            pl.Series("date", dates, pl.String).str.to_date("%F"),
            pl.Series("stressed", [stressed.get(date) for date in dates], pl.Boolean),
        ]
        return Answer(pl.DataFrame(columns), _unmatched(reports, summarised), summarised)

    def _add_measures(self, person: Events, summarised: v1.SummarizeResponse) -> None:
        by_date = self._measures.of(person) if self._measures else {}
        for summary in summarised.summaries:
            summary.own_measures.update(by_date.get(summary.date, {}))


def _row(prediction: v1.StressPrediction, stressed: dict[str, bool]) -> tuple[Any, ...]:
    basis = v1.StressBasis.Name(prediction.basis).removeprefix("STRESS_BASIS_").lower()
    drivers = "; ".join(f"{each.description} ({each.effect:+.2f})" for each in prediction.drivers)
    chances = (prediction.probability, prediction.base_rate)
    return (prediction.date, *chances, stressed.get(prediction.date), basis, drivers or None)


def _unmatched(reports: list[v1.StressReport], summarised: v1.SummarizeResponse) -> list[str]:
    dates = {summary.date for summary in summarised.summaries}
    count = sum(report.date not in dates for report in reports)
    return [f"{count:,} report(s) match no day of the log and were left out"] if count else []


def _values(days: list[Day], groups: list[str]) -> pl.DataFrame:
    schema = {
        feature.name: pl.Float64 if feature.group.startswith(OWN) else pl.Float32
        for feature in features_of(groups)
    }
    return pl.DataFrame(table_of(days, groups), schema, orient="row", nan_to_null=True)


def _dictionary(groups: list[str]) -> pl.DataFrame:
    first = [{"column": name, "description": text} for name, text in _FIRST_COLUMNS.items()]
    entries = [*first, *map(dictionary_entry, features_of(groups))]
    return pl.DataFrame(entries, dict.fromkeys(_DICTIONARY, pl.String))
