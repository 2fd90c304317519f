"""A frozen ResNet on an x86 CPU, as a chain of oneDNN convolutions.

Each convolution has its weights laid out once, and adds the shortcut and applies ReLU as it writes
its result. These are the operators that `torch.compile` would choose, without its minutes of
compiling or its need for a C++ compiler. They are private, so pyproject.toml caps PyTorch.

It stays in float32. Lower precision is faster, but moves probabilities by more than 0.02.
"""

from typing import Any

import torch
from torch import Tensor, nn


def can_fuse(resnet: Any) -> bool:
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return is_x86 and torch.backends.mkldnn.is_available() and resnet.config.hidden_act == "relu"


class FusedResNet:
    def __init__(self, resnet: Any) -> None:
        """`resnet` is transformers' ResNetModel, with its batch norms folded away."""
        self._stem = _Convolution(resnet.embedder.embedder.convolution)
        self._pool = resnet.embedder.pooler
        self._blocks = [_Block(block) for stage in resnet.encoder.stages for block in stage.layers]

    def __call__(self, images: Tensor) -> Tensor:
        maps = self._pool(self._stem(images, activation="relu"))
        for block in self._blocks:
            maps = block(maps)
        return maps


class _Block:
    def __init__(self, block: Any) -> None:
        self._layers = [_Convolution(layer.convolution) for layer in block.layer]
        self._shortcut = None
        if not isinstance(block.shortcut, nn.Identity):
            self._shortcut = _Convolution(block.shortcut.convolution)

    def __call__(self, maps: Tensor) -> Tensor:
        """It may write over `maps`."""
        shortcut = self._shortcut(maps, activation="none") if self._shortcut else maps
        for layer in self._layers[:-1]:
            maps = layer(maps, activation="relu")
        return self._layers[-1].add_into(shortcut, maps)


class _Convolution:
    def __init__(self, plain: Any) -> None:
        self._geometry = (plain.padding, plain.stride, plain.dilation, plain.groups)
        self._plain_weight = plain.weight
        self._weight: Tensor | None = None
        self._bias = plain.bias

    def _weight_for(self, maps: Tensor) -> Tensor:
        """The best layout depends on the input's size. Any layout gives the right result."""
        if self._weight is None:
            self._weight = torch.ops.mkldnn._reorder_convolution_weight(
                self._plain_weight, *self._geometry, maps.shape
            )
        return self._weight

    def __call__(self, maps: Tensor, *, activation: str) -> Tensor:
        return torch.ops.mkldnn._convolution_pointwise.default(
            maps, self._weight_for(maps), self._bias, *self._geometry, activation, [], None
        )

    def add_into(self, shortcut: Tensor, maps: Tensor) -> Tensor:
        """ReLU of the shortcut plus the convolution, written over the shortcut."""
        add_then_relu: tuple[Any, ...] = ("add", None, "relu", [], None)
        return torch.ops.mkldnn._convolution_pointwise_.binary(
            shortcut, maps, self._weight_for(maps), self._bias, *self._geometry, *add_then_relu
        )
