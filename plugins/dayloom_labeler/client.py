"""Labels for any number of patterns, through a `Caller`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from dayloom.errors import AccessError, NotReadyError
from dayloom.plugin import Caller, Model
from dayloom.v1.labeler_pb2 import (
    LABEL_SOURCE_RULES,
    LabelledRoutine,
    LabelRoutinesRequest,
    LabelRoutinesResponse,
)
from dayloom_labeler.rules import label_by_rules
from dayloom_labeler.service import MAX_DISTINCT_SCREENS, MAX_ROUTINES, MAX_SCREENS, Labeler
from dayloom_labeler.vocabulary import Pattern

# Every pattern has a screen, so a batch of this many screens is within each limit.
_SCREENS_PER_CALL = min(MAX_ROUTINES, MAX_SCREENS, MAX_DISTINCT_SCREENS)

_Categories = frozenset[tuple[str, str]]


class LabelerClient:
    """Asks about each pattern once, so that it keeps one label across people and periods.

    A server may have no labeler, or a key no scope for it. `if_unavailable` says what happens
    then: the error is raised, the labels are left "empty", or the embedded "rules" give them in
    this process. `kept` holds labels to send along, such as a user's overrides.
    """

    def __init__(
        self,
        call: Caller,
        *,
        if_unavailable: Literal["raise", "empty", "rules"] = "raise",
        kept: Iterable[LabelledRoutine] = (),
    ) -> None:
        self._call = call
        self._if_unavailable = if_unavailable
        self._kept = {tuple(routine.screens): routine for routine in kept}
        self._why_unavailable: str | None = None
        # People may put one app in different categories, which changes its labels.
        self._answers: dict[_Categories, dict[Pattern, LabelledRoutine]] = {}

    def label(
        self, patterns: Sequence[Pattern], categories: Mapping[str, str] | None = None
    ) -> list[LabelledRoutine]:
        """Each pattern with its label, in order. `categories` corrects the catalogue, by app."""
        categories = categories or {}
        answers = self._answers.setdefault(frozenset(categories.items()), {})
        new = [pattern for pattern in dict.fromkeys(patterns) if pattern not in answers]
        for batch in _batches(new):
            answers.update(zip(batch, self._ask(batch, categories), strict=True))
        return [answers[pattern] for pattern in patterns]

    def notes(self) -> list[str]:
        """What to tell the user about all the labels given so far."""
        reasons = Counter(
            routine.fallback_reason
            for answers in self._answers.values()
            for routine in answers.values()
            if routine.fallback_reason
        )
        notes = [
            f"the rules named {count:,} pattern(s), as {why}" for why, count in reasons.items()
        ]
        if (why := self._why_unavailable) is None:
            return notes
        if self._if_unavailable == "rules":
            return [*notes, f"the rules here named the routines, not the labeler: {why}"]
        return [*notes, f"the routines have no labels, as the labeler cannot be called: {why}"]

    def _ask(
        self, batch: Sequence[Pattern], categories: Mapping[str, str]
    ) -> Sequence[LabelledRoutine]:
        routines = [self._kept.get(each) or LabelledRoutine(screens=each) for each in batch]
        if self._why_unavailable is None:
            request = LabelRoutinesRequest(routines=routines, categories=categories)
            try:
                return self._call(request, LabelRoutinesResponse).routines
            except (AccessError, NotReadyError) as error:
                if self._if_unavailable == "raise":
                    raise
                self._why_unavailable = str(error)
        if self._if_unavailable == "rules":
            for pattern, routine in zip(batch, routines, strict=True):
                if not routine.label:
                    routine.label = label_by_rules(pattern, categories)
                    routine.source = LABEL_SOURCE_RULES
        return routines


def label_all_by_rules(
    patterns: Sequence[Pattern], categories: Mapping[str, str]
) -> list[LabelledRoutine]:
    """For a servicer, which has no caller and must send nothing to a language model."""
    return [
        LabelledRoutine(
            screens=pattern, label=label_by_rules(pattern, categories), source=LABEL_SOURCE_RULES
        )
        for pattern in patterns
    ]


def in_process_caller(others: Mapping[type, Callable[[Any], Any]] | None = None) -> Caller:
    """A `Caller` for trainers, which are given none. It runs the configured labeler here.

    `others` gives the method that answers each other type of request.
    """
    labeler = Labeler(Model("labeler"))
    methods = {LabelRoutinesRequest: labeler.label_routines, **(others or {})}

    def call(request: Any, response: Any, /) -> Any:
        return methods[type(request)](request)

    return call


def _batches(patterns: Iterable[Pattern]) -> Iterator[list[Pattern]]:
    batch: list[Pattern] = []
    screens = 0
    for pattern in patterns:
        if batch and screens + len(pattern) > _SCREENS_PER_CALL:
            yield batch
            batch, screens = [], 0
        batch.append(pattern)
        screens += len(pattern)
    if batch:
        yield batch
