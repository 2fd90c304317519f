"""The model that everyone shares: the fallback until a person's own has proved itself.

People differ far more than their days do, so it sees each feature against the person's own past.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats
from dayloom.learning.splits import by_person
from dayloom_stress.features.days import feature_matrix, features_of, group_names, scaled
from dayloom_stress.model.ensembles import learner_for
from dayloom_stress.model.history import History
from dayloom_stress.model.moments import Moments
from dayloom_stress.model.scorer import Scorer
from dayloom_stress.model.settings import Settings
from dayloom_stress.model.track_record import CONVINCING, TrackRecord, laplace_rate

MIN_DAYS_FOR_A_NORM = 5
_MAX_Z_SCORE = 5


@dataclass(frozen=True, kw_only=True)
class SharedModel:
    scorer: Scorer  # Its inputs are z-scores against the person's own earlier days.
    inverse_temperature: float
    log_evidence: float  # Against the base rate, on people that it had not seen.

    @property
    def proven(self) -> bool:
        return self.log_evidence >= CONVINCING


class _Example(NamedTuple):
    """A reported day, as it looked against the person's earlier ones."""

    inputs: Floats
    base_rate: float
    stressed: bool


def fit_shared(histories: Mapping[str, History], settings: Settings) -> SharedModel | None:
    """Fitted on two or more people, and calibrated on those left out of each fold."""
    all_days = [day for history in histories.values() for day in history.days]
    groups = [group for group in group_names(all_days) if settings.allows(group)]
    features = features_of(groups)
    examples = {name: _examples(history, groups) for name, history in histories.items()}
    people = {name: own for name, own in examples.items() if own}
    if len(people) < 2:
        return None

    def fit(training: Mapping[str, list[_Example]]) -> Scorer | None:
        learner = learner_for(features, settings)
        for example in chain.from_iterable(training.values()):
            learner.add(example.inputs, stressed=example.stressed)
        return learner.scorer(fresh=True)

    scorer = fit(people)
    if scorer is None:
        return None

    column_of = {feature: column for column, feature in enumerate(features)}
    record = TrackRecord()
    for training, unseen in by_person(people):
        fold_scorer = fit(training)
        if fold_scorer is None:
            continue
        columns = [column_of[feature] for feature in fold_scorer.features]
        for example in chain.from_iterable(unseen.values()):
            log_odds = fold_scorer.log_odds_of_day(example.inputs[columns])
            record.add(base_rate=example.base_rate, log_odds=log_odds, stressed=example.stressed)
    return SharedModel(
        scorer=scorer,
        inverse_temperature=record.inverse_temperature,
        log_evidence=record.log_evidence,
    )


def _examples(history: History, groups: Sequence[str]) -> list[_Example]:
    days = [day for day in history.days if not day.partial]
    rows = scaled(feature_matrix(days, groups))
    norm = Moments.empty(rows.shape[1])
    stressed_days = 0
    examples: list[_Example] = []
    for day, inputs in zip(days, rows, strict=True):
        stressed = history.stressed.get(day.date)
        if stressed is not None:
            standard_deviations = norm.standard_deviations(min_count=MIN_DAYS_FOR_A_NORM)
            z_scores = (inputs - norm.means) / standard_deviations
            example = _Example(
                inputs=z_scores.clip(-_MAX_Z_SCORE, _MAX_Z_SCORE).astype(np.float32),
                base_rate=laplace_rate(stressed_days=stressed_days, reported_days=len(examples)),
                stressed=stressed,
            )
            examples.append(example)
            if stressed:
                stressed_days += 1
        norm.add(inputs)
    return examples
