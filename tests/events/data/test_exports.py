"""The exports of study apps and tools, in each of their layouts."""

import io
import json
import tarfile

import pytest

import dayloom
from dayloom.errors import InputError
from dayloom.events.frames import own_table

NINE = 1_710_406_800  # 2024-03-14 09:00 UTC
MS = NINE * 1000


@pytest.fixture
def save(tmp_path):
    def save(text, name="log.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if isinstance(text, str) else json.dumps(text))
        return path

    return save


def events(path, user="me", **options):
    """Each event as "local time of day, event, app"."""
    table = own_table(dayloom.read(path, **options).people[user])
    rows = table["time", "event", "app"].rows()
    return [f"{time[11:19]} {event} {app or ''}".strip() for time, event, app in rows]


def seconds(path, **options):
    return dayloom.Local().usage(path, **options).table["user", "app", "seconds"].rows()


def test_usage_loggers_continuous_log(save):
    phrases = [
        *("Mail\xa0posted note", "screen on", "user present", "App: Maps", "Mail note removed"),
        *("uninstalled: Game", "screen off"),
    ]
    path = save("".join(f"{MS + 1000 * n},{phrase},\n" for n, phrase in enumerate(phrases)))
    assert events(path) == [
        "09:00:00 notification Mail",
        "09:00:01 screen_on",
        "09:00:02 unlock",
        "09:00:03 app_open Maps",
        "09:00:06 screen_off",
    ]


def test_usage_loggers_lost_close_does_not_run_an_app_through_the_night(save):
    rows = [(0, 15), (10, 1), (60_010, 16), (9_000_000, 15), (9_000_400, 2), (9_000_410, 1)]
    rows += [(9_010_410, 2), (9_011_000, 16)]
    path = save("".join(f"{MS + time},Maps,{number},\n" for time, number in rows))
    table = dayloom.Local().usage(path).table
    assert table["seconds", "screen_off_seconds"].rows() == [(70, 0)]


CHRONICLE = "participant_id,app_package_name,interaction_type,event_timestamp,timezone,username\n"


@pytest.mark.parametrize(("zone", "hour"), [("GMT+08:00", "17:00"), ("GMT-03:30", "05:30")])
def test_chronicle_in_a_zone_without_a_name(save, zone, hour):
    path = save(CHRONICLE + f"p1,com.a,Move to Foreground,2024-03-14T09:00:00+00:00,{zone},\n")
    assert events(path, "p1") == [f"{hour}:00 app_open com.a"]


def test_chronicle_keeps_others_on_a_shared_tablet_apart(save):
    lines = [
        ("android", "Screen Interactive", "09:00", "Target Child"),
        ("com.a", "Move to Foreground", "09:01", "Target Child"),
        ("com.a", "Move to Background", "09:11", "Other"),
        ("com.a", "Move to Foreground", "09:12", "Other"),
        ("com.a", "Move to Background", "10:12", "Other"),
        ("android", "Screen Non-interactive", "10:13", "Other"),
    ]
    text = "".join(f"p1,{a},{kind},2024-03-14T{t}-05:00,,{who}\n" for a, kind, t, who in lines)
    days = dayloom.Local().usage(save(CHRONICLE + text), by="day").table
    assert days["user", "app_seconds", "screen_seconds"].rows() == [
        ("p1", 600, 720),
        ("p1 (Other)", 3600, 3660),
    ]


def test_chronicles_older_layout_is_unsorted_and_named_by_its_file(save):
    path = save(
        "general.fullname,ol.recordtype,ol.datelogged,general.Duration,ol.timezone\n"
        "com.b,Move to Foreground,2024-03-15T01:20:00Z,,America/Chicago\n"
        "com.a,Move to Foreground,2024-03-15T01:00:00Z,,America/Chicago\n"
        "com.a,Usage Stat,2024-03-15T02:00:00Z,600000,America/Chicago\n"
        "com.a,Move to Background,2024-03-15T01:10:00Z,,America/Chicago\n",
        "ChronicleData-p7.csv",
    )
    assert events(path, "p7") == [
        "20:00:00 app_open com.a",
        "20:10:00 app_close com.a",
        "20:20:00 app_open com.b",
    ]


def test_chronicles_preprocessed_pieces_are_one_use(save):
    path = save(
        "participant_id,app_record_type,app_full_name,app_datetime_start,app_datetime_end\n"
        "p1,App Usage,com.a,2024-03-14T09:58:00-05:00,2024-03-14T10:00:00-05:00\n"
        "p1,App Usage,com.a,2024-03-14T10:00:00-05:00,2024-03-14T10:03:00-05:00\n"
        "p1,Notification Seen,com.b,2024-03-14T10:01:00-05:00,\n"
    )
    table = dayloom.Local().usage(path).table
    assert table["app", "opens", "seconds"].rows() == [("com.a", 1, 300)]


@pytest.mark.parametrize(
    "columns",
    ["application_name,installation_status", "is_system_app,text", "class_name,event_type"],
)
def test_awares_other_tables_are_not_opens(save, columns):
    path = save(f"_id,timestamp,device_id,package_name,{columns}\n1,{MS},d,com.a,1,2\n")
    with pytest.raises(InputError, match="not one of the AWARE tables"):
        dayloom.read(path)


def test_aware_micro(save):
    def table(**fields):
        cell = json.dumps({"timestamp": MS, **fields}).replace('"', '""')
        return f'_id,timestamp,device_id,data\n1,{MS},d,"{cell}"\n'

    save(table(screen_status=3), "a.csv")
    save(table(package_name="com.a", is_system_app=False), "b.csv")
    save(table(package_name="com.b", installation_status=2), "c.csv")
    folder = save(table(package_name="com.a", before_text="SECRET", current_text="[S]")).parent
    expected = ["09:00:00 unlock", "09:00:00 app_open com.a", "09:00:00 backspace com.a"]
    assert sorted(events(folder, "d")) == sorted(expected)


def test_awares_device_ids_give_way_to_the_folder_and_a_zone_column_counts(save):
    path = save(
        "timestamp,device_id,screen_status,time_zone\n"
        f"{MS},old,3,Asia/Tokyo\n{MS + 60_000},new,3,Asia/Tokyo\n",
        "p1/screen.csv",
    )
    assert list(dayloom.read(path).people) == ["new", "old"]
    assert events(path, "p1", user_from="folder") == ["18:00:00 unlock", "18:01:00 unlock"]


@pytest.mark.parametrize(
    ("unlock", "other_app", "expected"),
    [(200, None, 97 + 50), (200, 201, 97), (200, 220, 97 + 20), (90_000, None, 97)],
)
def test_aware_writes_no_row_when_the_same_app_returns(save, unlock, other_app, expected):
    screen = [(0, 3), (100, 0), (unlock, 3), (unlock + 50, 0)]
    opens = [(3, "com.a"), (other_app, "com.b")] if other_app else [(3, "com.a")]
    for column, rows in (("screen_status", screen), ("package_name", opens)):
        lines = "".join(f"{MS + second * 1000},d,{value}\n" for second, value in rows)
        path = save(f"timestamp,device_id,{column}\n{lines}", f"{column}.csv")
    assert sum(spent for _, app, spent in seconds(path.parent) if app == "com.a") == expected


def test_niimpys_screen_table(save):
    path = save(f"user,device,time,screen_status\np,d,{NINE}.25,1\np,d,{NINE + 5}.5,0\n")
    assert events(path, "p") == ["09:00:00 screen_on", "09:00:05 screen_off"]
    path = save(f"time,screen_status,datetime\n{NINE},3.0,2024-03-14 11:00:00+02:00\n")
    assert events(path) == ["11:00:00 unlock"]


def window(minute, duration, app):
    time = f"2024-03-14T09:{minute:02}:00+00:00"
    return {"timestamp": time, "duration": duration, "data": {"app": app, "title": "SECRET"}}


def test_activitywatch_keeps_devices_apart_and_drops_bad_events(save):
    phone = [window(9, 60, "b"), window(8, -1, "c"), {"data": None}, window(5, 60, "a")]
    unlocks = [{"timestamp": "2024-03-14T09:05:00Z", "duration": 0, "data": {}}]
    buckets = {
        "1": {"type": "currentwindow", "hostname": "laptop", "events": [window(0, 3600, "w")]},
        "2": {"type": "currentwindow", "hostname": "phone", "events": phone},
        "3": {"type": "os.lockscreen.unlocks", "hostname": "phone", "events": unlocks},
    }
    path = save({"buckets": buckets}, "export.json")
    log = dayloom.read(path)
    assert any("dropped 2 bad events" in note for note in log.notes)
    assert log.people["me"].devices == ("", "laptop", "phone")
    assert "09:05:00 unlock" in events(path)


def test_one_activitywatch_bucket_as_json_or_csv(save):
    as_json = save([window(1, 120, "b"), window(0, 60, "a")], "bucket.json")
    as_csv = save(
        "id,timestamp,duration,data.app,data.package\n"
        "2,2024-03-14T09:01:00Z,120,B,b\n1,2024-03-14T09:00:00Z,60,a,\n"
    )
    assert seconds(as_json) == seconds(as_csv) == [("me", "b", 120), ("me", "a", 60)]


def test_lsapp_in_a_tar(tmp_path):
    text = b"user_id\ttimestamp\tapp_name\tevent_type\n7\t2024-03-14 09:00:00\tMaps\tOpened\n"

    def packed(*names):
        with tarfile.open(tmp_path / "lsapp.tsv.gz", "w:gz") as tar:
            for name in names:
                member = tarfile.TarInfo(name)
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text))
        return tmp_path / "lsapp.tsv.gz"

    assert events(packed("._lsapp.tsv", "lsapp.tsv"), "7") == ["09:00:00 app_open Maps"]
    with pytest.raises(InputError, match="unpack it first"):
        dayloom.read(packed("one.tsv", "two.tsv"))


