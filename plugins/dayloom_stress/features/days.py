"""Day summaries to and from their message, and as the numbers that models see."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError
from dayloom.events.wire import pack
from dayloom.limits import check_limit
from dayloom.v1.stress_pb2 import DaySummary, OwnMeasures
from dayloom_stress.features.measures import (
    APPS,
    CATEGORY,
    FORMAT_VERSION,
    IS_TOTAL,
    OWN,
    Feature,
    width,
)

MAX_DAYS = 2_000
MAX_GROUPS = 400
MAX_NAME_LENGTH = 120
MAX_VALUES = 10_000_000  # Days times features.

_EPOCH = date(1970, 1, 1)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LARGEST = 1e30


def spell_date(days_since_1970: int) -> str:
    return (_EPOCH + timedelta(days_since_1970)).isoformat()


def spell_dates(days_since_1970: Ints) -> list[str]:
    return days_since_1970.astype("datetime64[D]").astype(str).tolist()


def check_date(text: str, field: str) -> str:
    """Dates stay text, which sorts in their order."""
    try:
        if _ISO_DATE.fullmatch(text):
            return date.fromisoformat(text).isoformat()
    except ValueError:
        pass
    raise InputError(f"{field} must be a date written as YYYY-MM-DD")


@dataclass(frozen=True)
class Day:
    """One day's summary."""

    date: str
    fingerprint: str  # Of the routines that it was made with.
    groups: Mapping[str, Floats]
    partial: bool = False  # The day was not over, so its totals are too low.

    def values(self, group: str) -> Floats:
        if group in self.groups:
            return self.groups[group]
        if group.startswith(CATEGORY) and APPS in self.groups:
            # It was not used, so each total that the log can supply is zero. NaN stays NaN.
            return np.where(IS_TOTAL[: width(APPS)], self.groups[APPS] * 0, np.nan)
        return np.full(width(group), np.nan, np.float32)

    def inputs(self, features: Sequence[Feature]) -> Floats:
        """What a model sees of these features."""
        groups = {feature.group for feature in features}
        values = {group: self.values(group).tolist() for group in groups}
        row = np.array([values[group][position] for group, position in features], float)
        if self.partial:
            unfinished = [
                IS_TOTAL[position] and not group.startswith(OWN) for group, position in features
            ]
            row[unfinished] = np.nan
        return scaled(row)


def scaled(values: Floats) -> Floats:
    """Times and counts are skewed. asinh is like a logarithm, and takes zero and below too."""
    return np.arcsinh(values, dtype=float)


def group_names(days: Sequence[Day]) -> list[str]:
    return sorted({group for day in days for group in day.groups})


def features_of(groups: Sequence[str]) -> list[Feature]:
    return list(chain.from_iterable(map(_features_of_group, groups)))


@lru_cache(maxsize=MAX_GROUPS)
def _features_of_group(group: str) -> tuple[Feature, ...]:
    return tuple(Feature(group, position) for position in range(width(group)))


def check_size(day_count: int, groups: Sequence[str]) -> None:
    values = day_count * sum(map(width, groups))
    check_limit("summaries", values, most=MAX_VALUES, unit="values", advice="send fewer days")


def feature_matrix(days: Sequence[Day], groups: Sequence[str]) -> Floats:
    """A row for each day, and a column for each of the groups' features."""
    columns = sum(map(width, groups))
    check_size(len(days), groups)
    parts = [day.values(group) for day in days for group in groups]
    return np.concatenate(parts or [np.empty(0)]).reshape(len(days), columns)


def encode_day(day: Day, summary: DaySummary) -> None:
    """Fill an empty message in place, which spares a response a copy of every day."""
    summary.format_version = FORMAT_VERSION
    summary.date = day.date
    summary.routines_fingerprint = day.fingerprint
    summary.partial = day.partial
    for name, values in day.groups.items():
        if name.startswith(OWN):
            summary.own_measures[name.removeprefix(OWN)] = values[0]
        else:
            pack(summary.groups.add(name=name), values=values)


def decode_day(summary: DaySummary, field: str, wanted: Container[str] | None = None) -> Day:
    """The day with its `wanted` groups, or else all. The others are checked but not copied."""
    if summary.format_version > FORMAT_VERSION:
        raise InputError(f"{field} is of a newer format; upgrade Dayloom or summarise again")
    if not summary.format_version or not summary.routines_fingerprint:
        raise InputError(f"{field} is empty or damaged; send it as Summarize returned it")
    group_count = len(summary.groups) + len(summary.own_measures)
    check_limit(field, group_count, most=MAX_GROUPS, unit="groups and measures")
    sent = dict(_checked_groups(summary, field))
    if len(sent) < group_count:
        raise InputError(f"{field} has two groups of one name; summarise the day again")
    groups = {
        name: np.array(values, float)
        for name, values in sent.items()
        if wanted is None or name in wanted
    }
    if groups and (np.abs(np.concatenate(list(groups.values()))) > _LARGEST).any():
        raise InputError(f"{field} has a value that is infinite or huge; NaN means missing")
    return Day(
        date=check_date(summary.date, f"{field}.date"),
        fingerprint=summary.routines_fingerprint,
        groups=groups,
        partial=summary.partial,
    )


def _checked_groups(summary: DaySummary, field: str) -> Iterator[tuple[str, Sequence[float]]]:
    for index, group in enumerate(summary.groups):
        name, values = group.name, group.values
        if not len(values) or len(values) != width(name) or len(name) > MAX_NAME_LENGTH:
            raise InputError(f"{field}.groups[{index}] is damaged; summarise the day again")
        yield name, values
    for name, value in summary.own_measures.items():
        if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            rule = f"1 to {MAX_NAME_LENGTH} printable characters"
            raise InputError(f"each name in {field}.own_measures must be {rule}")
        yield OWN + name, [value]


def decode_own_measures(sent: Sequence[OwnMeasures]) -> dict[str, Day]:
    """By date, a day that holds only the caller's own measures, checked as in a summary."""
    check_limit("own_measures", len(sent), most=MAX_DAYS, unit="days")
    days = {}
    for index, each in enumerate(sent):
        summary = DaySummary(
            format_version=FORMAT_VERSION,
            date=each.date,
            routines_fingerprint="none",
            own_measures=each.values,
        )
        days[each.date] = decode_day(summary, f"own_measures[{index}]")
    names = group_names(list(days.values()))
    check_limit("own_measures", len(names), most=MAX_GROUPS, unit="measures")
    return days


def decode_days(summaries: Sequence[DaySummary]) -> list[Day]:
    """One person's summaries, in date order."""
    check_limit("summaries", len(summaries), most=MAX_DAYS, unit="days")
    days = [decode_day(each, f"summaries[{index}]") for index, each in enumerate(summaries)]
    for index, day in enumerate(days):
        if day.fingerprint != days[0].fingerprint:
            raise InputError(
                f"summaries[{index}] was made with other routines than summaries[0]; "
                "summarise every day with the same labelled routines"
            )
    check_limit("summaries", len(group_names(days)), most=MAX_GROUPS, unit="groups and measures")
    days.sort(key=lambda day: day.date)
    if any(earlier.date == later.date for earlier, later in pairwise(days)):
        raise InputError("summaries has one date twice; send only the latest summary of each day")
    return days
