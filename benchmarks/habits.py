"""How long habits take, from a request's bytes to the response's: `python habits.py [LOG...]`.

Simulated people have few habits, so give real logs too.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
from common import repeated, report, timed

import dayloom
from dayloom.events.events import DAY, Events, Kind
from dayloom.events.wire import encode
from dayloom.simulation.people import simulate
from dayloom.v1.routines_pb2 import FindHabitsRequest, FindHabitsResponse

LOCAL = dayloom.Local()


def answer(payload: bytes) -> bytes:
    return LOCAL.call(FindHabitsRequest.FromString(payload), FindHabitsResponse).SerializeToString()


def measure(name: str, log: Events, *, most: float, repeats: int) -> None:
    payload = FindHabitsRequest(events=encode(log)).SerializeToString()
    found = FindHabitsResponse.FromString(answer(payload))
    what = f"  {name}: {len(log):,} events, {found.observed_days} days, {len(found.habits)} habits"
    report(what, 1_000 * timed(partial(answer, payload), repeats), "ms", most=most)


def benchmark(name: str, person: Events) -> None:
    print(name)
    days = np.ptp(person.time) // DAY + 1
    measure("a year", repeated(person, len(person) * 365 // days), most=100, repeats=9)
    measure("the latest", repeated(person, 2_000), most=1, repeats=201)
    # Opens alone reach over the most days, and so have the most to search.
    opens = person.take(person.kind == Kind.APP_OPEN)
    opens = replace(opens, duration=np.full_like(opens.duration, -1))
    measure("opens alone", repeated(opens, 2_000), most=1, repeats=201)


if __name__ == "__main__":
    [simulated] = simulate(days=28, seed=7)
    benchmark("A simulated person", simulated)
    for path in sys.argv[1:]:
        for person in dayloom.read(path):
            benchmark(path, person)
