"""Age group and gender from apps and tasks (Tian 2021, chapter 7)."""

from dayloom.plugin import Command, Plugin

PLUGIN = Plugin(
    name="demographics",
    summary="Estimates age group and gender, for describing audiences in aggregate.",
    service="dayloom.v1.DemographicsService",
    protocol="dayloom.v1.demographics_pb2",
    servicer="dayloom_demographics.service:Demographics",
    trainer="dayloom_demographics.training:DemographicsTrainer",
    commands={
        "demographics": Command(
            "dayloom_demographics.commands:demographics", "Estimate age group and gender."
        )
    },
    demo="dayloom_demographics.simulated:demo",
    needs_model=True,
    upstream=("segmentation",),
    sensitive=True,
)
