"""How labels are spelled. They become feature names, so one meaning has one spelling."""

import re
from collections.abc import Sequence

Pattern = tuple[str, ...]  # Screens, in the order that they were opened.

UNKNOWN = "Unknown task"
MAX_LABEL_LENGTH = 100

_TASK = re.compile(r"([a-z]+ ){0,4}[a-z]+ing")  # A service, an object if any, and a gerund.
_ACRONYMS = ("sms", "sns")
_SYNONYMS = {
    r"^(msg|messaging|instant messaging|chat app|chat)(?= \w)": "messenger",
    r"^(e mail|mail)\b": "email",
    r"^(internet|browser|website|web page)\b": "web",
    r"^social (media|network)( feed)?\b": "sns",
    r"^text message\b": "sms",
    r"\b(composing|drafting)$": "writing",
    r"\b(conversation|chats) list\b": "chat list",
    r"^messenger (messaging|texting)$": "messenger chatting",
    r"^messenger chat list (viewing|checking)$": "messenger chat list browsing",
    r"^email (inbox )?(checking|browsing|viewing)$": "email reading",
    r"^web (searching|surfing)$": "web browsing",
    r"^sms (chatting|texting)$": "sms messaging",
    r"^video (viewing|streaming|playing)$": "video watching",
    r"^(finance|payment|mobile payment) (making|paying)$": "finance paying",
}


def spell(tasks: Sequence[str]) -> str:
    """The label for up to two tasks, in either order: "Email reading & writing task"."""
    if not tasks:
        return UNKNOWN
    first, *others = (task.lower().split() for task in sorted(set(tasks), key=str.lower))
    words = list(first)
    for other in others:
        # "email writing" after "email reading" need not repeat the service.
        same_service = len(other) == 2 and other[0] == first[0]
        words.append("&")
        words += other[1:] if same_service else other
    text = " ".join(word.upper() if word in _ACRONYMS else word for word in words)
    return f"{text[0].upper()}{text[1:]} task"


def standardise(label: str) -> str | None:
    """The standard spelling of a label, or None where it breaks the naming rules."""
    text = " ".join(label.lower().replace("-", " ").split()).replace(" and ", " & ")
    if text == UNKNOWN.lower():
        return UNKNOWN
    if len(text) > MAX_LABEL_LENGTH or not text.endswith(" task") or text.count(" & ") > 1:
        return None
    tasks: list[str] = []
    for task in text.removesuffix(" task").split(" & "):
        # A lone gerund, as in "email reading & writing", has the first task's service.
        # Only "shopping" is a whole task by itself.
        if tasks and " " not in task and task != "shopping":
            task = f"{tasks[0].split()[0]} {task}"
        for synonym, standard in _SYNONYMS.items():
            task = re.sub(synonym, standard, task)
        if not _TASK.fullmatch(task):
            return None
        tasks.append(task)
    return spell(tasks)
