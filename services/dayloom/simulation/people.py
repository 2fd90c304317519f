"""Seeded people who live out days of phone use."""

import random
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dayloom.events.events import Events
from dayloom.simulation import SIMULATED_PREFIX
from dayloom.simulation.apps import KINDS, NEEDS
from dayloom.simulation.faults import with_faults
from dayloom.simulation.persona import Persona
from dayloom.simulation.phone import Phone

FIRST_DAY = date(2025, 1, 6)
_ZONES = ("Europe/London", "America/New_York", "Asia/Seoul", "Asia/Kolkata", "America/Sao_Paulo")


def simulate(
    people: int = 1, days: int = 14, seed: int = 0, faults: Collection[str] = ()
) -> list[Events]:
    """Logs whose `task` column holds the true task of each open. See `FAULTS` for `faults`."""
    personas = (random_person(number, seed) for number in range(people))
    return [with_faults(live(person, days), faults, person.seed) for person in personas]


def random_person(number: int, seed: int = 0) -> Persona:
    """The same habits for the same number and seed, however many others are drawn."""
    rng = random.Random(f"{seed}/{number}")
    keenness = rng.lognormvariate(0, 0.25)  # Scales all of their needs alike.
    return Persona(
        name=f"{SIMULATED_PREFIX}-{number + 1:03}",
        seed=rng.getrandbits(32),
        time_zone=rng.choice(_ZONES),
        apps={name: rng.choice(kind.packages) for name, kind in KINDS.items()},
        needs={
            name: need._replace(per_day=need.per_day * keenness * rng.lognormvariate(-0.1, 0.5))
            for name, need in NEEDS.items()
        },
        wakes_at=rng.gauss(7.2, 0.8),
        pace=rng.lognormvariate(0, 0.2),
    )


def live(person: Persona, days: int, first_day: date = FIRST_DAY) -> Events:
    """The log of this person's phone over some days."""
    phone = Phone(person)
    zone = ZoneInfo(person.time_zone)
    for day in range(days):
        phone.live_day(
            day, midnight=datetime.combine(first_day + timedelta(days=day), time(), zone)
        )
    return phone.events()
