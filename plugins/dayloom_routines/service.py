"""RoutinesService."""

import math

from dayloom.errors import InputError, LimitError
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode, encode_repairs, pack
from dayloom.plugin import Servicer
from dayloom.v1.routines_pb2 import MineRoutinesRequest, MineRoutinesResponse
from dayloom_routines.miner import mine
from dayloom_routines.sequence import screen_sequence

MAX_LENGTH = 1_000
MAX_OCCURRENCES = 10_000_000
MAX_NAME_BYTES = 128 << 20


class Routines(Servicer):
    def warm_up(self) -> None:
        self.mine_routines(MineRoutinesRequest(events=encode(example_events())))

    def mine_routines(self, request: MineRoutinesRequest) -> MineRoutinesResponse:
        min_support = request.min_support if request.HasField("min_support") else 0.5
        max_length = request.max_length if request.HasField("max_length") else 8
        min_days = request.min_days if request.HasField("min_days") else 3
        if not 0 < min_support <= 1:
            raise InputError("min_support must be above 0 and at most 1")
        if not 2 <= max_length <= MAX_LENGTH:
            raise InputError(f"max_length must be 2 to {MAX_LENGTH:,}")

        timeline = Timeline(decode(request.events))
        observed = len(timeline.observed_days)
        response = MineRoutinesResponse(
            observed_days=observed, repairs=encode_repairs(timeline.repairs)
        )
        if observed < max(min_days, 1):
            hours = (timeline.now - timeline.first) / 3_600_000
            response.explanation = (
                f"too few days to find routines: the log has {observed} day(s) with data "
                f"({hours:.0f} hours from first to last event) and {max(min_days, 1)} are needed; "
                "collect more, or lower min_days (--min-days)"
            )
            return response

        # The margin keeps 0.28 of 25 days at 7, though the product is a shade above it.
        needed = max(math.ceil(min_support * observed - 1e-9), 1)
        sequence = screen_sequence(timeline)
        routines = mine(sequence, needed, max_length, closed=not request.all_patterns)
        if not routines:
            response.explanation = (
                f"no run of two or more screens recurs within a session on {needed} of the "
                f"{observed} observed days; lower min_support (--min-support)"
            )
        if sum(sum(map(len, each.screens)) for each in routines) > MAX_NAME_BYTES:
            raise LimitError(
                f"the routines' names pass {MAX_NAME_BYTES >> 20} MB; lower max_length"
            )
        if request.with_occurrences and sum(len(each.steps) for each in routines) > MAX_OCCURRENCES:
            raise LimitError(f"there are over {MAX_OCCURRENCES:,} occurrences; send fewer days")
        for screens, days, steps in routines:
            routine = response.routines.add(screens=screens, days=days, count=len(steps))
            if request.with_occurrences:
                starts, ends = sequence.span(timeline, steps, len(screens))
                pack(routine, starts_unix_ms=starts, ends_unix_ms=ends)
        return response

    def observe(self, request: object, response: MineRoutinesResponse) -> dict[str, float]:
        return {"routines": len(response.routines)}
