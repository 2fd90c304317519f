"""Which measures, apps and categories a command's options name."""

from collections.abc import Sequence

from dayloom.errors import InputError
from dayloom.events import catalogue
from dayloom.events.categories import APP_CATEGORIES, NON_APP_CATEGORIES
from dayloom.events.data import Log
from dayloom_usage.measures.definitions import FROM_ROUTINES, FROM_TASKS, MEASURES

Names = str | Sequence[str] | None  # A text has commas between them.


def _split(given: Names) -> list[str]:
    parts = given.split(",") if isinstance(given, str) else given or ()
    return [name for name in dict.fromkeys(str(part).strip() for part in parts) if name]


def chosen_measures(only: Names, *, tasks: bool, routines: bool) -> list[str]:
    """`valid` always comes first."""
    names = [name.lower() for name in _split(only)]
    for name in names:
        if name not in MEASURES:
            raise InputError(
                f"there is no measure {name[:40]!r}; choose from {', '.join(MEASURES)}"
            )
    names = names or [name for name in MEASURES if name not in (*FROM_TASKS, *FROM_ROUTINES)]
    if tasks:
        names += FROM_TASKS
    if routines:
        names += FROM_ROUTINES
    return list(dict.fromkeys(["valid", *names]))


def chosen_categories(given: Names, log: Log) -> list[str]:
    """Everyone gets the same columns, so a category that one person never used is 0 for them."""
    names = _split(given)
    if not names:
        return []
    known = {name: name for name in APP_CATEGORIES}
    for label in sorted({label for person in log for label in person.categories.values()}):
        if label and label not in NON_APP_CATEGORIES:
            known.setdefault(label.casefold(), label)
    if names == ["all"]:
        return list(known.values())
    for name in names:
        if name.casefold() not in known:
            choices = ", ".join(known.values())
            raise InputError(f"there is no category {name[:40]!r}; choose all, or from {choices}")
    return list(dict.fromkeys(known[name.casefold()] for name in names))


def chosen_apps(given: Names, log: Log) -> tuple[list[str], list[str]]:
    """The apps, and a note on each that nobody has, which may be misspelt."""
    names = _split(given)
    if not names:
        return [], []
    present = {
        app
        for person in log
        for app in person.apps[1:]
        if catalogue.category_of(app, person.categories.get(app, "")) not in NON_APP_CATEGORIES
    }
    if names == ["all"]:
        return sorted(present), []
    known = {name.casefold() for app in present for name in (app, catalogue.describe(app).title)}
    unknown = [name for name in names if name.casefold() not in known]
    return names, [f"nobody in the log has the app {name!r}" for name in unknown]
