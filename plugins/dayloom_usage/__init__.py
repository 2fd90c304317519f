"""Screen time, sessions, measures of everyday phone use, and what is usual for a person."""

from dayloom.plugin import Command, Params, Plugin, always, in_a_replay


def _measures_are_dated(options: Params) -> bool:
    return (
        options.get("by") != "week"
        and options.get("windows") is None
        and not options.get("summary")
    )


PLUGIN = Plugin(
    name="usage",
    summary="Screen time, sessions, measures for any window, and what is usual.",
    service="dayloom.v1.UsageService",
    protocol="dayloom.v1.usage_pb2",
    servicer="dayloom_usage.service:Usage",
    commands={
        "usage": Command(
            "dayloom_usage.commands:usage",
            "Screen time by day and app.",
            has_dated_rows=lambda options: options.get("by") != "week",
            only_sends_events=always,
        ),
        "sessions": Command(
            "dayloom_usage.sessions.command:sessions",
            "Each screen session, glances included.",
            has_dated_rows=always,
            only_sends_events=always,
        ),
        "measures": Command(
            "dayloom_usage.measures.command:measures",
            "Measures of phone use, by day or survey.",
            has_dated_rows=_measures_are_dated,
        ),
        "usual": Command(
            "dayloom_usage.usual.command:usual",
            "Where today stands in a person's usual range.",
            has_dated_rows=in_a_replay,
            only_sends_events=always,
        ),
    },
)
