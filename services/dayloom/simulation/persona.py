"""A simulated person's habits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from dayloom.simulation.apps import KINDS, Need, Screen

_DAILY = 5  # A need that arises this many times a day is met on nearly every day.


@dataclass(frozen=True)
class Persona:
    """Someone's habits. Use `dataclasses.replace` to plant an effect."""

    name: str
    seed: int
    time_zone: str
    apps: Mapping[str, str]  # Their package for each of KINDS.
    needs: Mapping[str, Need]
    wakes_at: float  # Local hour.
    pace: float  # Multiplies the time on every screen.
    # Multiplies it further, by the day's number and the kind of app.
    dwell: Callable[[int, str], float] = field(default=lambda day, kind: 1.0, repr=False)

    def routines(self) -> list[tuple[str, str]]:
        """The pairs of screens that they go through on nearly every day."""
        pairs = []
        for need in self.needs.values():
            kind = need.steps[0]
            package, screens = self.apps[kind], KINDS[kind].screens
            if need.per_day >= _DAILY and len(screens) > 1:
                pairs.append((_full_name(package, screens[0]), _full_name(package, screens[1])))
        return pairs


def _full_name(package: str, screen: Screen) -> str:
    return f"{package}/{package}.{screen.name}"
