"""The app that someone opens next, and for how long (after Tian 2021, chapters 3 and 4)."""

from dayloom.plugin import Command, Plugin, always, in_a_replay

PLUGIN = Plugin(
    name="next-app",
    summary="Ranks the apps that someone will open next, and tells whether a session will be long.",
    service="dayloom.v1.NextAppService",
    protocol="dayloom.v1.next_app_pb2",
    servicer="dayloom_next_app.service:NextApp",
    trainer="dayloom_next_app.training.trainer:NextAppTrainer",
    commands={
        "next-app": Command(
            "dayloom_next_app.commands:next_app",
            "Predict the next app.",
            has_dated_rows=in_a_replay,
            only_sends_events=always,
        ),
        "long-session": Command(
            "dayloom_next_app.commands:long_session",
            "Predict whether a session will be long.",
            has_dated_rows=in_a_replay,
            only_sends_events=always,
        ),
    },
    bundled="dayloom_next_app.bundled",
    needs_model=True,
    history_days={"PredictNextApp": 30, "PredictLongSession": 30},
)
