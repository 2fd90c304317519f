"""What the timeline's kernels repair. They count each in an array, at the fault's number."""

from enum import IntEnum


class Fault(IntEnum):
    NO_OPEN = 0
    SILENT = 1
    UNFINISHED = 2
    DARK = 3
    MISSED_LOCK = 4
    GAP = 5
    SECONDS_CUT = 6


DESCRIPTIONS = (
    "closes dropped for having no open",
    "uses cut at their last event before three hours of silence",
    "uses cut at their last event before a start-up or the end of the log",
    "opens with the screen off given no duration",
    "periods ended at their last event for a missed lock or screen off",
    "gaps in the log, counted as neither use nor coverage",
    "seconds cut from the log's own durations by what overlaps them",
)
FAULT_COUNT = len(Fault)
