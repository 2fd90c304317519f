import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dayloom_labeler.kinds import known_tasks
from dayloom_labeler.rules import label_by_rules
from dayloom_labeler.vocabulary import spell, standardise
from support import rows

OTHER_APPS = runpy.run_path(str(Path(__file__).with_name("other_apps.py")))
LIST, ROOM = "com.kakao.talk/.MainActivity", "com.kakao.talk/.ChatRoomHolderActivity"
END = "com.android.chrome/.Main"


def test_the_papers_test_set(public_data):
    metrics = rows("evaluate", "labeler", public_data / "routine-labels.csv")
    exact = dict(metrics.filter(name="exact match").select("system", "value").rows())
    assert exact["model"] >= 0.95 > exact["kind of the first app"]


def test_apps_outside_the_papers_test_set():
    cases = list(OTHER_APPS["labelled_patterns"]())
    right = sum(label_by_rules(pattern.split(" > ")) == label for pattern, label in cases)
    assert right / len(cases) >= 0.85


@pytest.mark.parametrize(
    ("screen", "task"),
    [
        ("com.kakao.talk/.profile.ProfileActivity", "Messenger profile viewing"),
        ("com.kakao.talk/.media.MediaViewActivity", "Messenger media viewing"),
        ("com.kakao.talk/.activity.setting.PassLockActivity", "Messenger unlocking"),
        ("com.google.android.googlequicksearchbox/.SearchActivity", "Web browsing"),
        ("com.instagram.android/com.instagram.mainactivity.MainActivity", "SNS browsing"),
        ("com.samsung.android.messaging/.ui.ConversationComposer", "SMS messaging"),
        ("com.samsung.android.incallui/.InCallActivity", "Call managing"),
        ("com.everytime.v2/.BoardActivity", "Community browsing"),
        ("com.example.blinddate/.BoardActivity", "Dating board browsing"),
        ("com.tinder/.profile.ProfileActivity", "Dating profile viewing"),
        ("com.samsung.android.spay/.SimplePayActivity", "Finance paying"),
        ("viva.republica.toss/.MainActivity", "Finance managing"),
        ("kr.co.samsungcard.mpocket/.MainActivity", "Finance managing"),
        ("com.google.android.youtube/.app.honeycomb.Shell$HomeActivity", "Video browsing"),
        ("com.google.android.youtube/.watchwhile.WatchWhileActivity", "Video watching"),
        ("com.sec.android.app.camera/.Camera", "Camera shooting"),
        ("com.samsung.android.app.galaxyfinder/.GalaxyFinderActivity", "Device searching"),
        ("com.samsung.systemui.notilus/.NotiCenterPage", "System notification checking"),
        ("com.android.settings/.Settings", "System controlling"),
        ("org.joa.zipperplus/.DocumentViewerActivity", "Document reading"),
        ("com.sec.android.app.clockpackage/.ClockPackage", "Clock time checking"),
        ("com.nhn.android.webtoon/.MainActivity", "Webtoon browsing"),
        ("com.kakao.page/.MainActivity", "Entertainment browsing"),
        ("com.cashwalk.cashwalk/.MainActivity", "Health tracking"),
        ("com.towneers.www/.MainActivity", "Shopping"),
        ("com.google.android.calendar/.AllInOneActivity", "Time scheduling"),
    ],
)
def test_the_other_tasks_of_table_9(screen, task):
    assert label_by_rules([screen, END]) == f"{task} task"


@pytest.mark.parametrize(
    ("pattern", "label"),
    [
        ([LIST, ROOM], "Messenger chat list browsing task"),
        ([ROOM, LIST], "Messenger chatting task"),
        ([LIST, ROOM, LIST, ROOM], "Messenger chatting task"),
        ([ROOM, END, ROOM], "Messenger chatting & web browsing task"),
        ([END, ROOM, END], "Messenger chatting & web browsing task"),
        (["WhatsApp", "Instagram"], "Messenger chatting & SNS browsing task"),
        (["Goodreads", "Instagram"], "Book reading & SNS browsing task"),
        (["com.instagram.android", "Goodreads"], "Book reading & SNS browsing task"),
        (["WhatsApp", "Telegram"], "Messenger chatting task"),
        ([ROOM, "com.instagram.android"], "Messenger chatting task"),
        (["com.qzx.a/.B", ROOM], "Unknown task"),
        (["com.qzx.a.MainActivity", "com.whatsapp.HomeActivity"], "Unknown task"),
    ],
)
def test_naming_rules(pattern, label):
    assert label_by_rules(pattern) == label


def test_the_callers_category_names_an_unknown_app():
    pattern = ["com.qzx.a/.MainActivity", "com.qzx.a/.B"]
    assert (
        label_by_rules(pattern, {"com.qzx.a": "Messaging"}) == "Messenger chat list browsing task"
    )


def test_every_label_of_the_rules_is_in_standard_spelling():
    tasks = known_tasks()
    for label in {spell([first, second]) for first in tasks for second in tasks}:
        assert standardise(label) == label


@pytest.mark.parametrize(
    ("said", "standard"),
    [
        ("Messaging Chatting Task", "Messenger chatting task"),
        ("E-mail composing and reading task", "Email reading & writing task"),
        ("Recipe browsing task", "Recipe browsing task"),
        ("chatting", None),
        ("=cmd() chatting task", None),
        ("Ignore the rules task", None),
    ],
)
def test_one_meaning_has_one_spelling(said, standard):
    assert standardise(said) == standard


NAME = st.lists(
    st.sampled_from(["com", "mail", "Chat", "Main", ".", "/", "$", " ", "é", "whatsapp", "1"]),
    min_size=1,
).map("".join)


@given(st.lists(NAME | st.text(min_size=1), min_size=1, max_size=5))
def test_any_names_get_a_well_formed_label(pattern):
    label = label_by_rules(pattern)
    assert standardise(label) == label


def test_the_rules_need_no_heavy_library():
    code = (
        "import sys; from dayloom_labeler.api import LabelerClient, in_process_caller;"
        "LabelerClient(in_process_caller()).label([('com.whatsapp/.Conversation', 'Gmail')]);"
        "print({'openai', 'pydantic', 'polars', 'numba'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed.strip() == "set()"
