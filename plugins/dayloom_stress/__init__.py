"""Daily stress from a person's routines and self-reports (Lee et al. 2025, sections 3.3 and 5)."""

from dayloom.plugin import Command, Plugin

PLUGIN = Plugin(
    name="stress",
    summary="The chance of a stressed day, from routines and earlier self-reports.",
    service="dayloom.v1.StressService",
    protocol="dayloom.v1.stress_pb2",
    servicer="dayloom_stress.service:Stress",
    trainer="dayloom_stress.training.trainer:StressTrainer",
    commands={
        "stress": Command(
            "dayloom_stress.commands:stress",
            "Predict each day's reported stress.",
            has_dated_rows=lambda options: options.get("table") != "dictionary",
        )
    },
    demo="dayloom_stress.demo:demo",
    sensitive=True,
    reads_self_reports=True,
)
