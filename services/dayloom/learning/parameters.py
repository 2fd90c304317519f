"""A trainer's parameters: the values that each may take, and those that a search tries."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dayloom.errors import InputError

Params = Mapping[str, Any]

_YES_OR_NO = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Range:
    """Values to search between; whole numbers if both ends are."""

    low: float
    high: float
    log: bool = False

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True, kw_only=True)
class Bounds:
    """The finite numbers that a parameter may be, such as `Bounds(above=0, at_most=1)`."""

    above: float = -math.inf
    at_least: float = -math.inf
    at_most: float = math.inf

    def __contains__(self, value: float) -> bool:
        return (
            math.isfinite(value) and value > self.above and self.at_least <= value <= self.at_most
        )

    def __str__(self) -> str:
        ends = {"above": self.above, "at least": self.at_least, "at most": self.at_most}
        stated = [f"{words} {end:,}" for words, end in ends.items() if math.isfinite(end)]
        return " and ".join(stated) or "a finite number"


def checked_params(
    given: Params, *, defaults: Params, valid: Mapping[str, Bounds | Sequence[Any]]
) -> dict[str, Any]:
    """The given parameters as the types of their defaults. `InputError` names one that is wrong."""
    checked = {}
    for name, written in given.items():
        if name not in defaults:
            raise InputError(f"there is no parameter {name!r}; choose from {', '.join(defaults)}")
        try:
            value = _as_type(written, type(defaults[name]))
        except (ValueError, TypeError, KeyError, OverflowError):
            raise InputError(f"parameter {name} must be like {defaults[name]!r}") from None
        allowed = valid.get(name)
        if isinstance(allowed, Bounds) and value not in allowed:
            raise InputError(f"parameter {name} must be {allowed}")
        if isinstance(allowed, Sequence) and value not in allowed:
            raise InputError(f"parameter {name} must be one of {', '.join(map(str, allowed))}")
        checked[name] = value
    return checked


def _as_type(value: Any, kind: type) -> Any:
    if kind is bool:
        return _YES_OR_NO[str(value).lower()]
    if kind is int and not float(value).is_integer():
        raise ValueError("not a whole number")
    return kind(value)
