"""Routine labels: the task that a run of screens carries out (Lee et al. 2025, section 3.2)."""

from dayloom.plugin import Command, Plugin

PLUGIN = Plugin(
    name="labeler",
    summary="Names routines, by embedded rules or a language model.",
    service="dayloom.v1.LabelerService",
    protocol="dayloom.v1.labeler_pb2",
    servicer="dayloom_labeler.service:Labeler",
    trainer="dayloom_labeler.evaluation:LabelerTrainer",
    commands={"label": Command("dayloom_labeler.commands:label", "Name patterns of screens.")},
    demo="dayloom_labeler.demo:demo",
    concurrency=8,  # Threads mostly wait for the language model.
)
