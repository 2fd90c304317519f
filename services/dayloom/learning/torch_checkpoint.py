"""The torch loop's record of its epochs, from which a killed run resumes."""

import json
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from dayloom.files import replacing
from dayloom.learning.torch_weights import snapshot

_LEAST_GAIN = 1e-4  # A smaller rise in the validation score is no improvement.


class Checkpoint:
    """How far one stage has come. With a folder, it survives the process."""

    def __init__(
        self,
        *,
        network: nn.Module,
        optimizer: torch.optim.Optimizer,
        folder: Path | None,
        stage: str,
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
        if not self.scores or score > self.best_score + _LEAST_GAIN:
            self.best = snapshot(self._network)
            self._best_epoch = len(self.scores)
        self.scores.append(score)
        if self._file:
            self._save(self._file)

    def _save(self, file: Path) -> None:
        """One file holds the latest weights, the best ones, and each parameter's moments."""
        moments = self._optimizer.state_dict()["state"]
        parts = {"latest": snapshot(self._network), "best": self.best, **moments}
        tensors = {
            f"{part}/{name}": tensor.cpu()
            for part, named in parts.items()
            for name, tensor in named.items()
        }
        metadata = {"epochs": json.dumps([self._best_epoch, self.scores])}
        with replacing(file) as scratch:
            scratch.write_bytes(save(tensors, metadata))  # Its own writer hides a full disk.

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
        self.best = best
        self._best_epoch = best_epoch
        self.scores = scores


def _shapes(weights: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in weights.items()}
