"""Screenshots as vectors, by a frozen ResNet. Nothing here writes or logs an image."""

import hashlib
import io
import json
from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, NamedTuple, Self

import numpy as np
import torch
from PIL import JpegImagePlugin, PngImagePlugin, WebPImagePlugin
from PIL.Image import Image, Resampling
from torch import Tensor, nn

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError, NotReadyError
from dayloom.learning.torch_loop import device_of, seeded
from dayloom.learning.torch_weights import load_weights, save_weights
from dayloom.limits import check_limit
from dayloom_time_killing.features.samples import MAX_SCREENSHOT_BYTES, MAX_SCREENSHOTS

PRETRAINED = "microsoft/resnet-50"
UNTRAINED = "untrained"  # A tiny ResNet with random weights, for trying things without a download.
SIDE = 224
MAX_MEGAPIXELS = 16
# A blank screenshot takes a few bytes to send, and as long as any other to work on.
MAX_BLANK_SCREENSHOTS = 16
_BLANK_BYTES = 1_024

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
# `Image.open` would apply Pillow's own size limit, with a warning, before ours.
_FORMATS: dict[bytes, Callable[[IO[bytes]], Image]] = {
    b"\xff\xd8": JpegImagePlugin.JpegImageFile,
    b"\x89P": PngImagePlugin.PngImageFile,
    b"RI": WebPImagePlugin.WebPImageFile,
}


def check_count(screenshots: Sequence[bytes]) -> None:
    check_limit("samples", len(screenshots), most=MAX_SCREENSHOTS, unit="screenshots")
    blank = {content for content in screenshots if len(content) < _BLANK_BYTES}
    check_limit(
        "samples",
        len(blank),
        most=MAX_BLANK_SCREENSHOTS,
        unit="different screenshots of under 1 KB",
        advice="send fewer in each call",
    )


def pixels(content: bytes, name: str) -> Ints:
    """The screenshot at 224 x 224, whichever way up it is. Its size is checked from its header."""
    check_limit(name, len(content), most=MAX_SCREENSHOT_BYTES, unit="bytes")
    try:
        open_image = _FORMATS[content[:2]]
        image = open_image(io.BytesIO(content))
        check_limit(name, image.width * image.height / 1e6, most=MAX_MEGAPIXELS, unit="megapixels")
        image.verify()
        image = open_image(io.BytesIO(content))  # Pillow cannot decode an image that it verified.
        image.draft("RGB", (SIDE, SIDE))  # A JPEG is then decoded at a fraction of its size.
        return np.array(image.convert("RGB").resize((SIDE, SIDE), Resampling.BILINEAR))
    except (KeyError, OSError, SyntaxError, ValueError, IndexError, EOFError):
        raise InputError(f"{name} is not a whole JPEG, PNG or WebP image") from None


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


class Backbone(nn.Module):
    def __init__(self, files: BackboneFiles) -> None:
        from transformers import ResNetConfig, ResNetModel

        super().__init__()
        config = ResNetConfig(**json.loads(files.config))
        with torch.device("meta"):  # Drawing random weights would take longer than loading.
            empty = ResNetModel(config)
        self.resnet: Any = load_weights(empty.to_empty(device="cpu"), files.weights)
        # The network is frozen, so each batch norm folds into its convolution, which is faster.
        for layer in list(self.resnet.modules()):
            if hasattr(layer, "convolution"):
                layer.convolution = nn.utils.fuse_conv_bn_eval(
                    layer.convolution, layer.normalization
                )
                layer.normalization = nn.Identity()
        self.resnet.to(memory_format=torch.channels_last)

    @torch.no_grad()
    def maps(self, images: Ints) -> Tensor:
        """The last feature maps of images from `pixels`: image, channel, row, column."""
        channels_first = torch.from_numpy(images).permute(0, 3, 1, 2)
        scaled = (channels_first / 255 - _IMAGENET_MEAN) / _IMAGENET_STD
        return self.resnet(scaled.to(device_of(self))).last_hidden_state.cpu()


def frames_of(maps: Tensor) -> Floats:
    """Each map's mean, at the precision in which it travels in a window."""
    return maps.mean(dim=(2, 3)).half().numpy()
