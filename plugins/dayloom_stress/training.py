"""Tests personal models forward in time, and fits the model that everyone shares."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, ClassVar, get_args

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.learning.metrics import MODEL, Evaluation
from dayloom.learning.splits import by_person
from dayloom.plugin import Fitting, Loaded, Model, Params, Range, Trainer
from dayloom.v1 import stress_pb2 as v1
from dayloom_labeler.service import Labeler
from dayloom_stress import scoring
from dayloom_stress.days import Day, decode_days, encode_day
from dayloom_stress.diaries import STRESS, STUDENTLIFE, Reports
from dayloom_stress.learning import Learning
from dayloom_stress.model_file import read_model, write_model
from dayloom_stress.periods import Summariser
from dayloom_stress.reports import Scale, stressed_days
from dayloom_stress.service import Stress
from dayloom_stress.settings import LearnerName, Settings
from dayloom_stress.shared import Diary, SharedModel, fit_shared

_BLOCKS = 4
_NEVER = "9999"


@dataclass(frozen=True)
class Participant:
    """Someone's reported days from position `start` to `stop`, with all that came before them."""

    periods: dict[str, list[Day]]  # By first date; see `Period`.
    stressed: dict[str, bool]  # In date order.
    start: int
    stop: int
    searching: bool = False  # If so, this is a fold of a fold, where only the model is scored.

    def date(self, position: int) -> str:
        return list(self.stressed)[position] if position < len(self.stressed) else _NEVER

    def diaries(self) -> Iterator[tuple[str, Diary]]:
        """Each period with days to test: the first of those, and the days up to the last."""
        first, stop = self.date(self.start), self.date(self.stop)
        for since, days in self.periods.items():
            if since < stop and days[-1].date >= first:
                yield max(since, first), Diary([d for d in days if d.date < stop], self.stressed)

    def before(self, position: int) -> Diary:
        """The days before a reported one, with the routines known by then."""
        stop = self.date(position)
        days = self.periods[max(since for since in self.periods if since <= stop)]
        return Diary([day for day in days if day.date < stop], self.stressed)


People = dict[str, Participant]


