"""Requests that are small to send and costly to answer, to a server with little spare memory."""

import gzip
import re
import resource
import sys
import threading
from pathlib import Path

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse

from dayloom.limits import MEGABYTE
from dayloom.serving.security.keys import create_key
from support import health, misbehave, serving, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")

OBEY = "/faulty.v1.FaultyService/Obey"
SPARE_BYTES = 1_200 * MEGABYTE
GZIP = grpc.Compression.Gzip


def memory(server, measure):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{measure}:\s+(\d+)", status)[1]) * 1024


@pytest.fixture(scope="module")
def keys_file(tmp_path_factory):
    return tmp_path_factory.mktemp("keys") / "keys.json"


@pytest.fixture(scope="module")
def callers(keys_file):
    """The options of a call with each key."""
    options = {}
    for name in ("busy", "quiet"):
        token = create_key(keys_file, name, scopes=["faulty", "usage"], calls_per_second=1e4)
        options[name] = {"metadata": [("authorization", f"Bearer {token}")], "timeout": 60}
    return options


@pytest.fixture(scope="module")
def server(outside_plugins, keys_file, callers):
    env = outside_plugins | {"DAYLOOM_KEYS_FILE": str(keys_file)}
    with serving("--plugin", "faulty,usage", env=env) as server:
        cap = memory(server, "VmData") + SPARE_BYTES
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))
        yield server


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as channel:
        yield channel
    assert health(server.address) == "SERVING"
    assert "MemoryError" not in server.log()


def unknown_field(megabytes):
    """A valid request of any type, and of about this size."""
    return (b"\xfa\x7f\x80\x80\x40" + bytes(MEGABYTE)) * megabytes


def test_many_compressed_calls_are_shed_and_leave_room_for_another_key(channel, callers, tmp_path):
    # The server tells a compressed request by its bytes, so it is compressed here only once.
    bomb = gzip.compress(unknown_field(60), compresslevel=1)
    # This holds the plugin's thread until the queue is full, however slow the machine is.
    slow = misbehave(channel, f"spin {tmp_path / 'started'}", **callers["busy"])
    wait_for((tmp_path / "started").exists)
    calls = [channel.unary_unary(OBEY).future(bomb, **callers["busy"]) for _ in range(90)]
    large = channel.unary_unary(OBEY).future(
        unknown_field(20), compression=GZIP, **callers["quiet"]
    )
    wait_for(lambda: any(call.done() for call in calls))
    assert slow.cancel(), "the running call was shed"
    assert large.code() == StatusCode.OK
    assert {call.code() for call in calls} == {StatusCode.OK, StatusCode.RESOURCE_EXHAUSTED}


def test_many_large_calls_are_read_a_few_at_a_time(channel, callers):
    payload = unknown_field(40)
    calls = [channel.unary_unary(OBEY).future(payload, **callers["busy"]) for _ in range(30)]
    assert {call.code() for call in calls} <= {StatusCode.OK, StatusCode.RESOURCE_EXHAUSTED}


def test_uploads_that_stall_do_not_stop_their_keys_other_calls(channel, callers):
    resume = threading.Event()
    stalled = [
        channel.stream_unary(OBEY).future(iter(resume.wait, True), **callers["busy"])
        for _ in range(6)
    ]
    assert misbehave(channel, "nothing", **callers["busy"]).code() == StatusCode.OK
    assert not any(call.done() for call in stalled)
    resume.set()


def test_a_request_is_refused_once_it_inflates_past_the_limit(channel, callers):
    call = channel.unary_unary(OBEY).future(unknown_field(70), compression=GZIP, **callers["busy"])
    assert "limit of 64 MB" in call.details()
    assert dict(call.trailing_metadata())["grpc-retry-pushback-ms"] == "-1"


@pytest.mark.parametrize(
    ("method", "prefix", "part"),
    [
        pytest.param(OBEY, b"", b"\x12\x00", id="messages"),
        pytest.param(OBEY, b"", b"\x1a\x00", id="strings"),
        pytest.param(
            "/dayloom.v1.UsageService/CountUsage",
            b"\x0a\x80\x80\x80\x1e",  # Its `events`, of 60 MB.
            b"\x52\x00",
            id="nested messages",
        ),
    ],
)
def test_millions_of_empty_parts_are_refused_unparsed(channel, callers, method, prefix, part):
    payload = prefix + part * (30 * MEGABYTE)
    call = channel.unary_unary(method).future(payload, **callers["busy"])
    assert call.code() == StatusCode.RESOURCE_EXHAUSTED
    assert "once decoded" in call.details()


def test_failed_calls_leave_no_memory_behind(server, channel, callers):
    payload = gzip.compress(unknown_field(40) + b"\xff", compresslevel=1)
    before = memory(server, "VmRSS")
    for _ in range(10):
        call = channel.unary_unary(OBEY).future(payload, **callers["busy"])
        assert call.code() == StatusCode.INVALID_ARGUMENT
    assert memory(server, "VmRSS") < before + 200 * MEGABYTE


def test_slow_calls_that_look_quick_do_not_travel_with_another_keys(channel, callers):
    for _ in range(150):  # The server learns that calls are quick, so batches are long.
        misbehave(channel, "nothing", **callers["quiet"]).result()
    slow = [misbehave(channel, "sleep 0.3", **callers["busy"]) for _ in range(20)]
    slow[0].result()
    assert misbehave(channel, "who", **callers["quiet"]).result().startswith("quiet")
    assert sum(not call.done() for call in slow) > 10
    for call in slow:
        call.cancel()


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_answers_in_both_versions_and_only_short_requests(channel, version):
    reflect = channel.stream_stream(
        f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
        request_serializer=ServerReflectionRequest.SerializeToString,
        response_deserializer=ServerReflectionResponse.FromString,
    )
    listing = ServerReflectionRequest(host="a" * 1_000, list_services="")
    [response] = reflect(iter([listing]), compression=GZIP)
    names = [service.name for service in response.list_services_response.service]
    assert "dayloom.v1.UsageService" in names
    described = reflect(ServerReflectionRequest(file_containing_symbol=name) for name in names)
    assert all(each.HasField("file_descriptor_response") for each in described)

    refused = reflect(iter([ServerReflectionRequest(host="a" * MEGABYTE)]), compression=GZIP)
    assert refused.code() == StatusCode.RESOURCE_EXHAUSTED


def test_health_takes_only_short_requests(channel):
    request = HealthCheckRequest(service="a" * MEGABYTE).SerializeToString()
    check = channel.unary_unary("/grpc.health.v1.Health/Check").future(request, compression=GZIP)
    assert check.code() == StatusCode.RESOURCE_EXHAUSTED
    assert next(channel.unary_stream("/grpc.health.v1.Health/Watch")(b"")) == b"\x08\x01"


def test_a_client_that_pings_is_not_cut_off(server, callers):
    pinging = [("grpc.keepalive_time_ms", 700), ("grpc.http2.max_pings_without_data", 0)]
    with grpc.insecure_channel(server.address, pinging) as channel:
        assert misbehave(channel, "sleep 5", **callers["quiet"]).code() == StatusCode.OK
