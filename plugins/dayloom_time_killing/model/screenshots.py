"""Screenshots as pixels, and their feature maps as frames. Nothing here writes or logs an image."""

import io
from collections.abc import Callable, Sequence
from typing import IO

import numpy as np
from PIL import JpegImagePlugin, PngImagePlugin, WebPImagePlugin
from PIL.Image import Image, Resampling

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError
from dayloom.limits import check_limit
from dayloom_time_killing.features.samples import MAX_SCREENSHOT_BYTES, MAX_SCREENSHOTS

SIDE = 224
MAX_MEGAPIXELS = 16
# A blank screenshot takes a few bytes to send, and as long as any other to work on.
MAX_BLANK_SCREENSHOTS = 16
_BLANK_BYTES = 1_024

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


def frames_of(maps: Floats) -> Floats:
    """Each map's mean, at the precision in which it travels in a window."""
    return maps.mean(axis=(-2, -1)).astype(np.float16)
