"""What a report shows, gathered through the same commands that anyone can run."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from dayloom.errors import AccessError, InputError, NotReadyError
from dayloom.events.data import Data
from dayloom.events.data.log import DEFAULT_USER
from dayloom.events.events import Events
from dayloom.events.frames import dates
from dayloom.events.timeline import Timeline
from dayloom.plugin import Answer, each_person
from dayloom.report import wording
from dayloom.report.analyser import Analyser, Content, Inquiry
from dayloom.report.days import Days, calendar
from dayloom.report.sections import amounts, changes, habits, states, tasks
from dayloom.report.sections.forecast import likely_next
from dayloom.report.sections.quality import quality
from dayloom.report.sections.sessions import long_sessions

# Those that every report runs, in its order.
PLUGINS = ("usage", "segmentation", "next-task", "routines", "next-app")
_LEFT_OUT = re.compile(r"[\d,]+ reports ")


@dataclass(frozen=True)
class Findings:
    people: list[Content]
    notes: list[str]  # About the whole log.
    failures: dict[str, str]  # Why people are missing from it.


def gather(
    client: Analyser,
    data: Data,
    *,
    stress: Answer | None,
    time_killing: bool,
    progress: Callable[[str], None],
) -> Findings:
    numbers = {person.user: number for number, person in enumerate(data.log, start=1)}
    # Like stress, it reads more than the log, so it runs on all of the data at once.
    moments = _time_killing(client, data) if time_killing else None

    def content_row(person: Events) -> Answer:
        number = numbers[person.user]
        if len(numbers) > 1:
            progress(f"person {number} of {len(numbers)}")
        # Only the first person waits for code to compile, so only their steps are shown.
        steps = progress if number == 1 else lambda step: None
        content = _person(Inquiry(client=client, person=person, progress=steps))
        if stress:
            content["stress"] = states.stress(stress, person.user, alone=len(numbers) == 1)
        if moments:
            content["time_killing"] = states.time_killing(
                moments, person.user, person.day_start_hour
            )
        return Answer(pl.Series("content", [content], dtype=pl.Object).to_frame())

    everyone = each_person(data.log, content_row)
    return Findings(
        people=everyone.table["content"].to_list(),
        notes=[*everyone.notes, *_about_reports(stress)],
        failures=everyone.failures,
    )


def _person(inquiry: Inquiry) -> Content:
    person = inquiry.person
    timeline = Timeline(person)
    days = Days.of(inquiry)
    content: Content = _usage(inquiry, days) if days else {"headline": None}
    sessions = inquiry.timed_table("sessions")
    uses = None
    if len(timeline.uses.app):
        uses = inquiry.timed_table("tasks")
        types = inquiry.table("next-task", by="type")
        content["habits"] = habits.habits(inquiry)
        content["routines"] = habits.routines(inquiry)
        content["task_types"] = tasks.task_types(types)
        content["next"] = likely_next(inquiry, types, content["habits"])
    if inquiry.refused and not inquiry.answered:
        raise next(iter(inquiry.refused.values()))

    logged = (days.table["date"] if days else dates(timeline.observed_days)).to_list()
    return content | {
        "name": person.user,
        "title": "Your phone use" if person.user == DEFAULT_USER else f"Phone use of {person.user}",
        "period": wording.period(logged[0], logged[-1]) if logged else "No event could be used",
        "calendar": calendar(logged),
        "day_start_hour": person.day_start_hour,
        "long_sessions": long_sessions(sessions, uses),
        "day_charts": tasks.day_charts(uses, sessions),
        "latest_tasks": tasks.latest_tasks(uses),
        "quality": quality(timeline, days, inquiry.refused),
        "stress": None,
    }


def _usage(inquiry: Inquiry, days: Days) -> Content:
    by_app = inquiry.table("usage", by="app")
    by_hour = inquiry.table("usage", by="hour")
    replay = inquiry.table("usual", replay=True)
    return {
        "headline": amounts.headline(days),
        "most_used": amounts.most_used(days, by_app),
        "trend": changes.trend(days, inquiry.table("usual")),
        "daily": changes.daily(days, replay),
        "unusual": changes.unusual(days, replay, by_app),
        "week": amounts.week(days, by_hour, inquiry.person.day_start_hour),
    }


def _time_killing(client: Analyser, data: Data) -> Answer | None:
    """None where the plugin is off, has no model, or finds too little to go on."""
    try:
        return client.run("time-killing", data)
    except (NotReadyError, AccessError, InputError):
        return None


def _about_reports(stress: Answer | None) -> list[str]:
    """Notes of self-reports that were left out before they reached any person's days."""
    if stress is None:
        return []
    return [note for note in stress.notes if _LEFT_OUT.match(note)]
