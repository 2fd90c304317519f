"""A plugin that fails as it is told to."""

import os
import time
from pathlib import Path

from dayloom.plugin import Plugin, Servicer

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
        return ObeyResponse(report=str(os.getpid()))
