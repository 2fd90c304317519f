"""Next-app speed on simulated people, in CPU time: `python benchmarks/next_app.py`."""

import runpy
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import dayloom
from dayloom.events.events import SECOND, Kind
from dayloom.events.wire import encode
from dayloom.simulation.people import simulate
from dayloom.v1.next_app_pb2 import (
    NEXT_APP_QUESTION_SWITCH,
    NEXT_APP_QUESTION_UNLOCK,
    PredictLongSessionRequest,
    PredictLongSessionResponse,
    PredictNextAppRequest,
    PredictNextAppResponse,
    ReplayNextAppRequest,
    ReplayNextAppResponse,
)

SIMULATOR = Path(__file__).parents[1] / "scripts/simulate_next_app_people.py"
simulate_person = runpy.run_path(str(SIMULATOR))["simulate_person"]

QUESTIONS = {
    "switch": (PredictNextAppRequest(question=NEXT_APP_QUESTION_SWITCH), PredictNextAppResponse),
    "unlock": (PredictNextAppRequest(question=NEXT_APP_QUESTION_UNLOCK), PredictNextAppResponse),
    # No session reaches a day, so the answer is always worked out.
    "long session": (PredictLongSessionRequest(length_seconds=86_400), PredictLongSessionResponse),
}

local = dayloom.Local()


def seconds(work, calls):
    work()
    rounds = []
    for _ in range(5):
        started = time.process_time()
        for _ in range(calls):
            work()
        rounds.append((time.process_time() - started) / calls)
    return median(rounds)


def latest(log, events):
    history = log.take(slice(-events, None))
    return replace(history, as_of=int(history.time[-1]) + SECOND)


def prediction(history, question):
    """From the request's bytes to the response's."""
    request, response_class = QUESTIONS[question]
    request_class = type(request)
    request.events.CopyFrom(encode(history))
    payload = request.SerializeToString()

    def call():
        return local.call(request_class.FromString(payload), response_class).SerializeToString()

    return seconds(call, 100_000 // len(history))


def replay(history):
    """The switches, and the seconds for each."""
    request = ReplayNextAppRequest(events=encode(history))
    switches = len(local.call(request, ReplayNextAppResponse).app_indexes)
    return switches, seconds(lambda: local.call(request, ReplayNextAppResponse), 1) / switches


def main():
    (everything,) = simulate(days=30)
    busy = simulate_person(7, uses=100_000)
    opens = busy.take((busy.kind == Kind.APP_OPEN) & (busy.app != busy.apps.index("home screen")))

    for name, log in (("all kinds of event", everything), ("app opens alone", opens)):
        for events in (200, 2_000, 20_000):
            target = "  (target: under 1 ms)" if events == 2_000 else ""
            for question in QUESTIONS:
                took = prediction(latest(log, events), question) * 1e3
                print(f"{question:<12} {events:>6,} events, {name:<18}  {took:6.3f} ms{target}")
    history = latest(everything, 2_000)
    took = seconds(lambda: local.next_app(history), 50) * 1e3
    print(f"Local.next_app, 2,000 events to a table     {took:6.3f} ms")
    for events in (10_000, 100_000):
        switches, each = replay(latest(opens, events))
        print(f"replay, {switches:>6,} switches  {each * 1e6:5.1f} µs each  (target: no growth)")


if __name__ == "__main__":
    main()
