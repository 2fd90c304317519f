"""Task segmentation: which app uses serve one need (Tian 2021, chapter 5)."""

from dayloom.plugin import Command, Plugin, always

PLUGIN = Plugin(
    name="segmentation",
    summary="Groups app uses into tasks, which may interleave.",
    service="dayloom.v1.SegmentationService",
    protocol="dayloom.v1.segmentation_pb2",
    servicer="dayloom_segmentation.service:Segmentation",
    trainer="dayloom_segmentation.training:SegmentationTrainer",
    commands={
        "tasks": Command(
            "dayloom_segmentation.commands:tasks",
            "Group app uses into tasks.",
            has_dated_rows=always,
            only_sends_events=lambda options: options.get("descriptions") is None,
        )
    },
    bundled="dayloom_segmentation",
    needs_model=True,
    model_format=2,
)
