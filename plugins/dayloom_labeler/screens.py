"""What a screen's name says about its app and its role."""

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from dayloom.events.catalogue import category_of, describe, words
from dayloom_labeler.kinds import kinds

_DOTTED = re.compile(r"[A-Za-z][\w$]*(\.[\w$]+)+")
# Parts of a package that do not tell one app from another.
_COMMON = frozenset(
    {"com", "org", "net", "co", "android", "app", "apps", "mobile", "google", "microsoft"}
    | {"samsung", "sec", "tencent", "amazon", "huawei", "miui"}
)
_OTHER = "other"
_LONGEST = 300  # No real screen has a longer name, and reading one costs time.
# Kinds whose apps have forks and editions that keep the name.
_CLONED = ("messaging", "email", "browser", "social", "community", "video")


class Screen(NamedTuple):
    app: str
    owner: str  # The same for the screens of one app.
    kind: str | None  # Of the app, where its own name shows it.
    hinted: str | None  # The kind that the class name suggests.
    phrases: tuple[str, ...]  # The words of the class, of its path, and of the app.
    names_app: bool  # False for a class name alone, which need not start with its package.


@lru_cache(maxsize=16_384)
def read_screen(name: str, category: str = "") -> Screen:
    """From "package/class", a full class name, or an app alone. `category` is the caller's."""
    if len(name) > _LONGEST:
        return Screen(name, name, None, None, ("", "", ""), names_app=True)
    app, slash, class_name = name.partition("/")
    names_app = bool(slash) or not _is_class(name)
    if not names_app:
        app, class_name = _package_of(name), name
    path, _, simple = class_name.removeprefix(f"{app}.").rpartition(".")
    phrases = tuple(" ".join(words(part)) for part in (simple, path, app))
    kind = _kind_of_app(app, category)
    hinted = None if kind else _by_cues(phrases[:2]) or _by_hints(phrases[1], phrases[0])
    return Screen(app, _owner(app), kind, hinted, phrases, names_app)


def _is_class(name: str) -> bool:
    last = name.rpartition(".")[2]
    return bool(_DOTTED.fullmatch(name)) and last[0].isupper() and not describe(name).listed


def _package_of(class_name: str) -> str:
    """The longest listed package that starts the name, or else the shortest of a known kind."""
    parts = class_name.split(".")[:-1]
    starts = [".".join(parts[:end]) for end in range(2, min(len(parts), 6) + 1)] or parts
    listed = (start for start in reversed(starts) if describe(start).listed)
    # A portal's mail or messenger is an app of its own, named in the third part.
    spun_off = (start for start in starts[:2] if _kind_of_app(start) in ("email", "messaging"))
    telling = (start for start in starts[:4] if _kind_of_app(start))
    return next(chain(listed, spun_off, telling), starts[:2][-1])


@lru_cache(maxsize=16_384)
def _kind_of_app(app: str, category: str = "") -> str | None:
    if (category or describe(app).listed) and category_of(app, category) != _OTHER:
        return category_of(app, category)
    for name, kind in kinds().items():
        if any(f"{app}.".startswith(f"{package}.") for package in kind.apps):
            return name
    # org.telegram.plus bears a listed app's name.
    namesake = describe(_owner(app))
    if namesake.listed and namesake.category in _CLONED:
        rest = describe(app.casefold().replace(_owner(app), "app")).category
        return namesake.category if rest == _OTHER else rest
    guess = describe(app).category
    return _by_cues((" ".join(words(app)),)) if guess == _OTHER else guess


def _by_cues(phrases: tuple[str, ...]) -> str | None:
    cued = (
        name
        for phrase in phrases
        for name, kind in kinds().items()
        if phrase and kind.cues and kind.cues.search(phrase)
    )
    return next(cued, None)


def _by_hints(*phrases: str) -> str | None:
    # Most apps have a search or a settings screen, so only a few of the catalogue's hints tell.
    guesses = (describe(phrase).category for phrase in phrases if phrase)
    telling = ("messaging", "sms", "email", "browser", "camera", "video", "payments", "calendar")
    return next((guess for guess in guesses if guess in telling), None)


def _owner(app: str) -> str:
    parts = app.casefold().split(".")
    after_country = parts[len(parts) > 1 and len(parts[0]) <= 3 :]
    return next((part for part in after_country if part not in _COMMON), app)
