"""The embedded labeler: a label from the kind of each app and the role of each screen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from dayloom_labeler.kinds import ANY, kinds
from dayloom_labeler.screens import Screen, read_screen
from dayloom_labeler.vocabulary import spell

_UNLOCKING = "Device unlocking"
# Screens that open only from within their own app.
_INNER = frozenset({"Email writing", "Messenger chatting"})
# Kinds that one screen can show its whole app to be, weakest first: an app with an inbox is for
# mail, even where its threads are called conversations.
_WHOLE_APP = ("browser", "messaging", "sms", "email")
# Kinds that hold several services, which only the app's own name tells apart.
_MIXED_KINDS = ("search", "reading", "productivity", "system", "system_ui")


def label_by_rules(pattern: Sequence[str], categories: Mapping[str, str] | None = None) -> str:
    """A routine is named for what one does on its screens before the last, which ends it."""
    given = categories or {}
    screens = [read_screen(name, given.get(name.partition("/")[0], "")) for name in pattern]
    of_apps = _kinds(screens)
    tasks = [_task(screen, kind) for screen, kind in zip(screens, of_apps, strict=True)]
    if "messaging" in of_apps:
        tasks = ["Messenger unlocking" if task == _UNLOCKING else task for task in tasks]
    done = Counter(task for task in tasks[:-1] or tasks if task)
    for task in list(done):
        for part in _covers().get(task, ()):
            done[task] += done.pop(part, 0)
    return spell([task for task, _ in done.most_common(2)])


def _kinds(screens: Sequence[Screen]) -> list[str | None]:
    """Each screen's kind of app. One whose name does not show it borrows from the others."""
    if all(screen.kind for screen in screens):
        return [screen.kind for screen in screens]
    of_owner = {
        screen.owner: kind for kind in _WHOLE_APP for screen in screens if screen.hinted == kind
    }
    of_owner |= {screen.owner: screen.kind for screen in reversed(screens) if screen.kind}
    found = [screen.kind or of_owner.get(screen.owner, screen.hinted) for screen in screens]

    def inner_kind(at: int) -> str | None:
        kind = kinds().get(found[at] or "") if 0 <= at < len(found) else None
        return found[at] if kind and kind.task_for(*screens[at].phrases[:2]) in _INNER else None

    # Apps keep the classes of companies that they bought, under those companies' names.
    return [
        found[at] or (None if screen.names_app else inner_kind(at + 1) or inner_kind(at - 1))
        for at, screen in enumerate(screens)
    ]


@lru_cache(maxsize=16_384)
def _task(screen: Screen, kind_name: str | None) -> str | None:
    own, _, app = screen.phrases
    anywhere = kinds()[ANY].task_for(own, app)
    if anywhere and not (anywhere == _UNLOCKING and kind_name in ("payments", "finance")):
        return anywhere
    kind = kinds().get(kind_name or "")
    if kind is None:
        return None
    phrases = screen.phrases if kind_name in _MIXED_KINDS else screen.phrases[:2]
    return kind.task_for(*phrases) or kind.task


@cache
def _covers() -> dict[str, list[str]]:
    return {task: parts for kind in kinds().values() for task, parts in kind.covers.items()}
