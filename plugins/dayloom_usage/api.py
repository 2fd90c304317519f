"""What other plugins may use, in process."""

from dayloom_usage.measures.episodes import Episodes, app_uses, screen_sessions, unlock_delays
from dayloom_usage.measures.keystrokes import Keystrokes, Typing
from dayloom_usage.measures.notifications import response_seconds
from dayloom_usage.measures.statistics import Statistics, statistics_by_cell

__all__ = [
    "Episodes",
    "Keystrokes",
    "Statistics",
    "Typing",
    "app_uses",
    "response_seconds",
    "screen_sessions",
    "statistics_by_cell",
    "unlock_delays",
]
