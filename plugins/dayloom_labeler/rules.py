"""The embedded labeler: a label from the kind of each app and the role of each screen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from dayloom_labeler.kinds import ANY, kinds
from dayloom_labeler.screens import Screen, read_screen
from dayloom_labeler.vocabulary import spell

_UNLOCKING = "Device unlocking"
# The tasks of screens that open only from within their own app.
_INNER_TASKS = frozenset({"Email writing", "Messenger chatting"})
# Kinds that one screen can show its whole app to be, weakest first: an app with an inbox is for
# mail, even where its threads are called conversations.
_WHOLE_APP_KINDS = ("browser", "messaging", "sms", "email")
# Kinds that hold several services, which only the app's own name tells apart.
_MIXED_KINDS = ("search", "reading", "productivity", "system", "system_ui")
# Kinds in which a fingerprint or a passcode is part of the app's own task.
_MONEY_KINDS = ("payments", "finance")


def label_by_rules(pattern: Sequence[str], categories: Mapping[str, str] | None = None) -> str:
    """A routine is named for what one does on its screens before the last, which ends it.

    A whole app is more than an ending, so where no screens are known, the last app counts too.
    """
    categories = categories or {}
    screens = [read_screen(name, categories.get(name.partition("/")[0], "")) for name in pattern]
    app_kinds = _app_kinds(screens)
    tasks = [_task(screen, kind) for screen, kind in zip(screens, app_kinds, strict=True)]
    if "messaging" in app_kinds:
        tasks = ["Messenger unlocking" if task == _UNLOCKING else task for task in tasks]
    apps_alone = [screen.app for screen in screens] == list(pattern)
    if len(tasks) > 1 and not apps_alone:
        tasks.pop()

    # A task takes the screens of those that are only a part of it.
    screen_counts = Counter(task for task in tasks if task)
    for task in list(screen_counts):
        for part in _parts_by_task().get(task, ()):
            screen_counts[task] += screen_counts.pop(part, 0)
    return spell([task for task, _ in screen_counts.most_common(2)])


def _app_kinds(screens: Sequence[Screen]) -> list[str | None]:
    """Each screen's kind of app. One whose name does not show it borrows from the others."""
    if all(screen.kind for screen in screens):
        return [screen.kind for screen in screens]
    by_owner = _kinds_by_owner(screens)
    found = [screen.kind or by_owner.get(screen.owner, screen.hinted_kind) for screen in screens]

    def kind_if_inner(index: int) -> str | None:
        if not 0 <= index < len(screens):
            return None
        kind = kinds().get(found[index] or "")
        if (
            kind
            and kind.task_for(screens[index].class_words, screens[index].path_words) in _INNER_TASKS
        ):
            return found[index]
        return None

    # Apps keep the classes of companies that they bought, under those companies' names. So a bare
    # class name beside an inner screen is taken to be of the same app.
    app_kinds = list(found)
    for index, screen in enumerate(screens):
        if not found[index] and not screen.names_app:
            app_kinds[index] = kind_if_inner(index + 1) or kind_if_inner(index - 1)
    return app_kinds


def _kinds_by_owner(screens: Sequence[Screen]) -> dict[str, str]:
    """The kind that each app's first telling name shows, or else its strongest hint."""
    hinted = {
        screen.owner: kind
        for kind in _WHOLE_APP_KINDS
        for screen in screens
        if screen.hinted_kind == kind
    }
    shown = {screen.owner: screen.kind for screen in reversed(screens) if screen.kind}
    return hinted | shown


@lru_cache(maxsize=16_384)
def _task(screen: Screen, kind_name: str | None) -> str | None:
    in_any_app = kinds()[ANY].task_for(screen.class_words, screen.app_words)
    if in_any_app and not (in_any_app == _UNLOCKING and kind_name in _MONEY_KINDS):
        return in_any_app
    kind = kinds().get(kind_name or "")
    if kind is None:
        return None
    task = kind.task_for(screen.class_words, screen.path_words)
    if task is None and kind_name in _MIXED_KINDS:
        task = kind.task_for(screen.app_words)
    return task or kind.task


@cache
def _parts_by_task() -> dict[str, list[str]]:
    return {task: parts for kind in kinds().values() for task, parts in kind.covers.items()}
