"""Amounts, dates and names as a phone's owner would say them."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from dayloom.events.catalogue import describe

_CATEGORIES = {
    "sms": "Text messages",
    "social": "Social media",
    "community": "Forums",
    "browser": "Web browsing",
    "store": "App stores",
    "system": "Settings and system",
    "navigation": "Maps",
    "clock": "Clock and alarms",
    "other": "Other apps",
}
_TERMS = {
    "SNS": "social media",
    "SMS messaging": "texting",
    "SMS": "text messages",
    "messenger chatting": "chatting",
    "call managing": "phone calls",
    "community": "forums",
}


def duration(seconds: float) -> str:
    if round(seconds) < 60:
        return f"{seconds:.0f} s" if round(seconds) else "0 min"
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours:
        return f"{minutes} min"
    return f"{hours} h {minutes} min" if minutes else f"{hours} h"


def counted(count: float, noun: str) -> str:
    """Such as "1 day" or "1,200 days"."""
    if 0 < count < 0.05:
        return f"under 0.1 {noun}s"
    number = f"{count:.1f}" if 0 < count < 0.95 else f"{count:,.0f}"
    return f"{number} {noun}" if number == "1" else f"{number} {noun}s"


def amount(measure: str, value: float) -> str:
    """A value of one of the usage plugin's measures, with its unit."""
    if measure.endswith("seconds"):
        return duration(value)
    return counted(value, measure.removesuffix("s"))


def between(measure: str, low: float, high: float) -> str:
    if not measure.endswith("seconds"):
        return f"{low:,.0f} to {high:,.0f}"
    return f"{duration(low)} to {duration(high)}" if low >= 60 else f"up to {duration(high)}"


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def day(when: date) -> str:
    return f"{when:%a} {when.day} {when:%b}"


def full_date(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def period(first: date, last: date) -> str:
    return full_date(first) if first == last else f"{full_date(first)} to {full_date(last)}"


def listed(words: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def title(app: str) -> str:
    return describe(app).title


def titles(apps: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(title, apps)))


def category(name: str) -> str:
    return _CATEGORIES.get(name) or capitalised(name.replace("_", " "))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def everyday(label: str) -> str:
    """A label of a routine or a type of task, without the papers' terms."""
    for term, word in _TERMS.items():
        label = re.sub(rf"\b{term}\b", word, label, flags=re.IGNORECASE)
    return capitalised(label.removesuffix(" task"))


def sentence(note: str) -> str:
    """A command's note as a sentence, without its advice on options."""
    first, *others = note.split("; ")
    kept = [first, *(clause for clause in others if "--" not in clause and "`" not in clause)]
    text = "; ".join(kept).rstrip(".") + "."
    starts_with_name = "." in text.split()[0].rstrip(".")  # A package's or a file's.
    return text if starts_with_name else capitalised(text)