def dumped(time, kind="ACTIVITY_RESUMED", app="com.a"):
    return f'    time="{time}" type={kind} package={app}\n'


@pytest.mark.parametrize(
    "time",
    [
        "٢٠٢٤-٠٣-١٤ ١٣:٠٥:٠٠",  # noqa: RUF001
        "२०२४-०३-१४ १३:०५:००",  # noqa: RUF001
        "3/14/2024, 1:05\u202fPM",
        "14/03/2024 à 13:05",
        "14.3.2024 klo 13.05",
        "2024/3/14 下午1:05",
        "2024. 3. 14. 오후 1:05",
        "13:05, 14/03/2024",
        "14/3/2567 13:05",
    ],
)
def test_dumpsys_in_any_locale(save, time):
    table = own_table(dayloom.read(save(dumped(time), "dump.txt")).people["me"])
    assert table["time"].to_list() == ["2024-03-14T13:05:00+00:00"]


def test_dumpsys_profiles_interleave_and_repeated_sections_count_once(save):
    first = dumped("2024-03-14 09:00:00") + dumped("2024-03-14 09:20:00")
    work = dumped("2024-03-14 09:10:00", app="com.work")
    path = save(f"user=0\n{first}  In-memory daily stats\n{first}user=10\n{work}", "dump.txt")
    assert [line.split()[-1] for line in events(path)] == ["com.a", "com.work", "com.a"]


