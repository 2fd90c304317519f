"""`python -m dayloom.serving.probe HOST:PORT`: fails unless that health port says serving."""

import sys

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

if __name__ == "__main__":
    with grpc.insecure_channel(sys.argv[1]) as channel:
        status = HealthStub(channel).Check(HealthCheckRequest(), timeout=10).status
    if status != HealthCheckResponse.SERVING:
        sys.exit(1)
