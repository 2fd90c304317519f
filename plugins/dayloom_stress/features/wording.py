"""Features in plain words, for explanations and the data dictionary."""

from dayloom_stress.features.measures import (
    APPS,
    CATEGORY,
    LAYOUT,
    OWN,
    ROUTINE,
    SCREEN,
    UNLOCK,
    Feature,
)

_SUBJECTS = {SCREEN: "the phone", UNLOCK: "the lock screen", APPS: "apps"}
# The paper's names for the two measures that it names differently in each group.
_PAPER_NAMES = {
    SCREEN: {"count": "SUF", "seconds": "SUD"},
    UNLOCK: {"count": "UKF", "seconds": "UKT"},
    APPS: {"count": "AUF", "seconds": "AUD"},
    ROUTINE: {"count": "TF", "seconds": "TCT"},
}


def _subject(group: str) -> str:
    if group.startswith(CATEGORY):
        return f"{group.removeprefix(CATEGORY)} apps"
    if group.startswith(ROUTINE):
        return f'the routine "{group.removeprefix(ROUTINE)}"'
    return _SUBJECTS[group]


def describe_unusual(feature: Feature, *, high: bool) -> str:
    """Such as "more time than usual on email apps"."""
    if feature.group.startswith(OWN):
        direction = "higher" if high else "lower"
        return f"{direction} {feature.group.removeprefix(OWN)} than usual"
    measure, _ = LAYOUT[feature.position]
    template = measure.when_high if high else measure.when_low
    return template.format(_subject(feature.group))


def dictionary_entry(feature: Feature) -> dict[str, str | None]:
    entry: dict[str, str | None] = {"column": feature.name, "group": feature.group}
    if feature.group.startswith(OWN):
        return entry | {"set": "own", "description": "a measure that you supplied"}
    measure, statistic = LAYOUT[feature.position]
    is_routine = feature.group.startswith(ROUTINE)
    paper_names = _PAPER_NAMES.get(ROUTINE if is_routine else feature.group, _PAPER_NAMES[APPS])
    over_the_day = f"; the day's {statistic}" if statistic else ""
    return entry | {
        "set": "routine" if is_routine else "comparison",
        "measure": measure.name,
        "statistic": statistic or None,
        "unit": measure.unit,
        "paper": measure.paper or paper_names[measure.name],
        "description": f"{_subject(feature.group)}: {measure.meaning}{over_the_day}",
    }
