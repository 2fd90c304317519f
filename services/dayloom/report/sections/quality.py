"""What the log holds, and whether anything about it should be known before its figures."""

from collections.abc import Iterable

from dayloom.events.timeline import Timeline
from dayloom.report import wording
from dayloom.report.analyser import Content
from dayloom.report.days import Days
from dayloom.report.doubts import doubts_about

_VALID_SHARE = 0.5  # With fewer valid days than this, the report opens with a warning.
_SECTIONS = {
    "measures": "screen time",
    "tasks": "tasks",
    "habits": "habits",
    "routines": "routines",
    "next-app": "likely next apps",
    "next-task": "kinds of task",
}


def quality(timeline: Timeline, days: Days | None, refused: Iterable[str]) -> Content:
    doubts = [_doubt(text, timeline) for text in doubts_about(timeline)]
    gaps = []
    facts = []
    counts: Content = {"days": 0, "valid_days": 0, "valid": {}}
    if days:
        dates = days.table["date"]
        span, valid = (dates[-1] - dates[0]).days + 1, int(days.table["valid"].sum())
        counts = {
            "days": span,
            "valid_days": valid,
            "valid": dict(zip(dates.cast(str), days.table["valid"], strict=True)),
        }
        facts.append(_coverage(span, logged=len(dates), valid=valid))
        # The first and last days of any log are partial.
        if valid < _VALID_SHARE * (span - 2):
            gaps.append(f"Much of this period is missing. {facts[0]}")
    if len(devices := [name for name in timeline.events.devices if name]) > 1:
        facts.append(f"It joins {len(devices)} devices. Time on several at once counts once.")
    if zone := timeline.events.time_zone:
        facts.append(f"Times are on the clock of {zone}.")
    if hour := timeline.events.day_start_hour:
        facts.append(f"A day runs from {hour:02}:00 to {hour:02}:00.")
    if missing := [_SECTIONS[command] for command in refused if command in _SECTIONS]:
        facts.append(f"Left out, since they were not on offer: {wording.listed(missing)}.")
    repairs = [wording.sentence(f"{what}: {count:,}") for what, count in timeline.repairs.items()]
    return {
        "gaps": gaps,
        "doubts": doubts,
        "limit": _limit(timeline),
        "facts": facts,
        "repairs": repairs,
        **counts,
    }


def _coverage(span: int, *, logged: int, valid: int) -> str:
    parts = [f"{valid:,} with enough data"] if valid else []
    if logged > valid:
        parts.append(f"{logged - valid:,} logged only in part")
    if span > logged:
        parts.append(f"{span - logged:,} with no data")
    return f"The log spans {wording.counted(span, 'day')}: {wording.listed(parts)}."


def _limit(timeline: Timeline) -> str | None:
    """What this kind of log cannot show."""
    if not len(timeline.uses.app):
        if timeline.has_screen_events:
            return "The log shows when the screen was on, but not which apps were used."
        return "The log shows no use of an app."
    if not timeline.timed:
        return "The log shows when apps were opened, but not for how long."
    if not timeline.has_screen_events:
        return "The log shows time in apps, but not when the screen was on."
    return None


def _doubt(text: str, timeline: Timeline) -> str:
    for app in timeline.apps:
        if app and text.startswith((f"{app} ", f"{app},")):
            return wording.sentence(wording.title(app) + text.removeprefix(app))
    return wording.sentence(text)
