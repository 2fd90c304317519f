"""Screen time by day and app."""

from dayloom.plugin import Command, Plugin

PLUGIN = Plugin(
    name="usage",
    summary="Screen time, opens, sessions and unlocks by day and app.",
    service="dayloom.v1.UsageService",
    protocol="dayloom.v1.usage_pb2",
    servicer="dayloom_usage.service:Usage",
    commands={"usage": Command("dayloom_usage.commands:usage", "Screen time by day and app.")},
)
