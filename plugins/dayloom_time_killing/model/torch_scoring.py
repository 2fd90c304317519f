"""Runs the networks in PyTorch, on whichever device holds their weights."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dayloom.arrays import Floats
from dayloom.learning.torch_loop import device_of
from dayloom.learning.torch_weights import load_weights, one_thread
from dayloom_time_killing.model.moments import Moments
from dayloom_time_killing.model.networks import Networks
from dayloom_time_killing.model.shape import Shape
from dayloom_time_killing.model.systems import SCREENS, SENSORS


def _tensors_for(network: nn.Module, arrays: Sequence[NDArray[Any]]) -> list[Tensor]:
    device = device_of(network)
    return [torch.from_numpy(array).to(device) for array in arrays]


def encode_sensors(networks: Networks, moments: Moments) -> Tensor:
    return networks.sensors(*_tensors_for(networks.sensors, moments.for_sensors()))


def encode_screens(networks: Networks, moments: Moments) -> Tensor:
    return networks.screens(*_tensors_for(networks.screens, moments.for_screens()))


def network_logits(networks: Networks, system: str, moments: Moments) -> Tensor:
    if system == SENSORS:
        logits = networks.sensors.verdict(encode_sensors(networks, moments))
    elif system == SCREENS:
        logits = networks.screens.verdict(encode_screens(networks, moments))
    else:
        logits = networks.fusion(
            encode_sensors(networks, moments), encode_screens(networks, moments)
        )
    return logits.squeeze(1)


class TrainedNetworks:
    """An expert's networks on one device. They take and give arrays."""

    def __init__(self, shape: Shape, weights: bytes, device: str) -> None:
        self._networks = load_weights(Networks(shape), weights).to(device)

    def logits(self, system: str, moments: Moments) -> Floats:
        with one_thread(), torch.inference_mode():
            return network_logits(self._networks, system, moments).cpu().numpy()

    def frame_gradient(self, system: str, moment: Moments) -> Floats:
        """Of one moment's log-odds, with respect to its last frame. It needs the CPU."""
        networks = self._networks
        slots, frames = _tensors_for(networks, moment.for_screens())
        frames = frames.float().requires_grad_()
        with one_thread(), torch.enable_grad():
            screens = networks.screens(slots, frames)
            if system == SCREENS:
                logit = networks.screens.verdict(screens)
            else:
                logit = networks.fusion(encode_sensors(networks, moment), screens)
            (gradient,) = torch.autograd.grad(logit.sum(), frames)
        return gradient[slots[0, -1]].numpy()
