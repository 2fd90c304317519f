"""LabelerService."""

import os
from typing import TYPE_CHECKING

from dayloom.errors import InputError, LimitError
from dayloom.plugin import Model, Servicer
from dayloom.v1.labeler_pb2 import (
    LABEL_SOURCE_LLM,
    LABEL_SOURCE_OVERRIDE,
    LABEL_SOURCE_RULES,
    LabelledRoutine,
    LabelRoutinesRequest,
    LabelRoutinesResponse,
)
from dayloom_labeler.rules import label_by_rules
from dayloom_labeler.vocabulary import MAX_LABEL_LENGTH, UNKNOWN

if TYPE_CHECKING:
    from dayloom_labeler.llm import Llm

MAX_ROUTINES = 10_000
MAX_SCREENS = 200_000
MAX_DISTINCT_SCREENS = 10_000
MAX_NAME_LENGTH = 2_001  # An app and a class, each as long as events allow.


def _configured_llm() -> "Llm | None":
    """Only an endpoint switches the language model on; a key alone does not."""
    if not os.environ.get("DAYLOOM_LLM_URL"):
        return None
    from dayloom_labeler.llm import Llm
    from dayloom_labeler.settings import LlmSettings

    return Llm(LlmSettings.load())


class Labeler(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._llm = _configured_llm()

    def warm_up(self) -> None:
        label_by_rules(["com.whatsapp/.Conversation", "com.whatsapp/.HomeActivity"])

    def label_routines(self, request: LabelRoutinesRequest) -> LabelRoutinesResponse:
        patterns = _patterns(request)
        answers = _kept(request, patterns)
        new = [pattern for pattern in dict.fromkeys(patterns) if pattern not in answers]
        by_llm, faults = self._llm.label(new) if self._llm else ({}, {})
        categories = dict(request.categories)
        for pattern in new:
            answers[pattern] = LabelledRoutine(
                screens=pattern,
                label=by_llm.get(pattern) or label_by_rules(pattern, categories),
                source=LABEL_SOURCE_LLM if pattern in by_llm else LABEL_SOURCE_RULES,
                fallback_reason=faults.get(pattern),
            )
        return LabelRoutinesResponse(
            routines=[answers[pattern] for pattern in patterns],
            llm=self._llm.name if self._llm else None,
        )

    def observe(self, request: object, response: LabelRoutinesResponse) -> dict[str, float]:
        if not (count := len(response.routines)):
            return {}
        return {
            "unknown_share": sum(each.label == UNKNOWN for each in response.routines) / count,
            "fallback_share": sum(bool(each.fallback_reason) for each in response.routines) / count,
        }


def _patterns(request: LabelRoutinesRequest) -> list[tuple[str, ...]]:
    if len(request.routines) > MAX_ROUTINES:
        raise LimitError(f"routines has more than the limit of {MAX_ROUTINES:,} values")
    if sum(len(each.screens) for each in request.routines) > MAX_SCREENS:
        raise LimitError(f"routines hold more than the limit of {MAX_SCREENS:,} screens")
    patterns = [tuple(each.screens[:]) for each in request.routines]
    for at, pattern in enumerate(patterns):
        if not pattern or not all(pattern):
            raise InputError(f"routines[{at}].screens is empty or has an empty name")
    names = set().union(*patterns)
    if len(names) > MAX_DISTINCT_SCREENS:
        raise LimitError(f"routines name more than {MAX_DISTINCT_SCREENS:,} different screens")
    if max(map(len, [*names, *request.categories.values()]), default=0) > MAX_NAME_LENGTH:
        raise LimitError(f"a screen or category is over {MAX_NAME_LENGTH:,} characters long")
    return patterns


def _kept(
    request: LabelRoutinesRequest, patterns: list[tuple[str, ...]]
) -> dict[tuple[str, ...], LabelledRoutine]:
    """The labels that the caller sent, by pattern."""
    earlier: dict[tuple[str, ...], LabelledRoutine] = {}
    overrides: dict[tuple[str, ...], LabelledRoutine] = {}
    for at, (pattern, sent) in enumerate(zip(patterns, request.routines, strict=True)):
        if not (label := sent.label.strip()):
            continue
        if len(label) > MAX_LABEL_LENGTH or not label.isprintable():
            limit = f"{MAX_LABEL_LENGTH} printable characters"
            raise InputError(f"routines[{at}].label must be at most {limit}")
        if sent.source in (LABEL_SOURCE_RULES, LABEL_SOURCE_LLM):
            earlier.setdefault(pattern, sent)
            continue
        override = LabelledRoutine(screens=pattern, label=label, source=LABEL_SOURCE_OVERRIDE)
        if overrides.setdefault(pattern, override).label != label:
            raise InputError(f"routines[{at}] overrides a pattern that has another override")
    return earlier | overrides
