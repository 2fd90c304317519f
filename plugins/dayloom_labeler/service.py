"""LabelerService."""

import os
from typing import TYPE_CHECKING

from dayloom.errors import InputError
from dayloom.limits import check_limit
from dayloom.plugin import Model, Servicer, current_call
from dayloom.v1.labeler_pb2 import (
    LABEL_SOURCE_LLM,
    LABEL_SOURCE_OVERRIDE,
    LABEL_SOURCE_RULES,
    LabelledRoutine,
    LabelRoutinesRequest,
    LabelRoutinesResponse,
)
from dayloom_labeler.rules import label_by_rules
from dayloom_labeler.vocabulary import MAX_LABEL_LENGTH, UNKNOWN, Pattern

if TYPE_CHECKING:
    from dayloom_labeler.llm import Llm

MAX_ROUTINES = 10_000
MAX_SCREENS = 200_000
MAX_DISTINCT_SCREENS = 10_000
MAX_NAME_LENGTH = 2_001  # An app and a class, each as long as events allow.
_MAX_REASON_LENGTH = 200


def _configured_llm() -> "Llm | None":
    """Only an endpoint switches the language model on; a key alone does not."""
    if not os.environ.get("DAYLOOM_LLM_URL"):
        return None
    # Imported here, since the rules need neither openai nor pydantic, which load slowly.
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
        patterns = _checked_patterns(request)
        answers = _sent_labels(request, patterns)
        new = [pattern for pattern in dict.fromkeys(patterns) if pattern not in answers]
        by_llm: dict[Pattern, str] = {}
        faults: dict[Pattern, str] = {}
        if self._llm:
            by_llm, faults = self._llm.label(new)
        categories = dict(request.categories)
        call = current_call()
        for pattern in new:
            call.stop_if_abandoned()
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


def _checked_patterns(request: LabelRoutinesRequest) -> list[Pattern]:
    check_limit("routines", len(request.routines), most=MAX_ROUTINES, unit="values")
    screen_count = sum(len(routine.screens) for routine in request.routines)
    check_limit("routines", screen_count, most=MAX_SCREENS, unit="screens")
    # Slicing copies a repeated field in one step, which is faster than iterating over it.
    patterns = [tuple(routine.screens[:]) for routine in request.routines]
    for index, pattern in enumerate(patterns):
        if not pattern or not all(pattern):
            raise InputError(f"routines[{index}].screens is empty or has an empty name")
    names = {name for pattern in patterns for name in pattern}
    check_limit("routines", len(names), most=MAX_DISTINCT_SCREENS, unit="different screens")
    longest = max(map(len, [*names, *request.categories.values()]), default=0)
    check_limit("a screen or category", longest, most=MAX_NAME_LENGTH, unit="characters")
    return patterns


def _sent_labels(
    request: LabelRoutinesRequest, patterns: list[Pattern]
) -> dict[Pattern, LabelledRoutine]:
    """The labels that the caller sent, by pattern. An override beats an earlier answer."""
    earlier: dict[Pattern, LabelledRoutine] = {}
    overrides: dict[Pattern, LabelledRoutine] = {}
    for index, (pattern, sent) in enumerate(zip(patterns, request.routines, strict=True)):
        if not (label := sent.label.strip()):
            continue
        if len(label) > MAX_LABEL_LENGTH or not label.isprintable():
            limit = f"{MAX_LABEL_LENGTH} printable characters"
            raise InputError(f"routines[{index}].label must be at most {limit}")
        if sent.source in (LABEL_SOURCE_RULES, LABEL_SOURCE_LLM):
            # Not `sent` itself: all that it holds would be echoed for each copy of the pattern.
            reason = sent.fallback_reason[:_MAX_REASON_LENGTH]
            kept = LabelledRoutine(
                screens=pattern, label=label, source=sent.source, fallback_reason=reason
            )
            earlier.setdefault(pattern, kept)
            continue
        override = LabelledRoutine(screens=pattern, label=label, source=LABEL_SOURCE_OVERRIDE)
        if overrides.setdefault(pattern, override).label != label:
            raise InputError(f"routines[{index}] overrides a pattern that has another override")
    return earlier | overrides
