"""What a screen's name says about its app and its role."""

import re
from functools import lru_cache
from typing import NamedTuple

from dayloom.events.catalogue import category_of, describe, words
from dayloom.events.categories import OTHER
from dayloom_labeler.kinds import kinds

_DOTTED_NAME = re.compile(r"[A-Za-z][\w$]*(\.[\w$]+)+")
# Parts of a package that do not tell one app from another.
_COMMON_PARTS = frozenset(
    {"com", "org", "net", "co", "android", "app", "apps", "mobile", "google", "microsoft"}
    | {"samsung", "sec", "tencent", "amazon", "huawei", "miui"}
)
_LONGEST_NAME = 300  # No real screen has a longer name, and reading one costs time.
_MOST_PACKAGE_PARTS = 6
# Kinds whose apps have forks and editions that keep the name.
_CLONED_KINDS = ("messaging", "email", "browser", "social", "community", "video")
# Most apps have a search or a settings screen, so only a few of the catalogue's hints tell.
_HINTED_KINDS = ("messaging", "sms", "email", "browser", "camera", "video", "payments", "calendar")


class Screen(NamedTuple):
    """The examples are for "org.pigeon.im/.room.ChatActivity"."""

    app: str
    owner: str  # The same for the screens of one app: "pigeon".
    names_app: bool  # False for a class name alone, which need not start with its package.
    kind: str | None = None  # Of the app, where its own name shows it.
    hinted_kind: str | None = None  # Otherwise, the kind that the class name suggests.
    class_words: str = ""  # From "ChatActivity", in lower case and with spaces between.
    path_words: str = ""  # From "room".
    app_words: str = ""  # From "org.pigeon.im".


@lru_cache(maxsize=16_384)
def read_screen(name: str, category: str = "") -> Screen:
    """From "package/class", a full class name, or an app alone. `category` is the caller's."""
    if len(name) > _LONGEST_NAME:
        return Screen(app=name, owner=name, names_app=True)
    names_app = "/" in name or not _is_class(name)
    if names_app:
        app, _, class_name = name.partition("/")
    else:
        app, class_name = _package_of(name), name
    path, _, simple_name = class_name.removeprefix(f"{app}.").rpartition(".")
    class_words, path_words = _phrase(simple_name), _phrase(path)

    kind = _kind_of_app(app, category)
    hinted_kind = None
    if not kind:
        hinted_kind = _kind_by_cues(class_words, path_words) or _kind_by_catalogue(
            path_words, class_words
        )
    return Screen(
        app=app,
        owner=_owner(app),
        names_app=names_app,
        kind=kind,
        hinted_kind=hinted_kind,
        class_words=class_words,
        path_words=path_words,
        app_words=_phrase(app),
    )


def _phrase(name: str) -> str:
    return " ".join(words(name))


def _is_class(name: str) -> bool:
    if not _DOTTED_NAME.fullmatch(name):
        return False
    last_part = name.rpartition(".")[2]
    return last_part[0].isupper() and not describe(name).listed


def _package_of(class_name: str) -> str:
    """The longest listed package that starts the name, or else the shortest of a known kind."""
    parts = class_name.split(".")[:-1][:_MOST_PACKAGE_PARTS]
    if len(parts) == 1:
        return parts[0]
    prefixes = [".".join(parts[:end]) for end in range(2, len(parts) + 1)]
    for prefix in reversed(prefixes):
        if describe(prefix).listed:
            return prefix
    # A portal's mail or messenger is an app of its own, named in the third part.
    for prefix in prefixes[:2]:
        if _kind_of_app(prefix) in ("email", "messaging"):
            return prefix
    for prefix in prefixes[:4]:
        if _kind_of_app(prefix):
            return prefix
    return ".".join(parts[:3])  # Most packages have three parts.


@lru_cache(maxsize=16_384)
def _kind_of_app(app: str, category: str = "") -> str | None:
    """By the caller or the catalogue, then tasks.toml, then a namesake, then the name's words."""
    if (category or describe(app).listed) and category_of(app, category) != OTHER:
        return category_of(app, category)
    for name, kind in kinds().items():
        if any(f"{app}.".startswith(f"{package}.") for package in kind.apps):
            return name
    # org.telegram.plus bears a listed app's name, and is of its kind unless the rest says not.
    namesake = describe(_owner(app))
    if namesake.listed and namesake.category in _CLONED_KINDS:
        by_the_rest = describe(app.casefold().replace(_owner(app), "app")).category
        return namesake.category if by_the_rest == OTHER else by_the_rest
    guess = describe(app).category
    return _kind_by_cues(_phrase(app)) if guess == OTHER else guess


def _kind_by_cues(*phrases: str) -> str | None:
    for phrase in phrases:
        for name, kind in kinds().items():
            if phrase and kind.cues and kind.cues.search(phrase):
                return name
    return None


def _kind_by_catalogue(*phrases: str) -> str | None:
    for phrase in phrases:
        if phrase and (guess := describe(phrase).category) in _HINTED_KINDS:
            return guess
    return None


def _owner(app: str) -> str:
    parts = app.casefold().split(".")
    if len(parts) > 1 and len(parts[0]) <= 3:  # A top-level domain, such as "jp".
        parts = parts[1:]
    return next((part for part in parts if part not in _COMMON_PARTS), app)
