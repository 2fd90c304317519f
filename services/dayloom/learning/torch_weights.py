"""A network's weights as safetensors, and the one way that a request runs a network."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from dayloom.errors import ModelError

Network = TypeVar("Network", bound=nn.Module)


def snapshot(network: nn.Module) -> dict[str, Tensor]:
    """A copy of the weights on the CPU, wherever the network is."""
    weights = network.state_dict().items()
    return {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in weights}


def save_weights(network: nn.Module) -> bytes:
    return safetensors.torch.save(snapshot(network))


def load_weights(network: Network, saved: bytes) -> Network:
    """The network with these weights, ready to answer."""
    try:
        network.load_state_dict(safetensors.torch.load(saved))
    except (SafetensorError, RuntimeError) as error:
        raise ModelError("a model's weights do not fit its network; train it again") from error
    return network.eval().requires_grad_(False)


def pin_to_one_thread() -> None:
    """For a server, whose calls run side by side. It spares each call the switch below."""
    torch.set_num_threads(1)


@contextmanager
def one_thread() -> Iterator[None]:
    """Run a call on one core, and leave the caller's own setting as it was."""
    threads = torch.get_num_threads()
    if threads == 1:  # Setting it again would empty oneDNN's cache of compiled layers.
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
