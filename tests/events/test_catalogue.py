import tomllib
from collections import Counter

import pytest

from dayloom.events.catalogue import category_of, describe
from dayloom.events.categories import CATEGORIES
from support import ROOT


def test_every_name_stands_once_under_a_known_category():
    sections = tomllib.loads((ROOT / "services/dayloom/events/catalogue.toml").read_text())
    assert set(sections) == set(CATEGORIES) - {"other"}
    lines = [
        line for each in sections.values() for line in each.get("apps", "").strip().splitlines()
    ]
    names = Counter(name.strip().casefold() for line in lines for name in line.split("|"))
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
    assert describe(name)[1:] == (category, listed)


def test_a_stores_category_is_understood_and_a_vague_one_is_not_needed():
    assert category_of("com.example.zzz", "Food & Drink") == "food"
    assert category_of("com.whatsapp", "Communication") == "messaging"
