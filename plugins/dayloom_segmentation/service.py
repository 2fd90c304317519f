"""SegmentationService."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode, encode_cursor, encode_repairs, pack
from dayloom.kernels import kernel
from dayloom.plugin import Model, Servicer
from dayloom.v1.segmentation_pb2 import SegmentRequest, SegmentResponse
from dayloom_segmentation.features import LOOK_BACK, LOOK_BACK_USES
from dayloom_segmentation.linking import NO_LINK
from dayloom_segmentation.segmenter import Segmenter, Segments

_IDS_PER_MILLISECOND = 1_000


class _Summary(NamedTuple):
    # For each use.
    task_ids: Ints
    session_ids: Ints
    # For each task.
    first_use: Ints
    last_use: Ints
    mean_confidence: Floats


class Segmentation(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._segmenter = Segmenter(model)

    def warm_up(self) -> None:
        self.segment(SegmentRequest(events=encode(example_events())))

    def segment(self, request: SegmentRequest) -> SegmentResponse:
        timeline = Timeline(decode(request.events), chosen_only=True)
        uses = timeline.uses
        segments = self._segmenter.segment(timeline, request.descriptions)
        summary = _summarise(
            start=uses.start,
            session=uses.session,
            task=segments.task,
            confidence=segments.confidence,
            task_count=int(np.count_nonzero(segments.link == NO_LINK)),
        )
        settled = segments.resend_from <= timeline.unsettled_from
        cursor = timeline.cursor(segments.resend_from if settled else 0, method="Segment")
        response = SegmentResponse(
            apps=timeline.apps,
            ongoing=timeline.ongoing,
            cursor=encode_cursor(cursor),
            repairs=encode_repairs(timeline.repairs),
        )
        pack(
            response.uses,
            starts_unix_ms=uses.start,
            ends_unix_ms=uses.end if timeline.timed else None,
            timed=timeline.is_timed if timeline.timed and not timeline.is_timed.all() else None,
            app_indexes=uses.app,
            session_ids=summary.session_ids,
            task_ids=summary.task_ids,
            boundary_probabilities=segments.boundary,
            linked_rows=segments.link,
            confidences=segments.confidence,
        )
        pack(
            response.tasks,
            ids=summary.task_ids[summary.first_use],
            starts_unix_ms=uses.start[summary.first_use],
            ends_unix_ms=uses.end[summary.last_use],
            confidences=summary.mean_confidence,
            ongoing=_could_go_on(timeline, segments, summary.last_use),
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


def _could_go_on(timeline: Timeline, segments: Segments, last_use: Ints) -> Bools:
    """For each task, whether a use at the request's `as_of` could still be linked to it."""
    if not timeline.events.as_of or not len(last_use):
        return np.zeros(len(last_use), np.bool_)
    uses = timeline.uses
    first_in_reach = max(segments.stretch_firsts[-1], len(uses.app) - LOOK_BACK_USES)
    return (last_use >= first_in_reach) & (uses.end[last_use] >= timeline.now - LOOK_BACK)


@kernel
def _summarise(
    start: Ints, session: Ints, task: Ints, confidence: Floats, task_count: int
) -> _Summary:
    """A task or session takes its first use's id, so that it has the same id in every upload."""
    task_ids = np.empty(len(task), np.int64)
    session_ids = np.empty(len(task), np.int64)
    first_use = np.empty(task_count, np.int32)
    last_use = np.empty(task_count, np.int32)
    sizes = np.zeros(task_count)
    total_confidence = np.zeros(task_count)
    use_id = 0
    for use in range(len(task)):
        # An id is the start in microseconds, counted up for uses that start together.
        use_id = max(start[use] * _IDS_PER_MILLISECOND, use_id + 1)
        own_task = task[use]
        if sizes[own_task] == 0:
            first_use[own_task] = use
            task_ids[use] = use_id
        else:
            task_ids[use] = task_ids[first_use[own_task]]
        if use > 0 and session[use] == session[use - 1]:
            session_ids[use] = session_ids[use - 1]
        else:
            session_ids[use] = use_id
        last_use[own_task] = use
        sizes[own_task] += 1
        total_confidence[own_task] += confidence[use]
    return _Summary(
        task_ids=task_ids,
        session_ids=session_ids,
        first_use=first_use,
        last_use=last_use,
        mean_confidence=total_confidence / sizes,
    )
