"""One routine for all those that have the same screens: A > B, B > A, A > B > A and so on."""

from dayloom_routines.miner import Level, Routine
from dayloom_routines.sequence import ScreenSequence


def fold(
    sequence: ScreenSequence, levels: list[Level], routines: list[Routine]
) -> tuple[list[Routine], list[int]]:
    """For each set of screens, its plainest routine on most days, and how many others it has."""
    groups: dict[frozenset[str], list[Routine]] = {}
    for routine in routines:
        groups.setdefault(frozenset(routine.screens), []).append(routine)
    folded = [(_plainest(sequence, levels, group[0]), len(group) - 1) for group in groups.values()]
    folded.sort(key=lambda each: -each[0].days)
    return [routine for routine, _ in folded], [variants for _, variants in folded]


def _plainest(sequence: ScreenSequence, levels: list[Level], routine: Routine) -> Routine:
    """Without the screens at either end that occur elsewhere in it: A > B for A > B > A > B."""
    screens = routine.screens
    first, stop = 0, len(screens)
    while screens[stop - 1] in screens[: stop - 1]:
        stop -= 1
    while screens[first] in screens[first + 1 : stop]:
        first += 1
    if stop - first == len(screens):
        return routine

    # Every part of a frequent run is frequent too, so the levels hold it.
    step = int(routine.steps[0])
    run = 0
    for level, token in zip(levels, sequence.token[step + first : step + stop], strict=False):
        low, high = level.prefix.searchsorted([run, run + 1])
        run = low + level.last_token[low:high].searchsorted(token)
    return Routine(
        screens=screens[first:stop],
        days=int(level.days[run]),
        steps=level.steps[level.bounds[run] : level.bounds[run + 1]],
    )
