"""Task types, and which comes next (Tian 2021, chapters 6 and 8)."""

from dayloom.plugin import Command, Plugin, always, in_a_replay

PLUGIN = Plugin(
    name="next-task",
    summary="Sorts a person's complex tasks into types, and ranks the type that comes next.",
    service="dayloom.v1.NextTaskService",
    protocol="dayloom.v1.next_task_pb2",
    servicer="dayloom_next_task.service:NextTask",
    trainer="dayloom_next_task.training:NextTaskTrainer",
    commands={
        "next-task": Command(
            "dayloom_next_task.commands:next_task",
            "Find task types, and predict the next.",
            has_dated_rows=lambda options: in_a_replay(options) or options.get("by") == "task",
            only_sends_events=always,
        )
    },
    upstream=("segmentation",),
    model_format=2,
)
