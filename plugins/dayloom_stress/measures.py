"""The measures of a day (Lee et al. 2025, Table 6 and appendix C), and their order in a summary."""

from typing import NamedTuple

import numpy as np

# Callers store summaries. A new layout needs a new version, and a reader for this one.
FORMAT_VERSION = 1

SCREEN, UNLOCK, APPS = "screen", "unlock", "apps"
CATEGORY, ROUTINE, OWN = "category:", "routine:", "own:"

STATISTICS = ("mean", "median", "min", "max", "sum")
_COUNT, _RATE = ("",), STATISTICS[:4]


class Measure(NamedTuple):
    name: str
    statistics: tuple[str, ...]
    paper: str  # Its abbreviation there, where that is the same for every group.
    unit: str
    meaning: str
    more: str  # A high and a low value in plain words, with a place for the group.
    less: str


def _typing(name: str, paper: str, meaning: str) -> Measure:
    more, less = "more typing than usual in {}", "less typing than usual in {}"
    unit = "seconds" if name.endswith("seconds") else "count"
    return Measure(name, STATISTICS, paper, unit, meaning, more, less)


def _speed(name: str, paper: str) -> Measure:
    words = ["faster typing than usual in {}", "slower typing than usual in {}"]
    more, less = reversed(words) if name.startswith("seconds") else words
    unit = name.replace("_", " ")
    return Measure(name, _RATE, paper, unit, f"{unit}, from the first key to the last", more, less)


MEASURES = (
    Measure(
        *("count", _COUNT, "", "count", "how often it began"),
        *("more frequent use of {} than usual", "less frequent use of {} than usual"),
    ),
    Measure(
        *("seconds", STATISTICS, "", "seconds", "how long it took"),
        *("more time than usual on {}", "less time than usual on {}"),
    ),
    Measure(
        *("response_seconds", STATISTICS, "NRTA", "seconds", "time from a notification to the app"),
        "slower answers than usual to notifications for {}",
        "quicker answers than usual to notifications for {}",
    ),
    Measure(
        *("backspaces", STATISTICS, "NTB", "count", "backspaces, where there was typing"),
        *("more deleting than usual in {}", "less deleting than usual in {}"),
    ),
    _typing("characters", "NTC", "characters, where there was typing"),
    _typing("keystrokes", "NTK", "characters and backspaces, where there was typing"),
    _typing("typing_seconds", "TDT", "time from the first key to the last"),
    _speed("characters_per_second", "CPS"),
    _speed("keystrokes_per_second", "KPS"),
    _speed("seconds_per_character", "SPC"),
    _speed("seconds_per_keystroke", "SPK"),
    Measure(
        *("keystrokes_per_character", _RATE, "KSPC", "ratio", "keystrokes for each character"),
        *("more corrections than usual in {}", "fewer corrections than usual in {}"),
    ),
    Measure(
        *("views", _COUNT, "VTF", "count", "screens in all of its occurrences"),
        *("more screens than usual in {}", "fewer screens than usual in {}"),
    ),
    Measure(
        *("view_seconds", _RATE, "VTT", "seconds", "time from one screen to the next"),
        *("longer on each screen than usual in {}", "less long on each screen than usual in {}"),
    ),
)

# A group's values are the start of this list: see `width`.
LAYOUT = tuple((measure, statistic) for measure in MEASURES for statistic in measure.statistics)
FIRST = {measure.name: LAYOUT.index((measure, measure.statistics[0])) for measure in MEASURES}
# Totals are zero on a day without use, and are too low on a day that is not over.
IS_TOTAL = np.array([statistic in ("", "sum") for _, statistic in LAYOUT])


class Feature(NamedTuple):
    group: str
    position: int

    @property
    def name(self) -> str:
        """Its column in the feature table, such as "category:email/seconds_sum"."""
        if self.group.startswith(OWN):
            return self.group
        measure, statistic = LAYOUT[self.position]
        return f"{self.group}/{measure.name}_{statistic}".removesuffix("_")


def width(group: str) -> int:
    """How many values a group has; 0 if there is no such group."""
    if group in (SCREEN, UNLOCK):
        return FIRST["response_seconds"]
    if group == APPS or group.startswith(CATEGORY):
        return FIRST["views"]
    return len(LAYOUT) if group.startswith(ROUTINE) else int(group.startswith(OWN))