class StressTrainer(Trainer[Participant]):
    # A threshold of NaN is the middle of the scale.
    defaults: ClassVar[Params] = {
        **asdict(Settings()),
        **{"scale_low": 1.0, "scale_high": 5.0, "threshold": math.nan},
    }
    search_space: ClassVar = {
        "learner": get_args(LearnerName),
        "effect_size": Range(0.3, 3.0, log=True),
        "sharpness": Range(0.3, 1.0),
        "trees": Range(20, 150, log=True),
        "max_depth": Range(1, 4),
        "learning_rate": Range(0.02, 0.3, log=True),
        "selected_share": Range(0.02, 0.5, log=True),
    }
    split = "four blocks forward in time for each person, each day predicted from earlier days"
    lower_is_better = True

    def __init__(self, upstream: Mapping[str, Model], params: Params | None = None) -> None:
        super().__init__(upstream, params)
        self._settings = Settings(
            **{each.name: self.params[each.name] for each in fields(Settings)}
        )

    def load(self, data: Data) -> Loaded[Participant]:
        tables, data = data.split((*STRESS, STUDENTLIFE))
        if not tables:
            raise InputError("stress needs a table of user, date and stress; pass --reports FILE")
        low, high, threshold = (self.params[n] for n in ("scale_low", "scale_high", "threshold"))
        given = None if math.isnan(threshold) else threshold
        scale = Scale.of(v1.StressScale(low=low, high=high, threshold=given))
        log = data.log
        reports = Reports(tables, log, scale, data.options.get("date_order"))
        summariser = Summariser(_in_process())
        people, unmatched = {}, 0
        for name, events in log.people.items():
            if not (said := reports.of(events)):
                continue
            periods = {
                since: decode_days(summarised.summaries)
                for since, summarised in summariser.periods(events)
            }
            dates = {day.date for days in periods.values() for day in days if not day.partial}
            unmatched += sum(report.date not in dates for report in said)
            stressed = {d: s for d, s in sorted(stressed_days(said, scale).items()) if d in dates}
            if stressed:
                people[name] = Participant(periods, stressed, 0, len(stressed))
        if not people:
            raise InputError("no report falls on a day of the log; check its users and dates")
        notes = [*log.remarks, *reports.notes, *summariser.notes]
        if unmatched:
            notes.append(f"{unmatched:,} report(s) match no day of the log and were left out")
        return Loaded(people, notes)

    def folds(self, people: People) -> Iterator[tuple[People, People]]:
        """The latest block comes first, since a search holds out the first test side."""
        if max(person.stop for person in people.values()) < _BLOCKS:
            raise InputError(f"testing forward in time needs {_BLOCKS} reported days of a person")
        inner = any(person.stop < len(person.stressed) for person in people.values())
        for block in reversed(range(1, _BLOCKS)):
            training, tested = {}, {}
            for name, person in people.items():
                start, stop = (person.stop * edge // _BLOCKS for edge in (block, block + 1))
                if start:
                    training[name] = replace(person, stop=start)
                if stop > start:
                    tested[name] = replace(person, start=start, stop=stop, searching=inner)
            yield training, tested

    def fit(self, people: People, fitting: Fitting) -> dict[str, bytes]:
        diaries = {name: person.before(person.stop) for name, person in people.items()}
        return write_model(self._settings, fit_shared(diaries, self._settings))

    def predict(self, model: Model, people: People) -> pl.DataFrame:
        settings, shared = read_model(model)
        comparing = not any(person.searching for person in people.values())
        strangers = _shared_without_each(people, settings) if comparing else {}
        rows = []
        for name, person in people.items():
            position = {date: at for at, date in enumerate(person.stressed)}
            for since, diary in person.diaries():
                said = {MODEL: Learning(diary, settings, shared).replay(since)}
                for features, system in scoring.FEATURE_SETS.items() if comparing else ():
                    learning = Learning(diary, replace(settings, features=features))
                    said[system] = learning.replay_unguarded(since)
                if name in strangers:
                    said[scoring.SHARED] = Learning(diary, None, strangers[name]).replay(since)
                rows += [
                    {
                        "user": name,
                        "earlier_reports": position[day.date],
                        "truth": person.stressed[day.date],
                        "by_behaviour": day.basis != v1.STRESS_BASIS_BASE_RATE,
                        scoring.BASE_RATE: day.base_rate,
                        **{system: each[at].probability for system, each in said.items()},
                    }
                    for at, day in enumerate(said[MODEL])
                    if day.date in position
                ]
        return pl.DataFrame(rows, infer_schema_length=None)

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: People) -> Iterable[v1.PredictRequest]:
        for person in people.values():
            days, cut = person.before(person.stop).days, person.date(person.stop * 3 // 4)
            earlier = Diary([day for day in days if day.date < cut], person.stressed)
            model = Learning(earlier, self._settings).fit().to_bytes()
            for day in days[len(earlier.days) :][:30]:
                request = v1.PredictRequest(personal_model=model)
                encode_day(day, request.summary)
                yield request


def _shared_without_each(people: People, settings: Settings) -> dict[str, SharedModel | None]:
    """For each person, a shared model of other people's earlier days, or all of their days."""
    if len(people) < 3:
        return {}
    models: dict[str, SharedModel | None] = {}
    for others, unseen in by_person(people):
        diaries = {name: each.before(each.start or each.stop) for name, each in others.items()}
        models |= dict.fromkeys(unseen, fit_shared(diaries, settings))
    return models


def _in_process() -> Any:
    labeler, stress = Labeler(Model("labeler")), Stress(Model("stress"))

    def call(request: Any, response: Any, /) -> Any:
        is_summary = isinstance(request, v1.SummarizeRequest)
        return stress.summarize(request) if is_summary else labeler.label_routines(request)

    return call
