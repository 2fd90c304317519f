"""Goes through a person's days in order, testing on each before learning from it.

So behaviour is judged only on days that it had not seen, and moves the probability away from the
base rate only once that record is convincing.
"""

from collections.abc import Callable

import numpy as np

from dayloom.plugin import current_call
from dayloom.v1.stress_pb2 import STRESS_BASIS_PERSONAL, STRESS_BASIS_SHARED, StressPrediction
from dayloom_stress.features.days import Day, features_of
from dayloom_stress.model.ensembles import learner_for
from dayloom_stress.model.history import History
from dayloom_stress.model.moments import Moments
from dayloom_stress.model.personal import PersonalModel
from dayloom_stress.model.scorer import Scorer
from dayloom_stress.model.settings import Settings
from dayloom_stress.model.shared import MIN_DAYS_FOR_A_NORM, SharedModel
from dayloom_stress.model.track_record import CONVINCING, TrackRecord, laplace_rate

MIN_REPORTED_DAYS = 14
MIN_DAYS_OF_EACH_KIND = 3


def reports_needed(*, stressed_days: int, reported_days: int) -> int:
    """The fewest further reported days before behaviour can be judged."""
    calm_needed = max(MIN_DAYS_OF_EACH_KIND - (reported_days - stressed_days), 0)
    stressed_needed = max(MIN_DAYS_OF_EACH_KIND - stressed_days, 0)
    return max(MIN_REPORTED_DAYS - reported_days, calm_needed + stressed_needed)


def explain_wait(*, stand_in: str, stressed_days: int, reported_days: int) -> str:
    """Why a person's own behaviour does not answer yet."""
    so_far = _so_far(stressed_days=stressed_days, reported_days=reported_days)
    needed = reports_needed(stressed_days=stressed_days, reported_days=reported_days)
    if not needed:
        return f"behaviour has not beaten the base rate over {so_far}, so {stand_in} answers"
    return (
        f"{stand_in} answers after {so_far}; judging behaviour takes at least "
        f"{needed} more, with {MIN_DAYS_OF_EACH_KIND} of each kind in all"
    )


def _so_far(*, stressed_days: int, reported_days: int) -> str:
    return f"{reported_days} reported day(s), {stressed_days} of them at or past the threshold"


