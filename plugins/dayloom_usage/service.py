"""UsageService."""

from dataclasses import replace

import numpy as np

from dayloom.events.catalogue import category_label
from dayloom.events.events import HOUR, SECOND
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode, encode_cursor, encode_repairs, pack
from dayloom.plugin import Servicer
from dayloom.v1.usage_pb2 import (
    CompareWithUsualRequest,
    CompareWithUsualResponse,
    CountUsageRequest,
    CountUsageResponse,
    ListSessionsRequest,
    ListSessionsResponse,
    MeasureUsageRequest,
    MeasureUsageResponse,
)
from dayloom_usage.measures import rpc as measures
from dayloom_usage.sessions import rpc as sessions
from dayloom_usage.totals import daily_totals, unsettled_from
from dayloom_usage.usual import rpc as usual
from dayloom_usage.usual.changes import recent_change


class Usage(Servicer):
    def warm_up(self) -> None:
        example = example_events(days=16)
        events = encode(example)
        self.count_usage(CountUsageRequest(events=events))
        # This example reaches no kernel for two devices, a clock set back, or a change of habit.
        device = np.arange(len(example), dtype=np.int32) * 2 // len(example)
        on_two_devices = replace(example, device=device, devices=("", "tablet"))
        self.count_usage(CountUsageRequest(events=encode(on_two_devices)))
        set_back = example.time.copy()
        set_back[10:] -= 4 * HOUR - 12 * SECOND  # The second session now starts within the first.
        self.count_usage(CountUsageRequest(events=encode(replace(example, time=set_back))))
        recent_change(np.ones(14), day=np.arange(14), today=14)
        self.list_sessions(ListSessionsRequest(events=events))
        self.compare_with_usual(CompareWithUsualRequest(events=events))
        measures.warm_up(example_events())

    def count_usage(self, request: CountUsageRequest) -> CountUsageResponse:
        events = decode(request.events)
        timeline = Timeline(events)
        cursor = timeline.cursor(unsettled_from(timeline), method="CountUsage", by_day=True)
        answer_from = events.cursor.answer_from if events.cursor else 0
        by_day, by_app = daily_totals(timeline, since=answer_from)
        response = CountUsageResponse(
            apps=events.apps,
            categories=[category_label(app, events.categories) for app in events.apps],
            devices=() if events.device is None else events.devices,
            ongoing=timeline.ongoing,
            cursor=encode_cursor(cursor),
            repairs=encode_repairs(timeline.repairs),
        )
        pack(response.by_day, **by_day._asdict())
        pack(response.by_app, **by_app._asdict())
        return response

    def list_sessions(self, request: ListSessionsRequest) -> ListSessionsResponse:
        return sessions.answer(request)

    def measure_usage(self, request: MeasureUsageRequest) -> MeasureUsageResponse:
        return measures.answer(request)

    def compare_with_usual(self, request: CompareWithUsualRequest) -> CompareWithUsualResponse:
        return usual.answer(request)
