"""How often given runs of screens occur, however seldom that is."""

from collections.abc import Sequence

import numpy as np

from dayloom.limits import check_limit
from dayloom_routines.miner import MAX_OCCURRENCES_VISITED
from dayloom_routines.sequence import END, ScreenSequence


def count_patterns(
    sequence: ScreenSequence, patterns: Sequence[Sequence[str]]
) -> tuple[list[int], list[int]]:
    """For each pattern, on how many days it occurs, and how many times."""
    token_of_name = {name: token for token, name in enumerate(sequence.names) if token != END}
    by_token = np.argsort(sequence.token)
    bounds = sequence.token[by_token].searchsorted(np.arange(len(sequence.names) + 1))

    days, counts = [0] * len(patterns), [0] * len(patterns)
    visited = 0
    for index, pattern in enumerate(patterns):
        if not all(screen in token_of_name for screen in pattern):
            continue
        first, *others = (token_of_name[screen] for screen in pattern)
        steps = by_token[bounds[first] : bounds[first + 1]]
        # The sequence closes with END, which matches nothing, so no step runs off its end.
        for offset, token in enumerate(others, start=1):
            if len(steps) == 0:
                break
            visited += len(steps)
            steps = steps[sequence.token[steps + offset] == token]
        check_limit(
            "the search",
            visited,
            most=MAX_OCCURRENCES_VISITED,
            unit="occurrences",
            advice="send fewer patterns",
        )
        days[index] = len(np.unique(sequence.day[steps]))
        counts[index] = len(steps)
    return days, counts
