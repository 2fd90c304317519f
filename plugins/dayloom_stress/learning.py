"""Goes through a person's days in order, testing on each before learning from it.

So behaviour is judged only on days that it had not seen, and moves the probability away from the
base rate only once that record is convincing.
"""

from collections.abc import Iterator

from dayloom.v1.stress_pb2 import STRESS_BASIS_PERSONAL, STRESS_BASIS_SHARED, StressPrediction
from dayloom_stress.days import Day, features_of, group_names, scaled, table
from dayloom_stress.ensembles import learner_for
from dayloom_stress.moments import Moments
from dayloom_stress.personal import PersonalModel
from dayloom_stress.record import CONVINCING, Record, base_rate
from dayloom_stress.scorer import Scorer
from dayloom_stress.settings import Settings
from dayloom_stress.shared import DAYS_FOR_A_NORM, Diary, SharedModel

MIN_REPORTED_DAYS = 14
MIN_DAYS_OF_EACH_KIND = 3


class Learning:
    def __init__(
        self, diary: Diary, settings: Settings | None, shared: SharedModel | None = None
    ) -> None:
        """With no settings, nothing personal is learned but the base rate."""
        self.record = Record()
        self.reported_days = self._stressed_days = 0
        self._diary = diary
        self._groups = [
            group for group in group_names(diary.days) if settings and settings.allows(group)
        ]
        self._learner = learner_for(features_of(self._groups), settings or Settings())
        self._shared, self._shared_record = shared, Record()
        self._norms = Moments(len(shared.scorer.features) if shared else 0)

    def fit(self) -> PersonalModel:
        """The model for the days after the diary's."""
        for _ in self._days():
            pass
        return self._model(fresh=True)

    def replay(self, since: str = "") -> list[StressPrediction]:
        """Each day's prediction, from earlier days only."""
        return [self._model().predict(day) for day in self._days() if day.date >= since]

    def replay_unguarded(self, since: str = "") -> list[StressPrediction]:
        """The same with behaviour always trusted, as in the paper. It is for comparing features."""

        def model() -> PersonalModel:
            scorer = self._learner.scorer()
            return PersonalModel("", self._base_rate, STRESS_BASIS_PERSONAL, scorer, trust=1.0)

        return [model().predict(day) for day in self._days() if day.date >= since]

    @property
    def _base_rate(self) -> float:
        return base_rate(self._stressed_days, self.reported_days)

    @property
    def reports_needed(self) -> int:
        kinds = (self._stressed_days, self.reported_days - self._stressed_days)
        lacking = sum(max(MIN_DAYS_OF_EACH_KIND - days, 0) for days in kinds)
        return max(MIN_REPORTED_DAYS - self.reported_days, lacking)

    @property
    def beats_base_rate(self) -> bool:
        return not self.reports_needed and self.record.log_evidence >= CONVINCING

    @property
    def explanation(self) -> str:
        so_far = f"{self.reported_days} reported day(s), {self._stressed_days} of them stressed"
        if self.beats_base_rate:
            return f"behaviour has predicted better than the base rate over {so_far}"
        stand_in = "the shared model" if self._uses_shared else "the base rate"
        if not self.reports_needed:
            return f"behaviour has not beaten the base rate over {so_far}, so {stand_in} answers"
        return (
            f"{stand_in} answers after {so_far}; judging behaviour takes at least "
            f"{self.reports_needed} more, with {MIN_DAYS_OF_EACH_KIND} of each kind in all"
        )

    def _days(self) -> Iterator[Day]:
        """Each day, just before it is learned from."""
        days = self._diary.days
        for day, values in zip(days, table(days, self._groups), strict=True):
            yield day
            if day.partial:
                continue
            if (stressed := self._diary.stressed.get(day.date)) is not None:
                self._test(self._learner.scorer(), self.record, day, stressed)
                self._test(self._shared_scorer(), self._shared_record, day, stressed)
                self._learner.add(scaled(values), stressed)
                self.reported_days += 1
                self._stressed_days += stressed
            if self._shared:
                self._norms.add(day.inputs(self._shared.scorer.features))

    def _test(self, scorer: Scorer | None, record: Record, day: Day, stressed: bool) -> None:
        if scorer is not None:
            shift = scorer.shifts(scorer.distances(day.inputs(scorer.features)[None]))[0]
            record.add(self._base_rate, shift, stressed)

    def _shared_scorer(self) -> Scorer | None:
        if self._shared is None:
            return None
        deviations = self._norms.deviations(DAYS_FOR_A_NORM)
        return self._shared.scorer.for_person(self._norms.means, deviations)

    @property
    def _uses_shared(self) -> bool:
        """It stands in unless this person's own days speak against it."""
        one_sided = self.reported_days >= MIN_REPORTED_DAYS and self.reports_needed > 0
        refuted = self._shared_record.log_evidence <= -CONVINCING / 2
        return self._shared is not None and not one_sided and not refuted

    def _model(self, *, fresh: bool = False) -> PersonalModel:
        fingerprint = self._diary.days[0].fingerprint if self._diary.days else ""
        rate = self._base_rate
        if self.beats_base_rate and (scorer := self._learner.scorer(fresh=fresh)):
            return PersonalModel(
                fingerprint, rate, STRESS_BASIS_PERSONAL, scorer, self.record.trust
            )
        if self._shared and self._uses_shared:
            scorer, trust = self._shared_scorer(), self._shared.trust
            return PersonalModel(fingerprint, rate, STRESS_BASIS_SHARED, scorer, trust)
        return PersonalModel(fingerprint, rate)
