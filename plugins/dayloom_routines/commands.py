"""`dayloom routines`."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import polars as pl

from dayloom.errors import AccessError, InputError, NotReadyError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.labeler_pb2 import LabelledRoutine, LabelRoutinesRequest, LabelRoutinesResponse
from dayloom.v1.routines_pb2 import MineRoutinesRequest, MineRoutinesResponse

_SCHEMA = {"pattern": str, "days": int, "label": str, "support": float, "count": int}
_SCREENS_A_CALL = 10_000  # Within each of the labeler's limits.

Pattern = tuple[str, ...]


def routines(
    call: Caller,
    data: Data,
    *,
    min_support: Annotated[float, "The share of observed days that a routine must occur on."] = 0.5,
    max_length: Annotated[int, "The most screens in a routine."] = 8,
    min_days: Annotated[int, "The fewest observed days to mine."] = 3,
    all_patterns: Annotated[
        bool, "Include patterns that a longer one holds on the same days."
    ] = False,
) -> Answer:
    """The runs of screens that each person repeats on many days."""
    if not (0 <= max_length < 2**32 and 0 <= min_days < 2**32):
        raise InputError("--max-length and --min-days must be small positive numbers")

    labels = _Labels(call)

    def find(person: Events) -> Answer:
        request = MineRoutinesRequest(
            events=encode(person),
            min_support=min_support,
            max_length=max_length,
            min_days=min_days,
            all_patterns=all_patterns,
        )
        response = call(request, MineRoutinesResponse)
        patterns = [tuple(each.screens[:]) for each in response.routines]
        named = labels.of(patterns, person.categories)
        rows = [
            (" > ".join(pattern), each.days, label, each.days / response.observed_days, each.count)
            for pattern, label, each in zip(patterns, named, response.routines, strict=True)
        ]
        notes = [response.explanation] if response.explanation else []
        return Answer(pl.DataFrame(rows, _SCHEMA, orient="row"), notes, response)

    answer = each_person(data.log, find)
    answer.notes += sorted(labels.notes)
    return answer


class _Labels:
    """Asks the labeler about each pattern once, and does without it where it cannot be called."""

    def __init__(self, call: Caller) -> None:
        self.notes: set[str] = set()
        self._call = call
        self._available = True
        self._known: dict[frozenset[tuple[str, str]], dict[Pattern, str]] = {}

    def of(self, patterns: Sequence[Pattern], categories: Mapping[str, str]) -> list[str | None]:
        known = self._known.setdefault(frozenset(categories.items()), {})
        new = [pattern for pattern in patterns if pattern not in known]
        size = _SCREENS_A_CALL // max(map(len, new), default=1)
        for start in range(0, len(new), size):
            if self._available:
                known |= self._ask(new[start : start + size], categories)
        return [known.get(pattern) for pattern in patterns]

    def _ask(
        self, patterns: Sequence[Pattern], categories: Mapping[str, str]
    ) -> dict[Pattern, str]:
        routines = [LabelledRoutine(screens=pattern) for pattern in patterns]
        request = LabelRoutinesRequest(routines=routines, categories=categories)
        try:
            answers = self._call(request, LabelRoutinesResponse).routines
        except (AccessError, NotReadyError) as error:
            self._available = False
            self.notes.add(f"the routines have no labels, as the labeler cannot be called: {error}")
            return {}
        reasons = {each.fallback_reason for each in answers} - {""}
        self.notes |= {f"the rules named some routines, as {reason}" for reason in reasons}
        return {pattern: each.label for pattern, each in zip(patterns, answers, strict=True)}