def activity(header, minute, product="Android", **more):
    time = f"2024-03-14T09:0{minute}:00.120Z"
    return {"header": header, "title": "SECRET", "time": time, "products": [product], **more}


def test_takeout_gives_androids_opens_alone(save):
    link = "https://play.google.com/store/apps/details?id=com.a&hl=fr"
    search = activity("Search", 2, product="Search")
    path = save([search, activity("A", 1, titleUrl=link), activity("Clock", 0)], "My.json")
    assert sorted(events(path)) == ["09:00:00 app_open Clock", "09:01:00 app_open com.a"]
    with pytest.raises(InputError, match="another product"):
        dayloom.read(save([search], "Search.json"))


@pytest.mark.parametrize("offset", ["", "+00:00"])
def test_aleapp_is_utc_and_has_names_of_its_own(save, offset):
    kinds = ["KEYGUARD_HIDDEN & || Device Unlock", "ACTIVITY_RESUMED", "NOTIFICATION", "19", "2"]
    lines = [f"2024-03-14 09:00:0{n}{offset}\tcom.a\t{kind}\tx\n" for n, kind in enumerate(kinds)]
    path = save("Timestamp\tPackage ID\tEvent Type\tSource File\n" + "".join(lines), "events.tsv")
    assert events(path, time_zone="Asia/Tokyo") == [
        "18:00:00 unlock",
        "18:00:01 app_open com.a",
        "18:00:02 notification com.a",
        "18:00:04 app_close com.a",
    ]


