import pytest

from dayloom import Client, Local
from dayloom.errors import InputError, LimitError
from dayloom.serving.security.keys import create_key
from dayloom.simulation.people import simulate
from dayloom.v1.labeler_pb2 import LabelRoutinesRequest, LabelRoutinesResponse
from dayloom_labeler.demo import demo
from support import rows, run, serving

CHAT = "com.whatsapp/.Conversation > com.whatsapp/.HomeActivity"


def test_the_command_labels_each_row_and_keeps_overrides(tmp_path):
    patterns, overrides = tmp_path / "patterns.csv", tmp_path / "overrides.csv"
    patterns.write_text(f"My patterns\n\nPattern;Label\n{CHAT};ignored\nGmail>Chrome;\n{CHAT};\n")
    overrides.write_text("pattern,label\nGmail > Chrome,Work task\n")
    table = rows("label", patterns, "--overrides", overrides)
    assert table.select("pattern", "label", "source").rows() == [
        (CHAT, "Messenger chatting task", "rules"),
        ("Gmail>Chrome", "Work task", "override"),
        (CHAT, "Messenger chatting task", "rules"),
    ]


def test_a_broken_pattern_names_its_row(tmp_path):
    path = tmp_path / "patterns.csv"
    path.write_text(f"pattern\n{CHAT}\na > > b\n")
    assert "patterns.csv, row 3: the pattern lacks a screen" in run("label", path, status=2).stderr


def test_more_patterns_than_one_call_takes():
    table = Local().label([{"pattern": f"Gmail > app {n}"} for n in range(10_500)]).table
    assert table["label"].value_counts().rows() == [("Email reading task", 10_500)]


def test_the_demo_has_only_known_tasks(tmp_path):
    labels = Local().label(demo(tmp_path).data).table["label"]
    assert len(labels) and "Unknown task" not in labels


@pytest.mark.parametrize(
    ("routines", "error", "message"),
    [
        ([{"screens": []}], InputError, r"routines\[0\].screens"),
        ([{"screens": ["a"], "label": "x\ny"}], InputError, r"routines\[0\].label"),
        ([{"screens": ["a"], "label": each} for each in "xy"], InputError, "another override"),
        ([{"screens": ["a" * 3_000]}], LimitError, "2,001 characters"),
        ([{"screens": ["a"]}] * 10_001, LimitError, "10,000"),
    ],
)
def test_bad_requests(routines, error, message):
    with pytest.raises(error, match=message):
        Local().call(LabelRoutinesRequest(routines=routines), LabelRoutinesResponse)


def test_routines_have_labels_over_grpc_unless_the_key_lacks_the_scope(home):
    log, home_keys = simulate(days=5), home / "keys.json"
    both = create_key(home_keys, "both", ["routines", "labeler"], 100)
    narrow = create_key(home_keys, "narrow", ["routines"], 100)
    expected = Local().routines(log).table
    assert "Messenger chatting task" in expected["label"]
    with serving("--plugin", "routines", "--plugin", "labeler") as server:
        with Client(server.address, key=both) as client:
            assert client.routines(log).table.equals(expected)
        with Client(server.address, key=narrow) as client:
            answer = client.routines(log)
    assert answer.table.drop("label").equals(expected.drop("label"))
    assert answer.table["label"].is_null().all()
    assert "no scope for labeler" in answer.notes[-1]


def test_routines_come_out_where_the_server_has_no_labeler():
    with serving("--plugin", "routines") as server, Client(server.address) as client:
        answer = client.routines(simulate(days=5))
    assert answer.table.height and answer.table["label"].is_null().all()
    assert "no labels" in answer.notes[-1]


def test_a_catalogue_names_an_unknown_app():
    answer = Local().run("label", [{"pattern": "qzx > Gmail"}], catalogue={"QZX": "games"})
    assert answer.table["label"].item() == "Email reading & game playing task"
