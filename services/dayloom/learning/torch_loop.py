"""The training loop of every PyTorch model: devices, early stopping, checkpoints and reporting."""

import json
import math
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.files import replacing
from dayloom.learning.fitting import Fitting
from dayloom.learning.parameters import Bounds
from dayloom.learning.torch_weights import snapshot

_MAX_GRADIENT_NORM = 5.0
_LEAST_GAIN = 1e-4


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
            network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay
        )
        scaler = torch.amp.GradScaler(device.type, enabled=_autocast_type(device) is torch.float16)
        state = _State(network, optimizer, self.fitting.checkpoints, stage)
        state.resume()
        while len(state.scores) < schedule.epochs and state.epochs_since_best < schedule.patience:
            # A seed for each epoch makes a resumed run the same as an unbroken one.
            seed = zlib.crc32(f"{self.fitting.seed}/{stage}/{len(state.scores)}".encode())
            order = np.random.default_rng(seed).permutation(examples)
            network.train()
            with seeded(seed):
                for batch in np.array_split(order, math.ceil(examples / schedule.batch_size)):
                    with torch.autocast(device.type, _autocast_type(device), device.type == "cuda"):
                        error = loss(batch)
                    optimizer.zero_grad()
                    scaler.scale(error).backward()
                    scaler.unscale_(optimizer)
                    nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
                    scaler.step(optimizer)
                    scaler.update()
            network.eval()
            with torch.no_grad():
                score = validate()
            if not math.isfinite(score):
                if state.scores:
                    break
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


class _State:
    """How far one stage has come. With a folder, it survives the process."""

    def __init__(
        self, network: nn.Module, optimizer: torch.optim.Optimizer, folder: Path | None, stage: str
    ) -> None:
        self._network, self._optimizer = network, optimizer
        self._file = folder / f"{stage}.safetensors" if folder else None
        self.scores: list[float] = []
        self.best: dict[str, Tensor] = {}
        self._best_epoch = 0

    @property
    def best_score(self) -> float:
        return self.scores[self._best_epoch]

    @property
    def epochs_since_best(self) -> int:
        return len(self.scores) - 1 - self._best_epoch

    def record(self, score: float) -> None:
        latest = snapshot(self._network)
        if not self.scores or score > self.best_score + _LEAST_GAIN:
            self.best, self._best_epoch = snapshot(self._network), len(self.scores)
        self.scores.append(score)
        if self._file:
            parts = {"latest": latest, "best": self.best, **self._optimizer.state_dict()["state"]}
            tensors = {
                f"{part}/{name}": t.cpu() for part in parts for name, t in parts[part].items()
            }
            with replacing(self._file) as scratch:
                save_file(tensors, scratch, {"epochs": json.dumps([self._best_epoch, self.scores])})

    def resume(self) -> None:
        """Go on from the checkpoint. One that is damaged or does not fit is passed over."""
        if not self._file or not self._file.exists():
            return
        parts: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(self._file, "pt") as saved:
                best_epoch, scores = json.loads(saved.metadata()["epochs"])
                for key in saved.keys():  # noqa: SIM118 (it is not a mapping)
                    part, _, name = key.partition("/")
                    parts.setdefault(part, {})[name] = saved.get_tensor(key).clone()
        except SafetensorError:
            return
        latest, best = parts.pop("latest"), parts.pop("best")
        if _shapes(latest) != _shapes(self._network.state_dict()):
            return
        self._network.load_state_dict(latest)
        moments = {int(parameter): tensors for parameter, tensors in parts.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        self.best, self._best_epoch, self.scores = best, best_epoch, scores


def _shapes(weights: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in weights.items()}
