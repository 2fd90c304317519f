"""Runs in a pod: calls the Service steadily, with no retries, and prints each call's outcome."""

import os
import sys
import threading
import time
from pathlib import Path

import grpc

from dayloom.events.example import example_events
from dayloom.events.wire import encode
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse

CALLERS = 2
PAUSE_SECONDS = 0.1

credentials = grpc.ssl_channel_credentials(Path("/tls/ca.crt").read_bytes())
channel = grpc.secure_channel(sys.argv[1], credentials, options=[("grpc.enable_retries", 0)])
segment = channel.unary_unary(
    "/dayloom.v1.SegmentationService/Segment", response_deserializer=SegmentResponse.FromString
)
request = SegmentRequest(events=encode(example_events())).SerializeToString()
metadata = [("authorization", f"Bearer {os.environ['DAYLOOM_KEY']}")]


def keep_calling():
    while True:
        started = time.monotonic()
        try:
            outcome = "OK", segment(request, metadata=metadata, timeout=30).model.version
        except grpc.RpcError as error:
            outcome = error.code().name, " ".join(error.details().split())
        sys.stdout.write(f"{time.monotonic() - started:.3f}\t{outcome[0]}\t{outcome[1]}\n")
        sys.stdout.flush()
        time.sleep(PAUSE_SECONDS)


for _ in range(CALLERS):
    threading.Thread(target=keep_calling).start()
