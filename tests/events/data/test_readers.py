import json
import os

import polars as pl
import pytest

import dayloom
from dayloom.events.frames import own_table
from support import rows, run

DUMPSYS = """user=0
  Last 24 hour events (timeRange="2024/5/5 12:10 - 2024/5/6 12:10" )
    time="2024-05-06 12:00:00" type=SCREEN_INTERACTIVE package=android flags=0x0
    time="2024-05-06 12:00:00" type=ACTIVITY_RESUMED package=com.a class=com.a.Main instanceId=1
    time="2024-05-06 12:00:05" type=ACTIVITY_PAUSED package=com.a class=com.a.Main instanceId=1
    time="2024-05-06 12:00:05" type=ACTIVITY_RESUMED package=com.a class=com.a.Main instanceId=2
    time="2024-05-06 12:00:06" type=ACTIVITY_STOPPED package=com.a class=com.a.Main instanceId=1
    time="2024-05-06 12:00:07" type=NOTIFICATION_INTERRUPTION package=com.b channelId=SECRET
    time="2024-05-06 12:00:08" type=SHORTCUT_INVOCATION package=com.b shortcutId=SECRET
    time="2024-05-06 12:00:30" type=SCREEN_NON_INTERACTIVE package=android flags=0x0
  In-memory daily stats
      package=com.a totalTimeUsed="00:30"
user=10
    time="2024-05-06 12:00:09" type=STANDBY_BUCKET_CHANGED package=com.c standbyBucket=10
"""
APP_USAGE = """App name,Date,Time,Duration
com.a,5/6/2024,12:00:00,0:00:30
Screen on (unlocked),5/6/2024,12:00:00,0:00:01
Screen off (locked),05-06-2024,12:00:30,1:00:00
Device boot,5/13/2024,1:00:00 pm,0:00:00
,,,
"Activity history, May 6 - May 13",,,
Created by App Usage on Monday, 13 May 2024, 13:05
"""
USAGE_LOGGER = """1714996800000,Android system,15,
1714996800000,com.a,1,
1714996805000,com.a,2,
1714996805000,com.a,1,
1714996806000,com.a,23,
1714996807000,Android system,28,
1714996830000,Android system,16,
"""
CHRONICLE = """\
participant_id,application_label,interaction_type,app_package_name,event_timestamp,timezone
p1,A,Move to Foreground,com.a,2024-05-06T07:00:00.000-05:00,America/Chicago
p1,A,Unknown importance: 10,com.a,2024-05-06T07:00:10.000-05:00,America/Chicago
p1,,Unknown importance: 16,android,2024-05-06T07:00:30.000-05:00,America/Chicago
p1,A,Activity Paused,com.a,2024-05-06T07:00:40.000-05:00,America/Chicago
"""
LSAPP = """user_id\tsession_id\ttimestamp\tapp_name\tevent_type
0\t1\t2024-05-06 12:00:00\tcom.a\tOpened
0\t1\t2024-05-06 12:00:10\tcom.a\tUser Interaction
0\t1\t2024-05-06 12:00:20\tcom.b\tBroken
0\t1\t2024-05-06 12:00:30\tcom.a\tClosed
"""
WINDOWS = [
    {"timestamp": f"2024-05-06T12:00:{second}+00:00", "duration": 15, "data": data}
    for second, data in [
        ("15", {"app": "A", "package": "com.a", "classname": "Two"}),
        ("00", {"app": "com.a"}),
    ]
]
ACTIVITYWATCH = json.dumps(
    {
        "buckets": {
            "android": {"type": "currentwindow", "events": WINDOWS},
            "other": {"type": "web.tab.current", "events": [{"data": {"url": "SECRET"}}]},
        }
    }
)
FORMATS = {
    "dumpsys": DUMPSYS,
    "app-usage": APP_USAGE,
    "usage-logger": USAGE_LOGGER,
    "chronicle": CHRONICLE,
    "lsapp": LSAPP,
    "activitywatch": ACTIVITYWATCH,
}


