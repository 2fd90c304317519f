"""The sizes of a model's networks."""

from collections.abc import Sequence
from typing import NamedTuple

ENCODED = 256  # The width of an encoder's output.
FACTORS = 8  # Of the factorisation machine.
LSTM_LAYERS = 3
OUTLIER = 5.0  # Standard deviations. Inputs are clipped there.


class Shape(NamedTuple):
    numbers: int  # How many numeric features a sample has.
    values: Sequence[int]  # How many each field has, "unknown" included.
    frame_width: int  # 0 without screenshots.
    width: int  # Of a sample's vector.
    hidden: int  # Of the LSTMs.
    dropout: float
