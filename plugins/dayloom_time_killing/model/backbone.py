"""The frozen ResNet that turns screenshots into feature maps."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError, NotReadyError
from dayloom.learning.torch_loop import seeded
from dayloom.learning.torch_weights import load_weights, save_weights
from dayloom_time_killing.model.fused_resnet import FusedResNet, can_fuse

PRETRAINED = "microsoft/resnet-50"
UNTRAINED = "untrained"  # A tiny ResNet with random weights, for trying things without a download.

_CONFIG_FILE, _WEIGHTS_FILE = "backbone.json", "backbone.safetensors"
_CONFIG_KEYS = (
    "embedding_size",
    "hidden_sizes",
    "depths",
    "layer_type",
    "hidden_act",
    "downsample_in_first_stage",
    "downsample_in_bottleneck",
)
_IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
_IMAGENET_STD = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
# On a CPU, a batch saves under a tenth. On a GPU, one image leaves most of it idle.
_IMAGES_AT_ONCE_ON_A_GPU = 64


class BackboneFiles(NamedTuple):
    """A model holds its own copy, so that a server downloads nothing."""

    config: bytes
    weights: bytes
    id: str

    @classmethod
    def fetch(cls, name: str) -> Self:
        """From the Hugging Face hub or its cache, a folder, or UNTRAINED."""
        from transformers import ResNetConfig, ResNetModel, logging

        if name == UNTRAINED:
            tiny = ResNetConfig(
                layer_type="basic", embedding_size=8, hidden_sizes=[8, 16, 32, 64], depths=[1] * 4
            )
            with seeded(0):
                network = ResNetModel(tiny)
        else:
            logging.set_verbosity_error()  # It would report the unused ImageNet classifier.
            logging.disable_progress_bar()
            try:
                network, loading = ResNetModel.from_pretrained(
                    name, use_safetensors=True, output_loading_info=True
                )
            except (OSError, ValueError, RuntimeError) as error:
                advice = f"run `hf download {PRETRAINED}`, or name a folder with --set backbone="
                raise NotReadyError(f"backbone {name} cannot be loaded; {advice}") from error
            if loading["missing_keys"]:
                raise InputError(f"backbone {name} is not a ResNet in transformers' format")
        config = json.dumps({key: getattr(network.config, key) for key in _CONFIG_KEYS}).encode()
        weights = save_weights(network.half())
        return cls(
            config=config, weights=weights, id=hashlib.sha256(config + weights).hexdigest()[:16]
        )

    @classmethod
    def of(cls, files: Mapping[str, bytes], id: str) -> Self:
        return cls(config=files[_CONFIG_FILE], weights=files[_WEIGHTS_FILE], id=id)

    def files(self) -> dict[str, bytes]:
        return {_CONFIG_FILE: self.config, _WEIGHTS_FILE: self.weights}


class Backbone:
    def __init__(self, files: BackboneFiles, device: torch.device) -> None:
        self._device = device
        self.images_at_once = 1 if device.type == "cpu" else _IMAGES_AT_ONCE_ON_A_GPU
        resnet = plain_resnet(files).to(device)
        self._run: Callable[[Tensor], Tensor]
        if device.type == "cpu" and can_fuse(resnet):
            self._run = FusedResNet(resnet)
        else:
            self._run = lambda images: resnet(images).last_hidden_state

    @torch.inference_mode()
    def maps(self, images: Ints) -> Floats:
        """The last feature maps of images from `pixels`: image, channel, row, column."""
        return self._run(normalised(images, self._device)).cpu().numpy()


def plain_resnet(files: BackboneFiles) -> Any:
    """transformers' ResNetModel, on the CPU and ready to answer."""
    from transformers import ResNetConfig, ResNetModel

    config = ResNetConfig(**json.loads(files.config))
    with torch.device("meta"):  # Drawing random weights would take longer than loading.
        empty = ResNetModel(config)
    resnet = load_weights(empty.to_empty(device="cpu"), files.weights)
    # The network is frozen, so each batch norm folds into its convolution, which is faster.
    for layer in list(resnet.modules()):
        if hasattr(layer, "convolution"):
            layer.convolution = nn.utils.fuse_conv_bn_eval(layer.convolution, layer.normalization)
            layer.normalization = nn.Identity()
    return resnet.to(memory_format=torch.channels_last)


def normalised(images: Ints, device: torch.device) -> Tensor:
    """Images from `pixels` as the ResNet takes them. They travel to the device as bytes."""
    channels_first = torch.from_numpy(images).to(device).permute(0, 3, 1, 2)
    scaled = (channels_first / 255 - _IMAGENET_MEAN.to(device)) / _IMAGENET_STD.to(device)
    return scaled.contiguous(memory_format=torch.channels_last)
