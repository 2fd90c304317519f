"""The paper's networks (section 4): two encoders, and attention that fuses them.

The names of layers and buffers are the names of stored weights, so they must not change.
`sensor_network.py` scores the sensor encoder without PyTorch, so the two change together.
"""

import numpy as np
import torch
from torch import Tensor, nn

from dayloom.arrays import Floats
from dayloom_time_killing.model.shape import ENCODED, FACTORS, LSTM_LAYERS, OUTLIER, Shape


class Standardise(nn.Module):
    mean: Tensor
    spread: Tensor  # The standard deviation.

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def fit(self, rows: Floats) -> None:
        known = np.ma.masked_invalid(rows.astype(np.float32))
        deviation = known.std(axis=0).filled(0)
        self.mean.copy_(torch.from_numpy(known.mean(axis=0).filled(0)))
        # What never varied in training has untrained weights, so it must stay at zero.
        self.spread.copy_(torch.from_numpy(np.where(deviation > 1e-4, deviation, np.inf)))

    def forward(self, rows: Tensor) -> Tensor:
        return ((rows - self.mean) / self.spread).nan_to_num().clamp(-OUTLIER, OUTLIER)


class DeepFM(nn.Module):
    """One sample as a vector: linear terms, factorised pairs and a deep part, on one embedding."""

    offsets: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        numbers, fields = shape.numbers, len(shape.values)
        self.register_buffer("offsets", torch.tensor([0, *shape.values[:-1]]).cumsum(0))
        self.standardise = Standardise(numbers)
        self.field_factors = nn.Embedding(sum(shape.values), FACTORS)
        nn.init.normal_(self.field_factors.weight, std=0.5)
        self.number_factors = nn.Parameter(torch.randn(numbers, FACTORS) * 0.05)
        inputs = 2 * numbers + fields * FACTORS
        self.linear = nn.Linear(inputs, FACTORS)
        self.deep = nn.Sequential(
            nn.Linear(inputs, shape.width), nn.ReLU(), nn.Dropout(shape.dropout)
        )
        self.join = nn.Linear(2 * FACTORS + shape.width, shape.width)

    def forward(self, numbers: Tensor, codes: Tensor) -> Tensor:
        scaled = self.standardise(numbers.log1p())
        factors = self.field_factors(codes + self.offsets)
        # All pairwise products at once: half of the square of the sum less the sum of the squares.
        summed = factors.sum(1) + scaled @ self.number_factors
        squared = factors.square().sum(1) + scaled.square() @ self.number_factors.square()
        pairs = (summed.square() - squared) / (2 * codes.shape[1])
        missing = numbers.isnan() | self.standardise.spread.isinf()
        inputs = torch.cat([scaled, missing, factors.flatten(1)], 1)
        return self.join(torch.cat([self.linear(inputs), pairs, self.deep(inputs)], 1))


class Projection(nn.Module):
    """One encoded screenshot as a vector."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.standardise = Standardise(shape.frame_width)
        self.dropout = nn.Dropout(shape.dropout)
        self.linear = nn.Linear(shape.frame_width, shape.width)

    def forward(self, frames: Tensor) -> Tensor:
        return self.linear(self.dropout(self.standardise(frames.float())))


class Encoder(nn.Module):
    """A moment's seven samples or screenshots as one vector, and a verdict from that alone."""

    def __init__(self, each: DeepFM | Projection, shape: Shape) -> None:
        super().__init__()
        self.each = each
        self.lstm = nn.LSTM(shape.width, shape.hidden, num_layers=LSTM_LAYERS, batch_first=True)
        self.out = nn.Linear(shape.hidden + 2 * shape.width, ENCODED)
        self.verdict = nn.Linear(ENCODED, 1)

    def forward(self, slots: Tensor, *rows: Tensor) -> Tensor:
        """`slots` point into `rows`; -1 is padding."""
        vectors = nn.functional.pad(self.each(*rows), (0, 0, 0, 1))  # Slot -1 finds a row of zeros.
        steps = vectors[slots]
        mean = steps.sum(1) / (slots >= 0).sum(1, keepdim=True).clamp(min=1)
        states, _ = self.lstm(steps)
        # The path around the LSTM lets it learn in a few epochs, not dozens.
        return self.out(torch.cat([states[:, -1], steps[:, -1], mean], 1)).relu()


class Fusion(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention = nn.Sequential(
            nn.Linear(2 * ENCODED, shape.width),
            nn.ReLU(),
            nn.Linear(shape.width, 2 * ENCODED),
            nn.Sigmoid(),
        )
        self.verdict = nn.Sequential(
            nn.Linear(4 * ENCODED, shape.width),
            nn.ReLU(),
            nn.Dropout(shape.dropout),
            nn.Linear(shape.width, 1),
        )

    def forward(self, sensors: Tensor, screens: Tensor) -> Tensor:
        both = torch.cat([sensors, screens], 1)
        return self.verdict(torch.cat([self.attention(both) * both, both], 1))


class Networks(nn.Module):
    """Everything that one group trains."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.sensors = Encoder(DeepFM(shape), shape)
        if shape.frame_width:
            self.screens = Encoder(Projection(shape), shape)
            self.fusion = Fusion(shape)
