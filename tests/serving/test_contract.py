"""What a caller can rely on, whichever back end answers."""

import asyncio
import json
import subprocess
import time

import grpc
import pandas as pd
import pytest
from grpc import StatusCode

import dayloom
from dayloom.errors import InputError, LimitError, NotReadyError, UnavailableError
from dayloom.events.frames import own_table
from dayloom.events.wire import encode
from dayloom.simulation.people import simulate
from dayloom.v1 import events_pb2
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse
from support import health, misbehave, rows, serving, tool, wait_for

SEGMENT = "/dayloom.v1.SegmentationService/Segment"
NOW = 1_714_996_800_000
[PERSON] = simulate(days=4)
[SETTLED] = simulate(days=28, seed=7)  # Habits and usual ranges need weeks.
COMMANDS = [
    ("usage", PERSON, {}),
    ("sessions", PERSON, {}),
    ("measures", PERSON, {}),
    ("usual", SETTLED, {}),
    ("usual", SETTLED, {"replay": True}),
    ("tasks", PERSON, {}),
    ("routines", PERSON, {}),
    ("routine-counts", PERSON, {}),
    ("habits", SETTLED, {}),
    ("next-app", PERSON, {}),
    ("next-app", PERSON, {"at": "unlock"}),
    ("next-app", PERSON, {"at": "unlock", "replay": True}),
    ("long-session", PERSON, {}),
    ("long-session", PERSON, {"replay": True}),
    ("next-task", PERSON, {}),
]


@pytest.fixture(scope="module", params=["in process", pytest.param("ray", marks=pytest.mark.ray)])
def server(request, outside_plugins, tmp_path_factory):
    flags = ["--enable", "faulty", "--journal", tmp_path_factory.mktemp("journal") / "journal.db"]
    if request.param == "ray":
        flags.append("--ray")
    with serving(*flags, env=outside_plugins | {"DAYLOOM_MAX_REPLICAS": "1"}) as server:
        yield server


@pytest.fixture
def client(server):
    with dayloom.Client(server.address) as client:
        yield client


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as channel:
        yield channel


def request_with(**changes):
    fields = {"times_unix_ms": [NOW, NOW + 1], "app_indexes": [0, 0], "apps": ["a"]} | changes
    return SegmentRequest(events=events_pb2.Events(**fields))


@pytest.mark.parametrize(
    ("command", "person", "options"),
    COMMANDS,
    ids=[" ".join([command, *options]) for command, _, options in COMMANDS],
)
def test_a_server_answers_as_the_library_does(client, command, person, options):
    here = dayloom.Local().run(command, person, **options)
    there = client.run(command, person, **options)
    assert here.table.height
    assert there.table.equals(here.table)
    assert there.notes == here.notes


@pytest.mark.parametrize("export", ["app-usage-120-days.csv.gz", "dumpsys-usagestats.txt.gz"])
def test_real_exports_give_the_same_answers(client, public_data, export):
    log = dayloom.read(public_data / "exports" / export)
    for command in ("tasks", "routines"):
        there, here = client.run(command, log), dayloom.Local().run(command, log)
        assert there.table.equals(here.table)
        assert there.notes == here.notes


def test_the_clients_take_frames_and_records(server, client):
    table = own_table(PERSON)
    expected = client.tasks(PERSON).table

    async def call_at_once():
        async with dayloom.AsyncClient(server.address) as client:
            forms = (table, table.to_dicts(), pd.DataFrame(table.to_dicts()))
            return await asyncio.gather(*map(client.tasks, forms))

    assert all(answer.table.equals(expected) for answer in asyncio.run(call_at_once()))


def test_a_person_in_the_journal_gets_their_logs_answer(client):
    client.upload(PERSON, person=PERSON.user)
    assert client.usage(person=PERSON.user).table.equals(client.usage(PERSON).table)
    assert client.next_app(person=PERSON.user).table.equals(client.next_app(PERSON).table)


def test_an_answer_names_its_model(client):
    info = client.tasks(PERSON).response.model
    assert info.version.startswith("20")
    assert info.trained_on == 1
    assert client.usage(PERSON).response.model.version == "rules"


def test_an_outside_plugin_is_served_with_no_change(server, outside_plugins, simulated_log):
    there = rows("night-owl", simulated_log, "--server", server.address, env=outside_plugins)
    assert there.equals(rows("night-owl", simulated_log, env=outside_plugins))
    assert there["probability"].is_between(0, 1).sum() == 6


def test_grpcurl_needs_no_proto_files(server):
    def grpcurl(*arguments):
        return subprocess.check_output([tool("grpcurl"), "-plaintext", *arguments], text=True)

    assert "night_owl.v1.NightOwlService" in grpcurl(server.address, "list")
    body = json.dumps({"events": {"times_unix_ms": [NOW], "app_indexes": [0], "apps": ["a"]}})
    answer = json.loads(grpcurl("-d", body, server.address, SEGMENT[1:]))
    assert answer["tasks"]["ids"] == [str(NOW * 1000)]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"app_indexes": [0]}, "app_indexes"),
        ({"app_indexes": []}, "app_indexes"),
        ({"app_indexes": [0, 1]}, r"app_indexes\[1\]"),
        ({"app_indexes": [0, 2**32 - 1]}, r"app_indexes\[1\]"),
        ({"screen_indexes": [0, 0]}, "screen_indexes"),
        ({"kinds": [1, 0]}, "kinds"),
        ({"kinds": [1, 257]}, "kinds"),
        ({"durations_ms": [5, -2]}, "durations_ms"),
        ({"categories": ["a", "b"]}, "categories"),
        ({"time_zone": "Mars/Base"}, "time_zone"),
        ({"time_zone": "../../etc/passwd"}, "time_zone"),
        ({"day_start_hour": 24}, "day_start_hour"),
        ({"as_of": {"seconds": 2**62}}, "as_of"),
        ({"utc_offsets": [{"seconds": 10**6}]}, "utc_offsets"),
    ],
)
def test_a_bad_request_names_its_field(client, changes, field):
    with pytest.raises(InputError, match=f"events.{field}"):
        client.call(request_with(**changes), SegmentResponse)


