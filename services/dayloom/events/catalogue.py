"""What kind of app a name stands for.

The common apps of catalogue.toml, which is model-labelled, come first. Under them lie the public
tables of `store_apps`, and under those a guess from the words of the name.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events import store_apps
from dayloom.events.categories import APP_CATEGORIES, CATEGORIES, OTHER
from dayloom.events.store_apps import StoreApp, key_of

_POSITION = {category: index for index, category in enumerate(CATEGORIES)}
_HINT_LENGTHS = range(11, 3, -1)  # Shorter hints match by accident.
_WORDS_TO_GUESS_FROM = 8
_PACKAGE = re.compile(r"[A-Za-z]\w*(\.\w+)+")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CONTINUED = re.compile(r"\n +\|")
# Store genres that span several categories, and those among which an app's name may choose.
_BROAD_GENRES = {
    "Communication": ("messaging", "sms", "calls", "email", "browser", "meetings"),
    "Business": ("email", "calendar", "meetings", "files"),
    "Productivity": ("email", "calendar", "clock", "files", "browser", "tools"),
    "Tools": ("browser", "calls", "clock", "files", "camera", "weather", "system", "productivity"),
    "Photography": ("camera",),
    "Finance": ("payments",),
    "Social": ("dating", "community", "messaging"),
    "Travel & Local": ("navigation", "transport"),
    "Maps & Navigation": ("transport",),
    "Entertainment": ("games", "music"),
}


class Role(IntEnum):
    """What opening an app does to the timeline."""

    APP = 0
    HOME = 1  # Not a use, but ends the one before.
    OVERLAY = 2  # Not a use, and the one before goes on.


_ROLES = {
    "launcher": Role.HOME,
    "excluded": Role.HOME,
    "keyboard": Role.OVERLAY,
    "system_ui": Role.OVERLAY,
}

# Apple counts these as screen time, and so does Dayloom. But nobody chooses to open them.
_UNCHOSEN = ("com.apple.SleepLockScreen",)


class App(NamedTuple):
    title: str
    category: str  # One of CATEGORIES.
    listed: bool  # One of the common apps of catalogue.toml.
    guessed: bool  # No table gives its category.


class Catalogued(NamedTuple):
    """For each app of a log: its `Role`, and its position in CATEGORIES."""

    roles: Ints
    categories: Ints

    def categories_in(self, known: tuple[str, ...]) -> Ints:
        """Each app's position in a model's own categories. One that it lacks counts as "other"."""
        return _positions_in(known).take(self.categories)

    def without_unchosen(self, apps: tuple[str, ...], given: Mapping[str, str]) -> "Catalogued":
        """With what a phone shows by itself as no app, unless the person gave it a category."""
        unchosen = [apps.index(name) for name in _UNCHOSEN if name in apps and name not in given]
        if not unchosen:
            return self
        roles = self.roles.copy()
        roles[unchosen] = Role.HOME
        return self._replace(roles=roles)


@lru_cache(maxsize=64)
def _positions_in(known: tuple[str, ...]) -> Ints:
    names = [category if category in known else OTHER for category in CATEGORIES]
    return np.array([known.index(name) for name in names], np.int32)


class _Catalogue(NamedTuple):
    apps: dict[str, App]
    aliases: dict[str, str]
    hints: dict[str, str]
    roles: dict[str, re.Pattern[str]]


@cache
def _catalogue() -> _Catalogue:
    catalogue = _Catalogue(apps={}, aliases={}, hints={}, roles={})
    sections = tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text("utf-8"))
    for category, section in sections.items():
        for line in _CONTINUED.sub("|", section.get("apps", "")).strip().splitlines():
            title, *names = (name.strip() for name in line.split("|"))
            app = App(title=title, category=category, listed=True, guessed=False)
            catalogue.apps.update({key_of(name): app for name in (title, *names)})
        catalogue.aliases.update(dict.fromkeys(section.get("aliases", ()), category))
        catalogue.hints.update(dict.fromkeys(section.get("hints", "").split(), category))
        if "pattern" in section:
            catalogue.roles[category] = re.compile(section["pattern"], re.IGNORECASE)
    return catalogue


def words(name: str) -> list[str]:
    """The lower-case words of a package, class or display name."""
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=16_384)
def describe(name: str) -> App:
    """The catalogue's entry for a package or display name, or else a guess from its words."""
    key = key_of(name)
    if listed := _catalogue().apps.get(key):
        return listed
    stored = store_apps.find(key) or StoreApp(title="", genre="")
    title = stored.title or name
    by_genre = category_of_genre(stored.genre)
    # Stores file launchers and keyboards under these. com.cvs.launchers.cvs is a shop.
    if by_genre in (None, "tools", "productivity", "system"):
        for category, pattern in _catalogue().roles.items():
            if pattern.search(name):
                return App(title=title, category=category, listed=False, guessed=not stored.genre)
    guess = _guess_from_title(stored.title) or _guess_category(name)
    if guess in _BROAD_GENRES.get(stored.genre, ()):
        return App(title=title, category=guess, listed=False, guessed=False)
    if by_genre:
        return App(title=title, category=by_genre, listed=False, guessed=False)
    return App(title=title, category=guess, listed=False, guessed=True)


def _guess_from_title(title: str) -> str | None:
    """Each maker's own "Calendar" is a calendar. A title alone never hides an app's use."""
    namesake = _catalogue().apps.get(key_of(title))
    if namesake and namesake.category in APP_CATEGORIES:
        return namesake.category
    guess = _guess_category(title)
    return None if guess == OTHER else guess


def _guess_category(name: str) -> str:
    hints = _catalogue().hints
    # The end of a name says most: com.example.mail.calendar is a calendar.
    last_first = words(name)[::-1][:_WORDS_TO_GUESS_FROM]
    for word in last_first:
        if word in hints:
            return hints[word]
    if _PACKAGE.fullmatch(name):
        # Packages run words together, as in fastmail or mailbird.
        for word in last_first:
            for part in _ends_and_starts(word):
                if part in hints:
                    return hints[part]
    return OTHER


def _ends_and_starts(word: str) -> Iterator[str]:
    for length in _HINT_LENGTHS:
        if length < len(word):
            yield word[-length:]
            yield word[:length]


def category_of_genre(genre: str) -> str | None:
    """The category that a store's or a user's word stands for, if it stands for one."""
    spelled = "_".join(word for word in words(genre) if word != "and")
    return spelled if spelled in _POSITION else _catalogue().aliases.get(spelled)


@lru_cache(maxsize=16_384)
def category_of(name: str, given: str = "") -> str:
    """An app's category: the given one where that is known or a store's name for one."""
    return category_of_genre(given) or describe(name).category


def category_label(name: str, given: Mapping[str, str]) -> str:
    """The category to show people: their own word for it, if they gave one."""
    return given.get(name) or describe(name).category


_ROLE_OF_CATEGORY = np.array([_ROLES.get(category, Role.APP) for category in CATEGORIES], np.uint8)


def describe_all(apps: tuple[str, ...], given: Mapping[str, str]) -> Catalogued:
    if given:
        named = [category_of(app, given.get(app, "")) for app in apps]
    else:
        named = [category_of(app) for app in apps]  # The cache is faster with one argument.
    categories = np.array([_POSITION[category] for category in named], np.int32)
    roles = _ROLE_OF_CATEGORY.take(categories)
    roles[0] = Role.OVERLAY.value  # An open with no app's name says nothing.
    return Catalogued(roles=roles, categories=categories)
