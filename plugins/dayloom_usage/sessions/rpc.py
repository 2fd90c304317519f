"""ListSessions."""

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode_cursor, encode_repairs, pack
from dayloom.v1.usage_pb2 import ListSessionsRequest, ListSessionsResponse
from dayloom_usage.sessions.contents import Sessions
from dayloom_usage.signals import Needs

_UNKNOWN = -1


def answer(request: ListSessionsRequest) -> ListSessionsResponse:
    events = decode(request.events)
    timeline = Timeline(events)
    sessions = Sessions(timeline)
    start, end = sessions.periods
    first = int(start.searchsorted(events.cursor.answer_from if events.cursor else 0))

    def column(values: Ints | Bools, needs: Needs) -> Ints:
        return np.where(sessions.can_show(needs), values, _UNKNOWN)[first:]

    # Later events can change only the last session, and any that a use still runs through.
    unsettled_from = min([timeline.unsettled_from, *start[-1:], *timeline.uses.start[-1:]])
    earlier = start[start <= unsettled_from]
    cursor = timeline.cursor(int(earlier[-1]) if len(earlier) else 0, method="ListSessions")
    uses = sessions.use_counts[first:]
    response = ListSessionsResponse(
        apps=events.apps,
        cursor=encode_cursor(cursor),
        repairs=encode_repairs(timeline.repairs),
    )
    return pack(
        response,
        starts_unix_ms=start[first:],
        ends_unix_ms=column(end, Needs.SESSION_ENDS),
        unlocked=column(sessions.unlocked, Needs.UNLOCKS),
        glances=column(sessions.is_glance, Needs.GLANCES),
        uses=np.where(uses > 0, uses, column(sessions.use_counts, Needs.APPS)),
        app_indexes=timeline.uses.app[sessions.of_use >= first],
    )
