"""Labels for any number of patterns, through a caller. Other plugins' commands use this."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from dayloom.plugin import Caller
from dayloom.v1.labeler_pb2 import LabelledRoutine, LabelRoutinesRequest, LabelRoutinesResponse

_SCREENS_A_CALL = 10_000  # Within each of the service's limits.


def label_all(
    call: Caller, routines: Sequence[LabelledRoutine], categories: Mapping[str, str] | None = None
) -> list[LabelledRoutine]:
    requests = (
        LabelRoutinesRequest(routines=part, categories=categories) for part in _parts(routines)
    )
    return [each for request in requests for each in call(request, LabelRoutinesResponse).routines]


def fallback_notes(routines: Sequence[LabelledRoutine]) -> list[str]:
    reasons = Counter(each.fallback_reason for each in routines if each.fallback_reason)
    return [f"the rules named {count:,} pattern(s), as {why}" for why, count in reasons.items()]


def _parts(routines: Sequence[LabelledRoutine]) -> Iterator[Sequence[LabelledRoutine]]:
    start = screens = 0
    for at, routine in enumerate(routines):
        screens += len(routine.screens)
        if screens > _SCREENS_A_CALL and at > start:
            yield routines[start:at]
            start, screens = at, len(routine.screens)
    if routines:
        yield routines[start:]