def test_empty_and_extreme_requests_are_answered(client):
    assert not client.call(SegmentRequest(), SegmentResponse).tasks.ids
    extreme = request_with(times_unix_ms=[-(2**63), 2**63 - 1], time_zone="Asia/Seoul")
    assert client.call(extreme, SegmentResponse).repairs[0].count == 2


def test_one_bad_call_fails_alone_in_a_batch(channel):
    good = request_with().SerializeToString()
    calls = [
        channel.unary_unary(SEGMENT).future(b"\xff\xff" if n == 20 else good) for n in range(40)
    ]
    codes = [call.code() for call in calls]
    assert codes == [StatusCode.OK] * 20 + [StatusCode.INVALID_ARGUMENT] + [StatusCode.OK] * 19
    assert "SegmentRequest" in calls[20].details()


def test_a_large_request_passes_and_an_oversized_one_is_refused(client, channel):
    large = encode(PERSON.take(list(range(len(PERSON))) * 100))
    assert large.ByteSize() > 5 << 20
    assert client.call(SegmentRequest(events=large), SegmentResponse).tasks.ids
    assert (
        channel.unary_unary(SEGMENT).future(bytes(65 << 20)).code() == StatusCode.RESOURCE_EXHAUSTED
    )
    with pytest.raises(LimitError, match=r"events\.apps"):
        client.call(request_with(apps=["a" * 2_000]), SegmentResponse)


def test_a_fault_in_a_plugin_shows_no_traceback_and_no_input(server, channel):
    call = misbehave(channel, "raise PRIVATE")
    assert call.code() == StatusCode.INTERNAL
    assert dict(call.trailing_metadata())["x-request-id"] in call.details()
    assert "PRIVATE" not in call.details() + server.log()


@pytest.mark.parametrize(
    ("error", "code"),
    [
        ("MemoryError", StatusCode.RESOURCE_EXHAUSTED),
        ("SystemExit", StatusCode.INTERNAL),
        ("KeyboardInterrupt", StatusCode.INTERNAL),
    ],
)
def test_no_error_ends_a_plugins_only_thread(channel, error, code):
    assert misbehave(channel, f"throw {error}", timeout=20).code() == code
    assert misbehave(channel, "nothing", timeout=20).code() == StatusCode.OK


def test_a_plugin_learns_its_callers_key_and_deadline(channel):
    assert misbehave(channel, "who").result() == "anonymous inf"
    assert 80 < int(misbehave(channel, "who", timeout=100).result().split()[1]) <= 101


@pytest.mark.parametrize("timeout", [2, None])
def test_a_running_call_stops_at_its_deadline_or_when_cancelled(channel, tmp_path, timeout):
    call = misbehave(channel, f"spin {tmp_path / 'started'}", timeout=timeout)
    wait_for((tmp_path / "started").exists)
    if timeout is None:
        call.cancel()
    assert misbehave(channel, "nothing", timeout=20).code() == StatusCode.OK


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
@pytest.mark.parametrize("copies", [1, 20])
def test_a_compressed_request_gets_the_same_answer(channel, compression, copies):
    events = encode(PERSON.take(list(range(len(PERSON))) * copies))
    payload = SegmentRequest(events=events).SerializeToString()
    call = channel.unary_unary(SEGMENT)
    assert call(payload, compression=compression) == call(payload)


def test_a_slow_call_blocks_nothing_else_and_a_late_one_is_dropped(
    server, client, channel, tmp_path
):
    slow = misbehave(channel, "sleep 4")
    time.sleep(0.3)
    late = misbehave(channel, f"note {tmp_path / 'ran'}", timeout=0.2)
    assert health(server.address) == health(server.address, "faulty.v1.FaultyService") == "SERVING"
    assert client.call(request_with(), SegmentResponse).tasks.ids
    assert not slow.done()
    assert late.code() == StatusCode.DEADLINE_EXCEEDED
    assert slow.code() == misbehave(channel, "nothing").code() == StatusCode.OK
    assert not (tmp_path / "ran").exists()


def test_a_plugin_that_is_off_or_untrained_says_what_to_do(server, client):
    with pytest.raises(NotReadyError, match="--enable demographics"):
        client.demographics(PERSON)
    with pytest.raises(NotReadyError, match="dayloom train time-killing"):
        client.time_killing(PERSON)
    assert health(server.address, "dayloom.v1.TimeKillingService") == "NOT_SERVING"


def test_a_server_that_is_not_there_is_a_clear_error():
    with serving("--plugin", "usage") as gone:
        pass
    with pytest.raises(UnavailableError, match=gone.address):
        dayloom.Client(gone.address).usage(PERSON)
