"""RoutinesService."""

import math

from dayloom.errors import InputError
from dayloom.events.events import HOUR
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode, encode_repairs, pack
from dayloom.limits import MEGABYTE, check_limit
from dayloom.plugin import Servicer
from dayloom.v1.routines_pb2 import (
    CountRoutinesRequest,
    CountRoutinesResponse,
    FindHabitsRequest,
    FindHabitsResponse,
    MineRoutinesRequest,
    MineRoutinesResponse,
)
from dayloom_routines import defaults
from dayloom_routines.counting import count_patterns
from dayloom_routines.folding import fold
from dayloom_routines.miner import Routine, frequent_runs, routines_in
from dayloom_routines.profile import profile
from dayloom_routines.sequence import screen_sequence

MAX_LENGTH = 1_000
MAX_PATTERNS_COUNTED = 10_000
MAX_OCCURRENCES = 10_000_000
MAX_NAME_BYTES = 128 * MEGABYTE


class Routines(Servicer):
    def warm_up(self) -> None:
        self.mine_routines(MineRoutinesRequest(events=encode(example_events())))
        self.find_habits(FindHabitsRequest(events=encode(example_events(days=7))))

    def mine_routines(self, request: MineRoutinesRequest) -> MineRoutinesResponse:
        given = request.HasField
        min_support = request.min_support if given("min_support") else defaults.MIN_SUPPORT
        max_length = request.max_length if given("max_length") else defaults.MAX_LENGTH
        min_days = max(request.min_days, 1) if given("min_days") else defaults.MIN_DAYS
        if not 0 < min_support <= 1:
            raise InputError("min_support must be above 0 and at most 1")
        if not 2 <= max_length <= MAX_LENGTH:
            raise InputError(f"max_length must be 2 to {MAX_LENGTH:,}")

        timeline = Timeline(decode(request.events), chosen_only=True)
        observed_days = len(timeline.observed_days)
        response = MineRoutinesResponse(
            observed_days=observed_days, repairs=encode_repairs(timeline.repairs)
        )
        if observed_days < min_days:
            hours = (timeline.now - timeline.first) / HOUR
            response.explanation = (
                f"too few days to find routines: the log has {observed_days} day(s) with data "
                f"({hours:.0f} hours from first to last event) and {min_days} are needed; "
                "collect more, or lower min_days (--min-days)"
            )
            return response

        # The margin keeps 0.28 of 25 days at 7, though the product is a shade above it.
        support_days = max(math.ceil(min_support * observed_days - 1e-9), 1)
        sequence = screen_sequence(timeline)
        levels = frequent_runs(
            sequence.token,
            sequence.day,
            token_count=len(sequence.names),
            min_days=support_days,
            max_length=max_length,
        )
        routines = routines_in(sequence, levels, closed=not request.all_patterns)
        if not routines:
            response.explanation = (
                f"no run of two or more screens recurs within a session on {support_days} of the "
                f"{observed_days} observed days; lower min_support (--min-support)"
            )
        if request.fold:
            routines, variants = fold(sequence, levels, routines)
        else:
            variants = [0] * len(routines)
        _check_size(routines, with_occurrences=request.with_occurrences)
        rows = zip(routines, variants, *profile(timeline, sequence, routines), strict=True)
        for (screens, days, steps), variant_count, start_hour, end_hour, lift in rows:
            routine = response.routines.add(
                screens=screens,
                days=days,
                count=len(steps),
                usual_start_hour=start_hour,
                usual_end_hour=end_hour,
                lift=lift,
                variants=variant_count,
            )
            if request.with_occurrences:
                starts, ends = sequence.span(timeline, steps, length=len(screens))
                pack(routine, starts_unix_ms=starts, ends_unix_ms=ends)
        return response

    def count_routines(self, request: CountRoutinesRequest) -> CountRoutinesResponse:
        check_limit("patterns", len(request.patterns), most=MAX_PATTERNS_COUNTED, unit="values")
        for index, pattern in enumerate(request.patterns):
            if len(pattern.screens) < 2:
                raise InputError(f"patterns[{index}] needs two screens or more")
            check_limit(f"patterns[{index}]", len(pattern.screens), most=MAX_LENGTH, unit="screens")

        timeline = Timeline(decode(request.events), chosen_only=True)
        patterns = [pattern.screens[:] for pattern in request.patterns]
        days, counts = count_patterns(screen_sequence(timeline), patterns)
        return CountRoutinesResponse(
            days=days,
            counts=counts,
            observed_days=len(timeline.observed_days),
            repairs=encode_repairs(timeline.repairs),
        )

    def find_habits(self, request: FindHabitsRequest) -> FindHabitsResponse:
        # Imported here, so that `dayloom routines` does not wait for its many kernels to load.
        from dayloom_routines.habits.answer import answer_habits

        return answer_habits(request)

    def observe(self, request: object, response: object) -> dict[str, float]:
        if isinstance(response, MineRoutinesResponse):
            return {"routines": len(response.routines)}
        return {}


def _check_size(routines: list[Routine], *, with_occurrences: bool) -> None:
    name_bytes = sum(sum(map(len, routine.screens)) for routine in routines)
    check_limit(
        "the answer", name_bytes, most=MAX_NAME_BYTES, unit="bytes", advice="lower max_length"
    )
    if with_occurrences:
        check_limit(
            "the answer",
            sum(len(routine.steps) for routine in routines),
            most=MAX_OCCURRENCES,
            unit="occurrences",
            advice="send fewer days",
        )
