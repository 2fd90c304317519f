"""Features in plain words, for explanations and the data dictionary."""

from dayloom_stress.measures import APPS, CATEGORY, LAYOUT, OWN, ROUTINE, SCREEN, UNLOCK, Feature

_SUBJECTS = {SCREEN: "the phone", UNLOCK: "the lock screen", APPS: "apps"}
# The paper's names for a group's count and for its duration.
_PAPER = {SCREEN: ("SUF", "SUD"), UNLOCK: ("UKF", "UKT"), ROUTINE: ("TF", "TCT")}


def _subject(group: str) -> str:
    if group.startswith(CATEGORY):
        return f"{group.removeprefix(CATEGORY)} apps"
    if group.startswith(ROUTINE):
        return f'the routine "{group.removeprefix(ROUTINE)}"'
    return _SUBJECTS[group]


def unusual(feature: Feature, high: bool) -> str:
    """Such as "more time than usual on email apps"."""
    if feature.group.startswith(OWN):
        return f"{'higher' if high else 'lower'} {feature.group.removeprefix(OWN)} than usual"
    measure, _ = LAYOUT[feature.position]
    return (measure.more if high else measure.less).format(_subject(feature.group))


def dictionary_entry(feature: Feature) -> dict[str, str | None]:
    entry: dict[str, str | None] = {"column": feature.name, "group": feature.group}
    if feature.group.startswith(OWN):
        return entry | {"set": "own", "description": "a measure that you supplied"}
    measure, statistic = LAYOUT[feature.position]
    is_routine = feature.group.startswith(ROUTINE)
    count, duration = _PAPER.get(ROUTINE if is_routine else feature.group, ("AUF", "AUD"))
    over_the_day = f"; the day's {statistic}" if statistic else ""
    return entry | {
        "set": "routine" if is_routine else "comparison",
        "measure": measure.name,
        "statistic": statistic or None,
        "unit": measure.unit,
        "paper": measure.paper or (duration if statistic else count),
        "description": f"{_subject(feature.group)}: {measure.meaning}{over_the_day}",
    }
