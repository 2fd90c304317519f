"""Defaults and options that the commands and the service share."""

from typing import Annotated

MIN_COVERAGE = 0.8
MAX_GAP_HOURS = 16.0
MIN_HISTORY_DAYS = 5  # A week of log, less its first day, which is partial, and today.

MinCoverage = Annotated[float, "To be valid, the logger must be on for this share of the time."]
MaxGapHours = Annotated[float, "To be valid, the log must never be silent for longer than this."]
