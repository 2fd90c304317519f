"""Routine mining: runs of screens that recur on many days (Lee et al. 2025, section 3.1)."""

from dayloom.plugin import Command, Plugin

PLUGIN = Plugin(
    name="routines",
    summary="Runs of screens that a person repeats on many days.",
    service="dayloom.v1.RoutinesService",
    protocol="dayloom.v1.routines_pb2",
    servicer="dayloom_routines.service:Routines",
    commands={"routines": Command("dayloom_routines.commands:routines", "Find daily routines.")},
)