def usage(path, **options):
    table = dayloom.Local().usage(path, **options).table
    return [(str(day), *rest) for day, *rest in table["date", "app", "opens", "seconds"].rows()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_recognised_and_gives_the_same_half_minute(name, encoding, tmp_path):
    path = tmp_path / "export"
    path.write_text(FORMATS[name], encoding, newline="\r\n")
    assert usage(path) == usage(path, reader=name) == [("2024-05-06", "com.a", 1, 30)]
    assert "SECRET" not in repr(dayloom.read(path))


@pytest.fixture
def aware(tmp_path):
    files = {
        "screen.csv": "timestamp,device_id,screen_status\n1714996800000,d,3\n1714996830000,d,0\n",
        "apps.csv": "timestamp,device_id,package_name,is_system_app\n1714996800000,d,com.a,0\n",
        "keyboard.csv": "timestamp,device_id,package_name,before_text,current_text\n"
        '1714996801000,d,com.a,"SECRET\n","[SECRET\n!]"\n1714996802000,d,com.a,SECRET,[SECRE]\n',
        "README.md": "Not a log.",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_awares_files_read_together_and_typed_text_does_not_survive(aware):
    assert usage(aware) == [("2024-05-06", "com.a", 1, 30)]
    converted = run("convert", aware)
    assert pl.read_csv(converted.stdout.encode())["event"][2:4].to_list() == ["key", "backspace"]
    assert "SECRE" not in converted.stdout + converted.stderr
    assert "README.md" in converted.stderr


def test_studentlife_polls_show_an_open_only_where_the_top_changes(tmp_path):
    top = "RUNNING_TASKS_topActivity"
    header = f"\ufeffid,device,timestamp,{top}_mClass,{top}_mPackage"
    polls = ["1714999200,B,com.b", "1714999200,A,com.a", "1714996800,A,com.a", "1714998000,A,com.a"]
    path = tmp_path / "running_app_u07.csv"
    path.write_text("\n".join([header, *(f"x,d,{poll}" for poll in polls)]))
    assert own_table(dayloom.read(path).people["u07"])["app"].to_list() == ["com.a", "com.b"]


def test_a_damaged_first_row_of_a_headerless_file_is_not_taken_for_a_title(tmp_path):
    (tmp_path / "log.csv").write_text(USAGE_LOGGER.replace("1714996800000", "n/a", 1))
    assert "row 1: 'n/a' is not a time" in " ".join(dayloom.read(tmp_path / "log.csv").notes)


def test_overlapping_exports_read_as_one_log(tmp_path):
    lines = USAGE_LOGGER.splitlines()
    (tmp_path / "a.csv").write_text("\n".join(lines[2:]))
    (tmp_path / "b.csv").write_text("\n".join(lines[:5]))
    assert usage(tmp_path) == [("2024-05-06", "com.a", 1, 30)]
    assert list(dayloom.read(tmp_path, user_from="file").people) == ["a", "b"]


def test_a_package_can_add_a_reader(tmp_path):
    (tmp_path / "diary_reader.py").write_text(
        "def recognises(table): return table.has('when', 'what')\n"
        "def read(table):\n"
        "    yield table.read(['when', 'what']).rename({'when': 'time', 'what': 'app'})\n"
    )
    metadata = tmp_path / "diary-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: diary\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[dayloom.readers]\ndiary = diary_reader\n")
    (tmp_path / "log.csv").write_text("When;What\n2024-05-06 12:00;Maps\n")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    assert rows("usage", tmp_path / "log.csv", env={"PYTHONPATH": path})["app"].to_list() == [
        "Maps"
    ]


@pytest.mark.parametrize("command", ["usage", "tasks", "routines"])
def test_every_public_log_runs(public_data, command):
    exports = ["app-usage-120-days.csv.gz", "dumpsys-usagestats.txt.gz", "usage-logger.csv"]
    folders = ["rapids", "studentlife", "annotated-tasks"]
    for log in [*(f"exports/{name}" for name in exports), *folders]:
        answer = dayloom.Local().run(command, public_data / log)
        assert not answer.failures
        assert answer.table.height or ("routines" in command and answer.notes)
