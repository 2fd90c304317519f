"""Self-reports, and the scale that they are on."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple, Self

from dayloom.errors import InputError
from dayloom.limits import check_limit
from dayloom.tables import plain_name
from dayloom.v1.stress_pb2 import StressReport, StressScale
from dayloom_stress.features.days import check_date

MAX_REPORTS = 200_000
STRESS = "stress"
MAX_OUTCOME_LENGTH = 120

Direction = Literal["high", "low"]


class Outcome(NamedTuple):
    """What reports are about, and which end of their scale is predicted."""

    name: str = STRESS
    direction: Direction = "high"


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    threshold: float
    outcome: Outcome

    @classmethod
    def of(cls, given: StressScale) -> Self:
        low = given.low if given.HasField("low") else 1.0
        high = given.high if given.HasField("high") else 5.0
        threshold = given.threshold if given.HasField("threshold") else (low + high) / 2
        # A threshold at the far end would make every day count.
        if given.predicts_low:
            is_within = low <= threshold < high
            rule = "at least its low end and below its high"
        else:
            is_within = low < threshold <= high
            rule = "above its low end and at most its high"
        if not (math.isfinite(high - low) and is_within):
            raise InputError(f"the scale's threshold must be {rule}")
        check_limit("scale.outcome", len(given.outcome), most=MAX_OUTCOME_LENGTH, unit="characters")
        outcome = Outcome(
            name=plain_name(given.outcome) or STRESS,
            direction="low" if given.predicts_low else "high",
        )
        return cls(low=low, high=high, threshold=threshold, outcome=outcome)

    def is_reached_by(self, mean: float) -> bool:
        """Whether a day's mean report is at the threshold, or past it towards the predicted end."""
        distance = mean - self.threshold
        if self.outcome.direction == "low":
            distance = -distance
        return distance >= -1e-9  # A mean of exactly the threshold may be rounded short of it.

    def __contains__(self, stress: float) -> bool:
        return self.low <= stress <= self.high

    def __str__(self) -> str:
        return f"the scale of {self.low:g} to {self.high:g}"


def stressed_days(reports: Sequence[StressReport], scale: Scale) -> dict[str, bool]:
    """By date, whether that day's reports average the threshold or past it."""
    check_limit("reports", len(reports), most=MAX_REPORTS, unit="values")
    answers = defaultdict(list)
    for index, report in enumerate(reports):
        if not report.HasField("stress") or report.stress not in scale:
            raise InputError(
                f"reports[{index}].stress is unset or outside {scale}; fix it or `scale`"
            )
        answers[check_date(report.date, f"reports[{index}].date")].append(report.stress)
    return {date: scale.is_reached_by(fmean(levels)) for date, levels in answers.items()}


def unmatched_notes(count: int) -> list[str]:
    if not count:
        return []
    return [f"{count:,} report(s) match no day of the log and were left out"]