class WalkForward:
    """One pass through a history: call `fit` or a replay once, then read how the pass went."""

    def __init__(
        self, history: History, *, settings: Settings | None, shared: SharedModel | None = None
    ) -> None:
        """With no settings, nothing personal is learned but the base rate."""
        self.record = TrackRecord()
        self.reported_days = 0
        self._stressed_days = 0
        self._history = history
        groups = []
        if settings is not None:
            groups = [group for group in history.group_names() if settings.allows(group)]
        self._learner = learner_for(features_of(groups), settings or Settings())

        # The learner goes through all the reported days at once. The pass reads how it had done.
        rows = [
            row
            for row, day in enumerate(history.days)
            if not day.partial and day.date in history.stressed
        ]
        stressed = np.array([history.stressed[history.days[row].date] for row in rows], bool)
        self._tested = self._learner.test_and_add(history.inputs(rows, groups), stressed)
        self._records = TrackRecord.after_each(log_odds=self._tested.log_odds, stressed=stressed)

        self._shared = shared
        self._shared_record = TrackRecord()
        # The person's usual values of the features that the shared model reads.
        self._norm = Moments.empty(len(shared.scorer.features) if shared else 0)

    def fit(self) -> PersonalModel:
        """The model for the days after the history's."""
        for day in self._history.days:
            self._learn(day)
        return self._model(fresh=True)

    def replay(self, since: str = "") -> list[StressPrediction]:
        """Each day's prediction, from earlier days only."""
        return self._replay(self._model, since)

    def replay_unguarded(self, since: str = "") -> list[StressPrediction]:
        """The same with behaviour always trusted, as in the paper. It is for comparing features."""
        return self._replay(self._unguarded_model, since)

    @property
    def reports_needed(self) -> int:
        return reports_needed(stressed_days=self._stressed_days, reported_days=self.reported_days)

    @property
    def beats_base_rate(self) -> bool:
        return not self.reports_needed and self.record.log_evidence >= CONVINCING

    @property
    def explanation(self) -> str:
        counts = {"stressed_days": self._stressed_days, "reported_days": self.reported_days}
        if self.beats_base_rate:
            return f"behaviour has predicted better than the base rate over {_so_far(**counts)}"
        stand_in = "the shared model" if self._uses_shared else "the base rate"
        return explain_wait(stand_in=stand_in, **counts)

    @property
    def _base_rate(self) -> float:
        return laplace_rate(stressed_days=self._stressed_days, reported_days=self.reported_days)

    def _replay(
        self, model_so_far: Callable[[], PersonalModel], since: str
    ) -> list[StressPrediction]:
        predictions = []
        for day in self._history.days:
            if day.date >= since:
                predictions.append(model_so_far().predict(day))
            self._learn(day)
        return predictions

    def _learn(self, day: Day) -> None:
        current_call().stop_if_abandoned()
        if day.partial:
            return
        stressed = self._history.stressed.get(day.date)
        if stressed is not None:
            self.record = self._records[self.reported_days]
            self._test_shared(day, stressed=stressed)
            self.reported_days += 1
            if stressed:
                self._stressed_days += 1
        if self._shared:
            self._norm.add(day.inputs(self._shared.scorer.features))

    def _test_shared(self, day: Day, *, stressed: bool) -> None:
        if scorer := self._shared_scorer():
            log_odds = scorer.log_odds_of_day(day.inputs(scorer.features))
            self._shared_record.add(base_rate=self._base_rate, log_odds=log_odds, stressed=stressed)

    def _own_scorer(self, *, fresh: bool = False) -> Scorer | None:
        """From the reported days so far."""
        if self.reported_days < len(self._records):
            return self._tested.scorer_before(self.reported_days)
        return self._learner.scorer(fresh=fresh)

    def _shared_scorer(self) -> Scorer | None:
        if self._shared is None:
            return None
        return self._shared.scorer.for_person(
            means=self._norm.means,
            standard_deviations=self._norm.standard_deviations(min_count=MIN_DAYS_FOR_A_NORM),
        )

    @property
    def _uses_shared(self) -> bool:
        """It stands in unless this person's own days speak against it."""
        one_sided = self.reported_days >= MIN_REPORTED_DAYS and self.reports_needed > 0
        refuted = self._shared_record.log_evidence <= -CONVINCING / 2
        return self._shared is not None and not one_sided and not refuted

    def _model(self, *, fresh: bool = False) -> PersonalModel:
        """The best that the days so far support: personal, shared, or the base rate alone."""
        days = self._history.days
        fingerprint = days[0].fingerprint if days else ""
        scorer = self._own_scorer(fresh=fresh) if self.beats_base_rate else None
        if scorer is not None:
            return PersonalModel(
                fingerprint=fingerprint,
                base_rate=self._base_rate,
                basis=STRESS_BASIS_PERSONAL,
                scorer=scorer,
                inverse_temperature=self.record.inverse_temperature,
            )
        if self._shared and self._uses_shared:
            return PersonalModel(
                fingerprint=fingerprint,
                base_rate=self._base_rate,
                basis=STRESS_BASIS_SHARED,
                scorer=self._shared_scorer(),
                inverse_temperature=self._shared.inverse_temperature,
            )
        return PersonalModel(fingerprint=fingerprint, base_rate=self._base_rate)

    def _unguarded_model(self) -> PersonalModel:
        return PersonalModel(
            fingerprint="",
            base_rate=self._base_rate,
            basis=STRESS_BASIS_PERSONAL,
            scorer=self._own_scorer(),
            inverse_temperature=1.0,
        )
