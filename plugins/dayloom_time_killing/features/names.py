"""The name of each feature. Models store positions in these lists, so their order is fixed."""

from dayloom_time_killing.features.samples import CHOICES, COLUMNS, LEVELS
from dayloom_time_killing.features.sessions import INTERACTIONS

SPAN_SECONDS = (30, 60, 180, 300, 600, 900, 1_800, 3_600)  # How far back events are counted.
SCREEN_ON_SPAN_SECONDS = (180, 300, 600, 900, 1_800, 3_600)

_STATISTICS = ("mean", "std", "min", "max", "median")
LEVEL_STATISTICS = (*_STATISTICS, "adjusted")
SCREEN_STATISTICS = (*_STATISTICS, "sum")


def _count_names(event: str, span_seconds: tuple[int, ...]) -> list[str]:
    recent = [f"{event}_{seconds}s" for seconds in span_seconds]
    return [*recent, f"{event}_in_session", f"{event}_per_minute"]


def _state_names() -> tuple[str, ...]:
    names = list(LEVELS)
    for level in LEVELS:
        names += [f"{level}_{statistic}" for statistic in LEVEL_STATISTICS]
    for choice, values in CHOICES.items():
        names += [f"{choice}_{value}_seconds" for value in values]
    names += [f"{choice}_changes" for choice in CHOICES]
    return tuple(names)


STATE_NUMBERS = _state_names()
INTERACTION_NUMBERS = tuple(
    name for interaction in INTERACTIONS for name in _count_names(interaction, SPAN_SECONDS)
)

STATE_FIELDS = (*COLUMNS[len(LEVELS) :], "main_movement")
FIELDS = (*STATE_FIELDS, "category", "weekday", "hour")


def number_names(categories: tuple[str, ...]) -> tuple[str, ...]:
    """The numeric features of a model that knows these categories of app."""
    screen_seconds = [f"screen_seconds_{statistic}" for statistic in SCREEN_STATISTICS]
    category_seconds = [f"{category}_seconds" for category in categories]
    return (
        *STATE_NUMBERS,
        *INTERACTION_NUMBERS,
        *_count_names("screen_ons", SCREEN_ON_SPAN_SECONDS),
        *screen_seconds,
        "app_switches",
        "apps_used",
        "app_switches_per_minute",
        "session_seconds",
        "seconds_since_last_session",
        "hour_of_day",
        "weekend",
        "meal_time",
        *category_seconds,
    )
