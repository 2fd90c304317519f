"""App Usage's exports, in languages that Dayloom has words for and in ones that it has not."""

import gzip
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dayloom
from dayloom.errors import InputError
from dayloom.events.frames import own_table
from support import rows

ENGLISH = {
    "on": "Screen on (locked)",
    "unlock": "Screen on (unlocked)",
    "off": "Screen off (locked)",
    "dim": "Screen off",
    "shutdown": "Device shutdown",
    "boot": "Device boot",
    "notification": "Notification posted (Mail (Work))",
}
LANGUAGES = {
    "french": (
        "Écran allumé (verrouillé)|Écran allumé (déverrouillé)|Écran éteint (verrouillé)|"
        "Écran éteint|Appareil éteint|Appareil allumé|Notifications envoyées (Mail (Work))"
    ),
    "finnish": (
        "Näyttö päällä (lukittu)|Näyttö päällä (avattu)|Näyttö pois (lukittu)|"
        "Näyttö pois|Laite sammutettu|Laite käynnistetty|Ilmoitus (Mail (Work))"
    ),
    "half known": (
        "Schermo attivo (protetto)|Schermo attivo (libero)|Schermo spento (protetto)|"
        "Schermo spento|Telefono spento|Telefono avviato|Avviso (Mail (Work))"
    ),
    "no spaces": (
        "亮屏\uff08锁\uff09|亮屏\uff08开\uff09|灭屏\uff08锁\uff09|"
        "灭屏|设备关机|设备启动|通知\uff08Mail (Work)\uff09"
    ),
}
# Each row's name and seconds.
MORNING = [
    *(("on", 2), ("unlock", 1), ("Mail (Work)", 60), ("notification", 0), ("off", 900)),
    *(("on", 5), ("dim", 3), ("on", 1), ("unlock", 0), ("Appareil photo", 30), ("off", 4000)),
    *(("unlock", 1), ("Maps", 20), ("shutdown", 700), ("on", 4), ("boot", 0), ("off", 800)),
]


def export(path, names, lines=MORNING, *, newest_first=True, spell="{:%d/%m/%Y,%H:%M:%S}"):
    time = datetime(2024, 3, 14, 11)
    written = []
    for name, seconds in lines:
        spelled = spell(time) if callable(spell) else spell.format(time)
        written.append(f"{names.get(name, name)},{spelled},{timedelta(seconds=seconds)}")
        time += timedelta(seconds=seconds)
    if newest_first:
        written.reverse()
    path.write_text("\n".join(["App name,Date,Time,Duration", *written]))
    return path


def read(path, **options):
    log = dayloom.read(path, **options)
    return own_table(log.people["me"])["time", "event", "app"].rows(), " ".join(log.notes)


@pytest.fixture
def clean(tmp_path):
    return read(export(tmp_path / "clean.csv", ENGLISH, newest_first=False))[0]


def test_device_rows_and_notifications_are_no_app_uses(clean):
    opened = [app for _, event, app in clean if event == "app_open"]
    assert opened == ["Mail (Work)", "Appareil photo", "Maps"]
    assert [app for _, event, app in clean if event == "notification"] == ["Mail (Work)"]
    assert [event for _, event, _ in clean].count("unlock") == 3


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_language_reads_like_english_and_a_guess_is_told(language, clean, tmp_path):
    names = dict(zip(ENGLISH, LANGUAGES[language].split("|"), strict=True))
    events, notes = read(export(tmp_path / "log.csv", names))
    assert events == clean
    assert ("--device-row" in notes) == (language != "french")


SESSIONS = st.tuples(
    st.lists(st.tuples(st.sampled_from(["Maps", "Mail (Work)"]), st.integers(2, 300)), max_size=3),
    st.integers(1_000, 9_000),
)


@settings(max_examples=15)
@given(sessions=st.lists(SESSIONS, min_size=2, max_size=6), newest_first=st.booleans())
def test_neither_language_nor_order_changes_a_log(tmp_path_factory, sessions, newest_first):
    lines = []
    for uses, dark in sessions:
        lines += [("on", 2), ("unlock", 1), *uses, ("off", dark)]
    path = tmp_path_factory.getbasetemp() / "app-usage.csv"
    english = read(export(path, ENGLISH, lines, newest_first=False))[0]
    names = dict(zip(ENGLISH, LANGUAGES["finnish"].split("|"), strict=True))
    assert read(export(path, names, lines, newest_first=newest_first))[0] == english


def arabic(time):
    text = f"{time:%d\u200f/%m\u200f/%Y,%I:%M:%S} " + ("ص" if time.hour < 12 else "م")
    return text.translate({ord("0") + digit: 0x660 + digit for digit in range(10)})


