"""SegmentationService."""

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode, encode_cursor, encode_repairs, pack
from dayloom.kernels import kernel
from dayloom.plugin import Model, Servicer
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse
from dayloom_segmentation.features import LOOK_BACK, LOOK_BACK_USES
from dayloom_segmentation.segmenter import Segmenter


class Segmentation(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._segmenter = Segmenter(model)

    def warm_up(self) -> None:
        self.segment(SegmentRequest(events=encode(example_events())))

    def segment(self, request: SegmentRequest) -> SegmentResponse:
        timeline = Timeline(decode(request.events))
        uses, segments = timeline.uses, self._segmenter.segment(timeline, request.descriptions)
        task_ids, session_ids, first, last, confidence = _identify(
            uses.start,
            uses.session,
            segments.task,
            int(np.count_nonzero(segments.link < 0)),
            segments.confidence,
        )
        ongoing = np.zeros(len(first), np.bool_)
        if timeline.events.as_of and len(first):
            in_reach = max(segments.stretch_firsts[-1], len(uses.app) - LOOK_BACK_USES)
            ongoing = (last >= in_reach) & (uses.end[last] >= timeline.now - LOOK_BACK)

        response = SegmentResponse(
            apps=timeline.apps,
            ongoing=timeline.ongoing,
            cursor=encode_cursor(timeline.cursor(segments.resend_from)),
            repairs=encode_repairs(timeline.repairs),
        )
        pack(
            response.uses,
            starts_unix_ms=uses.start,
            ends_unix_ms=uses.end if timeline.timed else None,
            app_indexes=uses.app,
            session_ids=session_ids,
            task_ids=task_ids,
            boundary_probabilities=segments.boundary,
            linked_rows=segments.link,
            confidences=segments.confidence,
        )
        pack(
            response.tasks,
            ids=task_ids[first],
            starts_unix_ms=uses.start[first],
            ends_unix_ms=uses.end[last],
            confidences=confidence,
            ongoing=ongoing,
        )
        return response

    def observe(self, request: SegmentRequest, response: SegmentResponse) -> dict[str, float]:
        uses = response.uses
        if not uses.task_ids:
            return {}
        return {
            "uses_per_task": len(uses.task_ids) / len(response.tasks.ids),
            "confidence": float(np.mean(uses.confidences)),
            "boundary_probability": float(np.mean(uses.boundary_probabilities)),
        }


@kernel
def _identify(
    start: Ints, session: Ints, task: Ints, tasks: int, confidence: Floats
) -> tuple[Ints, Ints, Ints, Ints, Floats]:
    """Each use's task id and session id; each task's first use, last use and mean confidence."""
    task_ids, session_ids = np.empty(len(task), np.int64), np.empty(len(task), np.int64)
    first, last = np.empty(tasks, np.int32), np.empty(tasks, np.int32)
    size, total = np.zeros(tasks), np.zeros(tasks)
    use_id = 0
    for use in range(len(task)):
        use_id = max(start[use] * 1_000, use_id + 1)
        own = task[use]
        if size[own] == 0:
            first[own], task_ids[use] = use, use_id
        task_ids[use] = task_ids[first[own]]
        session_ids[use] = (
            session_ids[use - 1] if use and session[use] == session[use - 1] else use_id
        )
        last[own] = use
        size[own] += 1
        total[own] += confidence[use]
    return task_ids, session_ids, first, last, total / size
