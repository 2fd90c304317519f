"""Runs in a pod: `caller.py ADDRESS` calls steadily and prints each call's outcome.

`caller.py ADDRESS --load` sends large logs as fast as they are answered, for five minutes at most.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import grpc

from dayloom.events.example import example_events
from dayloom.events.wire import encode
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse

PAUSE_SECONDS = 0.1
LOAD_CALLERS = 64
LOAD_SECONDS = 300
METHOD = "/dayloom.v1.SegmentationService/Segment"
METADATA = [("authorization", f"Bearer {os.environ['DAYLOOM_KEY']}")]

# Neither client retries. An ordinary one still moves a call that it has not yet sent to its next
# connection, and a strict one does not even do that.
CLIENTS = {"ordinary": [], "strict": [("grpc.enable_retries", 0)]}


def connect(options):
    credentials = grpc.ssl_channel_credentials(
        root_certificates=Path("/tls/ca.crt").read_bytes(),
        private_key=Path("/partner/tls.key").read_bytes(),
        certificate_chain=Path("/partner/tls.crt").read_bytes(),
    )
    return grpc.secure_channel(sys.argv[1], credentials, options=options)


def keep_calling(client):
    channel = connect(CLIENTS[client])
    segment = channel.unary_unary(METHOD, response_deserializer=SegmentResponse.FromString)
    request = SegmentRequest(events=encode(example_events())).SerializeToString()
    while True:
        started = time.monotonic()
        try:
            code, detail = "OK", segment(request, metadata=METADATA, timeout=120).model.version
        except grpc.RpcError as error:
            code, detail = error.code().name, " ".join(error.details().split())
        seconds = time.monotonic() - started
        sys.stdout.write(f"{time.time():.3f}\t{seconds:.3f}\t{client}\t{code}\t{detail}\n")
        sys.stdout.flush()
        time.sleep(PAUSE_SECONDS)


def load():
    from dayloom.simulation.people import simulate

    [person] = simulate(days=365)
    request = SegmentRequest(events=encode(person)).SerializeToString()
    segment = connect([]).unary_unary(METHOD)
    deadline = time.monotonic() + LOAD_SECONDS

    def flood():
        while time.monotonic() < deadline and not Path("/tmp/enough").exists():
            with suppress(grpc.RpcError):
                segment(request, metadata=METADATA, timeout=60)
            time.sleep(PAUSE_SECONDS)

    for _ in range(LOAD_CALLERS):
        threading.Thread(target=flood).start()


if "--load" in sys.argv:
    load()
else:
    for name in CLIENTS:
        threading.Thread(target=keep_calling, args=[name]).start()