@pytest.mark.parametrize(
    "spell",
    [
        "{:%m/%d/%y,%I:%M:%S\u202f%p}",
        "{:%d.%m.%Y \u0433.,%H.%M.%S}",
        "{:%Y-%m-%d,%H h %M min %S s}",
        lambda time: f"24. 3. 14.,{'오전' if time.hour < 12 else '오후'} {time:%I:%M:%S}",
        lambda time: f"2024/3/14,{'上午' if time.hour < 12 else '下午'}{time:%I:%M:%S}",
        lambda time: f"14/03/2024,{time:%I:%M:%S} {'a' if time.hour < 12 else 'p'}.\xa0m.",
        arabic,
    ],
)
def test_times_are_read_in_the_phones_locale(spell, clean, tmp_path):
    assert read(export(tmp_path / "log.csv", ENGLISH, spell=spell))[0] == clean


def test_apps_with_brackets_in_a_file_without_device_rows_stay_apps(tmp_path):
    lines = [("Films", 4000), ("Mail (Work)", 9), ("Maps (Work)", 5), ("Mail (Work)", 7)] * 2
    events, notes = read(export(tmp_path / "log.csv", {}, lines))
    assert [app for _, _, app in events] == [name for name, _ in lines]
    assert not notes


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        ([("Maps", 60), ("Dark", 20_000)], "Dark"),
        ([("Screen off", 500), ("Wake", 1), ("Maps", 60)] * 5, "Wake"),
    ],
)
def test_a_name_that_may_be_a_screen_state_is_not_counted_in_silence(tmp_path, lines, name):
    _, notes = read(export(tmp_path / "log.csv", {}, lines))
    assert f"'{name}' counted as app use" in notes


def test_users_can_name_device_rows(tmp_path):
    lines = [("Wake", 1), ("Maps", 60), ("Ping (Maps)", 0), ("Memo", 0), ("Dark", 500)]
    path = export(tmp_path / "log.csv", {}, lines)
    named = {"wake": "unlock", "Dark": "screen_off", "Ping": "notification", "Memo": "ignore"}
    events, notes = read(path, device_rows=named)
    assert [event for _, event, _ in events] == ["unlock", "app_open", "notification", "screen_off"]
    assert not notes
    options = [f"--device-row={name}={event}" for name, event in named.items()]
    assert rows("usage", path, *options)["app", "seconds"].rows() == [("Maps", 60)]
    with pytest.raises(InputError, match="'Dark' must be one of app_open"):
        dayloom.read(path, device_rows={"Dark": "off"})


def test_named_device_rows_apply_to_any_table():
    records = [{"time": f"2024-03-14 09:0{n}", "app": app} for n, app in enumerate(["a", "Dark"])]
    events, _ = read(records, device_rows={"dark": "screen_off"})
    assert [event for _, event, _ in events] == ["app_open", "screen_off"]


def test_the_early_layout_has_minutes_and_no_screen_on_rows(tmp_path):
    (tmp_path / "log.csv").write_text(
        "App name,Date,Time,Duration\n"
        "Mail,3/14/17,10:04:30 AM,02:00\n"
        "Screen locked,3/14/17,9:04:30 AM,1:00:00\n"
        "Maps,3/14/17,9:00:00 AM,04:30\n"
    )
    table = dayloom.Local().usage(tmp_path / "log.csv").table
    assert dict(table["app", "seconds"].rows()) == {"Maps": 270, "Mail": 120}


def test_joined_exports_keep_their_people_apart(tmp_path):
    (tmp_path / "log.csv").write_text(
        "User_ID,App,Date,Time,Duration\n"
        "1,Screen off,3/14/24,9:01:00,0:10:00\n1,Maps,3/14/24,9:00:00,0:01:00\n"
        "2,Mail,3/14/24,9:00:30,0:02:00\n"
    )
    table = dayloom.Local().usage(tmp_path / "log.csv").table
    assert table["user", "app", "seconds"].rows() == [("1", "Maps", 60), ("2", "Mail", 120)]


@pytest.mark.parametrize("phone", ["newest-first", "with-notifications"])
def test_a_real_phone_reads_the_same_in_an_unknown_language(public_data, phone, tmp_path):
    real = public_data / f"phones/{phone}.csv.gz"
    text = gzip.decompress(real.read_bytes()).decode()
    words = ["Screen on", "Screen off", "(locked)", "(unlocked)", "Notification posted"]
    for word in [*words, "Device shutdown", "Device boot"]:
        text = text.replace(word, word.replace("e", "ø").replace("o", "å"))
    (tmp_path / "log.csv").write_text(text)
    assert read(tmp_path / "log.csv")[0] == read(real)[0]
