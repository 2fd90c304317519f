"""The layers of HAN and HURA. Each takes padded sequences, and a mask of their `real` steps."""

import torch
from torch import Tensor, nn


class Attention(nn.Module):
    """Equations 7.1 to 7.3: a sequence's weighted mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weigh = nn.Sequential(
            nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False)
        )

    def forward(self, steps: Tensor, real: Tensor) -> Tensor:
        weights = self.weigh(steps).masked_fill(~real[..., None], -torch.inf).softmax(1)
        return (weights * steps).sum(1)


class BidirectionalGRU(nn.Module):
    """A bidirectional GRU that padding does not reach. Packed sequences train far slower."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.GRU(inputs, hidden, batch_first=True)
        self.backwards = nn.GRU(inputs, hidden, batch_first=True)

    def forward(self, steps: Tensor, real: Tensor) -> Tensor:
        position = torch.arange(real.shape[1], device=real.device)
        # These positions reverse each sequence's real steps, and leave its padding at the end.
        mirror = (real.sum(1, keepdim=True) - 1 - position).clamp(min=0)[..., None]
        backwards, _ = self.backwards(steps.take_along_dim(mirror, 1))
        forwards, _ = self.forwards(steps)
        return torch.cat([forwards, backwards.take_along_dim(mirror, 1)], 2)


class Convolution(nn.Module):
    def __init__(self, inputs: int, filters: int) -> None:
        super().__init__()
        self.filters = nn.Conv1d(inputs, filters, kernel_size=3, padding=1)

    def forward(self, steps: Tensor, real: Tensor) -> Tensor:
        masked = steps * real[..., None]
        return self.filters(masked.mT).mT.relu()
