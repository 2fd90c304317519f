"""Runs of screens that recur on many days (Lee et al. 2025, section 3.1), and habits."""

from dayloom.plugin import Command, Plugin, always

PLUGIN = Plugin(
    name="routines",
    summary="Runs of screens that a person repeats on many days, and their habits by time of day.",
    service="dayloom.v1.RoutinesService",
    protocol="dayloom.v1.routines_pb2",
    servicer="dayloom_routines.service:Routines",
    trainer="dayloom_routines.habits.evaluation:HabitsTrainer",
    commands={
        "routines": Command("dayloom_routines.commands:routines", "Find daily routines."),
        "habits": Command(
            "dayloom_routines.habits.command:habits",
            "Find habits by time of day.",
            only_sends_events=always,
        ),
        "routine-counts": Command(
            "dayloom_routines.study:routine_counts", "Count everyone's routines for each person."
        ),
    },
)
