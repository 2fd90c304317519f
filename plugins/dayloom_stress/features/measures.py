"""The measures of a day (Lee et al. 2025, Table 6 and appendix C), and their order in a summary."""

from typing import NamedTuple

import numpy as np

# Callers store summaries. A new layout needs a new version, and a reader for this one.
FORMAT_VERSION = 1

# A summary has a group of values for each part of phone use. These groups cover the whole phone.
SCREEN = "screen"
UNLOCK = "unlock"
APPS = "apps"
# The other groups' names begin with one of these.
CATEGORY = "category:"
ROUTINE = "routine:"
OWN = "own:"  # A measure that the caller supplies, such as hours of sleep.

STATISTICS = ("mean", "median", "min", "max", "sum")
_WITHOUT_SUM = ("mean", "median", "min", "max")
_ONE_VALUE = ("",)

_FASTER = "faster typing than usual in {}"
_SLOWER = "slower typing than usual in {}"


class Measure(NamedTuple):
    name: str
    statistics: tuple[str, ...]
    paper: str  # Its abbreviation there, where that is the same for every group.
    unit: str
    meaning: str
    when_high: str  # An unusual value in plain words, with a place for the group.
    when_low: str


def _typing_amount(name: str, *, paper: str, unit: str, meaning: str) -> Measure:
    return Measure(
        name=name,
        statistics=STATISTICS,
        paper=paper,
        unit=unit,
        meaning=meaning,
        when_high="more typing than usual in {}",
        when_low="less typing than usual in {}",
    )


def _typing_speed(name: str, *, paper: str, when_high: str, when_low: str) -> Measure:
    unit = name.replace("_", " ")
    return Measure(
        name=name,
        statistics=_WITHOUT_SUM,
        paper=paper,
        unit=unit,
        meaning=f"{unit}, from the first key to the last",
        when_high=when_high,
        when_low=when_low,
    )


MEASURES = (
    Measure(
        name="count",
        statistics=_ONE_VALUE,
        paper="",
        unit="count",
        meaning="how often it began",
        when_high="more frequent use of {} than usual",
        when_low="less frequent use of {} than usual",
    ),
    Measure(
        name="seconds",
        statistics=STATISTICS,
        paper="",
        unit="seconds",
        meaning="how long it took",
        when_high="more time than usual on {}",
        when_low="less time than usual on {}",
    ),
    Measure(
        name="response_seconds",
        statistics=STATISTICS,
        paper="NRTA",
        unit="seconds",
        meaning="time from a notification to the app",
        when_high="slower answers than usual to notifications for {}",
        when_low="quicker answers than usual to notifications for {}",
    ),
    Measure(
        name="backspaces",
        statistics=STATISTICS,
        paper="NTB",
        unit="count",
        meaning="backspaces, where there was typing",
        when_high="more deleting than usual in {}",
        when_low="less deleting than usual in {}",
    ),
    _typing_amount(
        "characters", paper="NTC", unit="count", meaning="characters, where there was typing"
    ),
    _typing_amount(
        "keystrokes",
        paper="NTK",
        unit="count",
        meaning="characters and backspaces, where there was typing",
    ),
    _typing_amount(
        "typing_seconds", paper="TDT", unit="seconds", meaning="time from the first key to the last"
    ),
    _typing_speed("characters_per_second", paper="CPS", when_high=_FASTER, when_low=_SLOWER),
    _typing_speed("keystrokes_per_second", paper="KPS", when_high=_FASTER, when_low=_SLOWER),
    _typing_speed("seconds_per_character", paper="SPC", when_high=_SLOWER, when_low=_FASTER),
    _typing_speed("seconds_per_keystroke", paper="SPK", when_high=_SLOWER, when_low=_FASTER),
    Measure(
        name="keystrokes_per_character",
        statistics=_WITHOUT_SUM,
        paper="KSPC",
        unit="ratio",
        meaning="keystrokes for each character",
        when_high="more corrections than usual in {}",
        when_low="fewer corrections than usual in {}",
    ),
    Measure(
        name="views",
        statistics=_ONE_VALUE,
        paper="VTF",
        unit="count",
        meaning="screens in all of its occurrences",
        when_high="more screens than usual in {}",
        when_low="fewer screens than usual in {}",
    ),
    Measure(
        name="view_seconds",
        statistics=_WITHOUT_SUM,
        paper="VTT",
        unit="seconds",
        meaning="time from one screen to the next",
        when_high="longer on each screen than usual in {}",
        when_low="less long on each screen than usual in {}",
    ),
)

# What each position in a group holds. A narrower group has only the first ones: see `width`.
LAYOUT = tuple((measure, statistic) for measure in MEASURES for statistic in measure.statistics)
# The position of each measure's first statistic.
OFFSET = {measure.name: LAYOUT.index((measure, measure.statistics[0])) for measure in MEASURES}
# Totals are zero on a day without use, and are too low on a day that is not over.
IS_TOTAL = np.array([statistic in ("", "sum") for _, statistic in LAYOUT])


class Feature(NamedTuple):
    """One value of a day's summary."""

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
        return OFFSET["response_seconds"]
    if group == APPS or group.startswith(CATEGORY):
        return OFFSET["views"]
    if group.startswith(ROUTINE):
        return len(LAYOUT)
    if group.startswith(OWN):
        return 1
    return 0
