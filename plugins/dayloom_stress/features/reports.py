"""Self-reports, and the scale that they are on."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from dayloom.errors import InputError
from dayloom.limits import check_limit
from dayloom.v1.stress_pb2 import StressReport, StressScale
from dayloom_stress.features.days import check_date

MAX_REPORTS = 200_000


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    threshold: float

    @classmethod
    def of(cls, given: StressScale) -> Self:
        low = given.low if given.HasField("low") else 1.0
        high = given.high if given.HasField("high") else 5.0
        threshold = given.threshold if given.HasField("threshold") else (low + high) / 2
        if not (math.isfinite(high - low) and low < threshold <= high):
            raise InputError("the scale's threshold must be above its low end and at most its high")
        return cls(low=low, high=high, threshold=threshold)

    def __contains__(self, stress: float) -> bool:
        return self.low <= stress <= self.high

    def __str__(self) -> str:
        return f"the scale of {self.low:g} to {self.high:g}"


def stressed_days(reports: Sequence[StressReport], scale: Scale) -> dict[str, bool]:
    """By date, whether that day's reports average at least the threshold."""
    check_limit("reports", len(reports), most=MAX_REPORTS, unit="values")
    answers = defaultdict(list)
    for index, report in enumerate(reports):
        if not report.HasField("stress") or report.stress not in scale:
            raise InputError(
                f"reports[{index}].stress is unset or outside {scale}; fix it or `scale`"
            )
        answers[check_date(report.date, f"reports[{index}].date")].append(report.stress)
    # The margin keeps a mean of exactly the threshold from being rounded below it.
    return {date: fmean(levels) >= scale.threshold - 1e-9 for date, levels in answers.items()}


def unmatched_notes(count: int) -> list[str]:
    if not count:
        return []
    return [f"{count:,} report(s) match no day of the log and were left out"]
