import tomllib
from collections import Counter

import pytest

import dayloom
from dayloom.events.catalogue import category_of, describe
from dayloom.events.categories import CATEGORIES
from dayloom.events.store_apps import key_of
from dayloom.events.timeline import Timeline
from dayloom.monitoring.observation import SCREENS, UNKNOWN_APPS, describe_input
from support import ROOT


def test_every_name_stands_once_under_a_known_category():
    sections = tomllib.loads((ROOT / "services/dayloom/events/catalogue.toml").read_text())
    assert set(sections) == set(CATEGORIES) - {"other"}
    lines = [
        line for each in sections.values() for line in each.get("apps", "").strip().splitlines()
    ]
    names = Counter(key_of(name) for line in lines for name in line.strip(" |").split("|"))
    assert len(lines) > 400
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    ("name", "category", "listed"),
    [
        ("com.whatsapp", "messaging", True),
        ("WHATSAPP", "messaging", True),
        ("Quickstep", "launcher", True),
        ("com.example.fastmail", "email", False),
        ("Yet Another Weather", "weather", False),
        ("com.example.launcher", "launcher", False),
        ("com.example.game.launcher", "games", False),
        ("com.example.inputmethod.pinyin", "keyboard", False),
        ("com.example.zzz", "other", False),
    ],
)
def test_apps_are_listed_or_guessed(name, category, listed):
    assert describe(name)[1:3] == (category, listed)


def test_a_stores_category_is_understood_and_a_vague_one_is_not_needed():
    assert category_of("com.example.zzz", "Food & Drink") == "food"
    assert category_of("com.whatsapp", "Communication") == "messaging"


@pytest.mark.parametrize(
    ("name", "title", "category"),
    [
        ("Draziw.Button.Mines", "Minesweeper", "games"),
        ("MyING.be", "ING Smart Banking", "finance"),
        ("ing smart banking", "ing smart banking", "finance"),
        ("acr.browser.barebones", "Lightning Browser", "browser"),
        ("com.toyopagroup.picaboo", "Snapchat", "social"),
        ("Appareil photo", "Camera", "camera"),
        ("Services Google\u00a0Play", "Google Play services", "system"),
        ("\u200eWhatsApp", "WhatsApp", "messaging"),
        ("Écran d\u2019accueil One UI", "One UI Home", "launcher"),
        ("Teclado Samsung", "Samsung Keyboard", "keyboard"),
    ],
)
def test_store_apps_iphones_and_translations_are_known(name, title, category):
    app = describe(name)
    assert (app.title, app.category, app.guessed) == (title, category, False)


def test_a_title_tells_what_a_package_does_not():
    assert describe("ws.xsoh.etar")[:2] == ("Calendar", "calendar")


@pytest.mark.parametrize(
    "name",
    [
        "com.google.android.packageinstaller",
        "com.miui.packageinstaller",
        "Package installer",
        "Programme d'installation du kit",
        "Controlador de permisos",
        "com.android.intentresolver",
    ],
)
def test_prompts_and_share_sheets_are_system_ui(name):
    assert describe(name).category == "system_ui"


def test_drift_samples_hold_no_digest_of_a_store_app():
    rows = [
        {"time": "2025-03-03T09:00:00Z", "app": "com.whatsapp", "screen": "Chat"},
        {"time": "2025-03-03T09:01:00Z", "app": "MyING.be", "screen": "Loans"},
    ]
    sample = describe_input(Timeline(dayloom.read(rows).people["me"]))
    assert [screen.split(":")[0] for screen in sample[SCREENS]] == ["messaging"]
    assert sample[UNKNOWN_APPS] == 0
