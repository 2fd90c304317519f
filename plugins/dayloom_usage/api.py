"""What other plugins may use, in process."""

from dayloom_usage.measures.keystrokes import Keystrokes, Typing
from dayloom_usage.measures.notifications import response_seconds
from dayloom_usage.measures.statistics import Statistics, statistics_by_cell

__all__ = ["Keystrokes", "Statistics", "Typing", "response_seconds", "statistics_by_cell"]
