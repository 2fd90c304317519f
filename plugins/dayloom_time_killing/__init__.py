"""Time-killing moments from phone sensors and screenshots ("Are You Killing Time?", CHI 2023)."""

from dayloom.plugin import Command, Plugin, always

PLUGIN = Plugin(
    name="time-killing",
    summary="Finds the moments at which someone uses their phone to pass the time.",
    service="dayloom.v1.TimeKillingService",
    protocol="dayloom.v1.time_killing_pb2",
    servicer="dayloom_time_killing.service:TimeKilling",
    trainer="dayloom_time_killing.training.trainer:TimeKillingTrainer",
    commands={
        "time-killing": Command(
            "dayloom_time_killing.commands:time_killing",
            "Score each moment for killing time.",
            has_dated_rows=always,
        )
    },
    demo="dayloom_time_killing.simulated:demo",
    needs_model=True,
    untrained_advice=(
        "With no labels to train on, `dayloom long-session` answers a different question: "
        "whether the session under way will be long"
    ),
)
