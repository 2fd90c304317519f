"""The app that someone switches to next, and for how long (Tian 2021, chapters 3 and 4)."""

from dayloom.plugin import Command, Plugin

PLUGIN = Plugin(
    name="next-app",
    summary="Ranks the apps that someone will switch to next, with engagement levels and cohorts.",
    service="dayloom.v1.NextAppService",
    protocol="dayloom.v1.next_app_pb2",
    servicer="dayloom_next_app.service:NextApp",
    trainer="dayloom_next_app.training.trainer:NextAppTrainer",
    commands={"next-app": Command("dayloom_next_app.commands:next_app", "Predict the next app.")},
    bundled="dayloom_next_app.bundled",
    needs_model=True,
)
