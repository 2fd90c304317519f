"""What other plugins may use of routine mining."""

from dayloom_routines.miner import Routine, mine
from dayloom_routines.sequence import END, ScreenSequence, screen_sequence

__all__ = ["END", "Routine", "ScreenSequence", "mine", "screen_sequence"]
