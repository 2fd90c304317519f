"""The model that everyone shares: the fallback until a person's own has proved itself.

People differ far more than their days do, so it sees each feature against the person's own past.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats
from dayloom.learning.splits import by_person
from dayloom_stress.days import Day, features_of, group_names, scaled, table
from dayloom_stress.ensembles import learner_for
from dayloom_stress.moments import Moments
from dayloom_stress.record import CONVINCING, Record, base_rate
from dayloom_stress.scorer import Scorer
from dayloom_stress.settings import Settings

DAYS_FOR_A_NORM = 5


class Diary(NamedTuple):
    """One person's days in order, and whether each reported one was stressed."""

    days: Sequence[Day]
    stressed: Mapping[str, bool]


@dataclass(frozen=True)
class SharedModel:
    scorer: Scorer  # Of inputs in deviations from the person's running mean.
    trust: float
    log_evidence: float  # Against the base rate, on people that it had not seen.

    @property
    def proven(self) -> bool:
        return self.log_evidence >= CONVINCING


class _Case(NamedTuple):
    inputs: Floats
    rate: float
    stressed: bool


def fit_shared(diaries: Mapping[str, Diary], settings: Settings) -> SharedModel | None:
    """Fitted on two or more people, and trusted as far as it held for those left out."""
    everyone = [day for diary in diaries.values() for day in diary.days]
    groups = [group for group in group_names(everyone) if settings.allows(group)]
    features = features_of(groups)
    column = {feature: at for at, feature in enumerate(features)}
    cases = {name: each for name, diary in diaries.items() if (each := _cases(diary, groups))}

    def fit(people: Mapping[str, list[_Case]]) -> Scorer | None:
        learner = learner_for(features, settings)
        for case in (case for each in people.values() for case in each):
            learner.add(case.inputs, case.stressed)
        return learner.scorer(fresh=True)

    if len(cases) < 2 or (scorer := fit(cases)) is None:
        return None
    record = Record()
    for training, unseen in by_person(cases):
        if (tested := fit(training)) is not None:
            columns = [column[feature] for feature in tested.features]
            for inputs, rate, stressed in (case for each in unseen.values() for case in each):
                record.add(
                    rate, tested.shifts(tested.distances(inputs[None, columns]))[0], stressed
                )
    return SharedModel(scorer, record.trust, record.log_evidence)


def _cases(diary: Diary, groups: Sequence[str]) -> list[_Case]:
    days = [day for day in diary.days if not day.partial]
    rows = scaled(table(days, groups))
    norms, stressed_days = Moments(rows.shape[1]), 0
    cases: list[_Case] = []
    for day, inputs in zip(days, rows, strict=True):
        if (stressed := diary.stressed.get(day.date)) is not None:
            distance = (inputs - norms.means) / norms.deviations(DAYS_FOR_A_NORM)
            standardised = distance.clip(-5, 5).astype(np.float32)
            cases.append(_Case(standardised, base_rate(stressed_days, len(cases)), stressed))
            stressed_days += stressed
        norms.add(inputs)
    return cases
