"""The training loop of every PyTorch model: devices, early stopping, checkpoints and reporting."""

import math
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.learning.fitting import Fitting
from dayloom.learning.parameters import Bounds
from dayloom.learning.torch_checkpoint import Checkpoint

_MAX_GRADIENT_NORM = 5.0


def choose_device(name: str = "auto") -> torch.device:
    """A CUDA GPU where there is one, or else the CPU; or the device named."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.ones(1, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"device {name!r} is not available; use auto, cpu or cuda") from None


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw the same numbers each time, and leave the caller's generator as it was."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


# For the `valid` of a trainer whose parameters make a `Schedule`.
VALID_SCHEDULE = {
    "epochs": Bounds(at_least=1),
    "patience": Bounds(at_least=1),
    "batch_size": Bounds(at_least=1),
    "learning_rate": Bounds(above=0),
    "weight_decay": Bounds(at_least=0),
}


@dataclass(frozen=True)
class Schedule:
    epochs: int
    patience: int  # Epochs without a better validation score before training stops.
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.01
    device: str = "auto"

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Self:
        """From a trainer's parameters of the same names."""
        return cls(**{each.name: params[each.name] for each in fields(cls) if each.name in params})


@dataclass
class Loop:
    """Trains the networks of one fit, one stage after another."""

    schedule: Schedule
    fitting: Fitting
    _best_reported: float = field(default=-math.inf, init=False)

    def train(
        self,
        stage: str,
        network: nn.Module,
        examples: int,
        loss: Callable[[Ints], Tensor],
        validate: Callable[[], float],
        *,
        reports: bool = True,
    ) -> float:
        """Leave the network on the CPU with its best epoch's weights, and return that score.

        `loss` takes the numbers of a batch's examples. `validate` scores higher for better. Tune
        hears the best score of all stages so far; `reports` is false for one on another scale.
        """
        schedule, device = self.schedule, choose_device(self.schedule.device)
        network.to(device)
        optimizer = torch.optim.AdamW(
            network.parameters(), lr=schedule.learning_rate, weight_decay=schedule.weight_decay
        )
        # A GPU trains in half precision. Gradients need scaling only where that is float16.
        on_gpu, half = device.type == "cuda", _autocast_type(device)
        scaler = torch.amp.GradScaler(device.type, enabled=half is torch.float16)
        state = Checkpoint(
            network=network, optimizer=optimizer, folder=self.fitting.checkpoints, stage=stage
        )
        state.resume()
        while len(state.scores) < schedule.epochs and state.epochs_since_best < schedule.patience:
            # A seed for each epoch makes a resumed run the same as an unbroken one.
            seed = zlib.crc32(f"{self.fitting.seed}/{stage}/{len(state.scores)}".encode())
            order = np.random.default_rng(seed).permutation(examples)
            network.train()
            with seeded(seed):
                for batch in np.array_split(order, math.ceil(examples / schedule.batch_size)):
                    with torch.autocast(device.type, dtype=half, enabled=on_gpu):
                        batch_loss = loss(batch)
                    optimizer.zero_grad()
                    scaler.scale(batch_loss).backward()
                    scaler.unscale_(optimizer)
                    nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
                    scaler.step(optimizer)
                    scaler.update()
            network.eval()
            with torch.no_grad():
                score = validate()
            if not math.isfinite(score):
                if state.scores:
                    break  # It diverged late, so keep the best epoch so far.
                raise InputError(f"training the {stage} diverged; lower learning_rate")
            state.record(score)
            self.fitting.progress(f"{stage}, epoch {len(state.scores)}, validation {score:.3f}")
            if reports:
                self._best_reported = max(self._best_reported, state.best_score)
                self.fitting.report(self._best_reported)
        network.to("cpu").eval().load_state_dict(state.best)
        network.zero_grad()
        return state.best_score


def _autocast_type(device: torch.device) -> torch.dtype:
    older_gpu = device.type == "cuda" and not torch.cuda.is_bf16_supported(False)
    return torch.float16 if older_gpu else torch.bfloat16
