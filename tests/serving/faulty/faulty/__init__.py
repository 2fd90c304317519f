"""A plugin that fails as it is told to."""

import builtins
import os
import time
from pathlib import Path

from dayloom.plugin import Plugin, Servicer, current_call

PLUGIN = Plugin(
    name="faulty",
    summary="Fails on demand.",
    service="faulty.v1.FaultyService",
    protocol="faulty.faulty_pb2",
    servicer="faulty:Faulty",
    sensitive=True,
    concurrency=1,
)


class Faulty(Servicer):
    def obey(self, request):
        from faulty.faulty_pb2 import ObeyResponse

        verb, _, argument = request.order.partition(" ")
        if verb in ("note", "crash"):
            with Path(argument).open("a") as file:
                file.write("x")
        if verb == "crash":
            os._exit(1)
        if verb == "raise":
            raise ValueError(argument)
        if verb == "sleep":
            time.sleep(float(argument))
        if verb == "throw":
            raise getattr(builtins, argument)
        if verb == "who":
            return ObeyResponse(
                report=f"{current_call().key_name} {current_call().seconds_left():.0f}"
            )
        if verb == "spin":
            Path(argument).touch()
            for _ in range(6_000):
                current_call().stop_if_abandoned()
                time.sleep(0.01)
        return ObeyResponse(report=str(os.getpid()))