def test_a_beiwe_download(save, tmp_path):
    header = "timestamp,UTC time,event\n"
    save(f"{header}{MS},,Screen turned on\n{MS},,Power connected\n", "p1/power_state/9.csv")
    save(f"{header}{MS},,Unlocked\n{MS + 9000},,Locked\n", "p2/power_state/9.csv")
    save(f"{header}{MS},,wifi\n", "p2/reachability/9.csv")
    assert events(tmp_path, "p1") == ["09:00:00 screen_on"]
    assert events(tmp_path, "p2") == ["09:00:00 unlock", "09:00:09 lock"]
    assert len(dayloom.read(tmp_path)) == 2


def test_radar_base_as_csv_and_as_json(save, tmp_path):
    kinds = ["FOREGROUND", "CONFIG", "BACKGROUND"]
    lines = [f"study,p1,{NINE + 30 * n}.5,com.a,{kind}\n" for n, kind in enumerate(kinds)]
    save("key.projectId,key.userId,value.time,value.packageName,value.eventType\n" + "".join(lines))
    unlock = {"key": {"userId": "p1"}, "value": {"time": NINE, "interactionState": "UNLOCKED"}}
    save(unlock, "interaction.json")
    assert seconds(tmp_path) == [("p1", "com.a", 60)]
    assert "09:00:00 unlock" in events(tmp_path, "p1")


def test_mobiledna_and_a_table_whose_id_counts_rows(save):
    def table(*ids):
        lines = [
            f"{id};com.a;2024-03-14T09:{n}0:00.5;2024-03-14T09:{n}1:00.5\n"
            for n, id in enumerate(ids)
        ]
        return save("id;application;startTime;endTime\n" + "".join(lines))

    assert seconds(table("ab", "cd", "ab")) == [("ab", "com.a", 120), ("cd", "com.a", 60)]
    with pytest.raises(InputError, match="not a log in a known format"):
        dayloom.read(table(1, 2, 3))


def test_every_public_file_reads(public_data):
    for folder in ("cases", "exports", "phones"):
        for path in (public_data / folder).iterdir():
            if path.suffix not in (".md", ".LICENSE"):
                log = dayloom.read(path)
                assert not log.failures, path
                assert all(len(person) for person in log), path


def test_activitywatch_leaves_out_the_time_that_its_own_host_was_idle(save):
    def status(minute, seconds, status):
        return window(minute, seconds, "") | {"data": {"status": status}}

    windows = [window(0, 1200, "a"), window(20, 60, "b"), window(21, 540, "c"), {"data": None}]
    statuses = [status(0, 300, "not-afk"), status(5, 60, "afk"), status(5, 120, "afk")]
    statuses.append(status(19, 300, "afk"))
    buckets = {
        "1": {"type": "currentwindow", "hostname": "laptop", "events": windows},
        "2": {"type": "afkstatus", "hostname": "laptop", "events": statuses[::-1]},
        "3": {"type": "currentwindow", "hostname": "phone", "events": [window(5, 90, "d")]},
    }
    answer = dayloom.Local().usage(save({"buckets": buckets}, "export.json"), by="app")
    assert dict(answer.table["app", "seconds"].rows()) == {"a": 1020, "c": 360, "d": 90}
    assert any("left out 420 seconds" in note for note in answer.notes)
    assert any("dropped 1 bad event" in note for note in answer.notes)
