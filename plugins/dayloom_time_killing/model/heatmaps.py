"""Draws Grad-CAM maps over screenshots, on the caller's own machine."""

import io
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import numpy as np

from dayloom.errors import NotReadyError
from dayloom.events.events import SECOND
from dayloom.files import replacing
from dayloom.v1.time_killing_pb2 import Heatmap
from dayloom_time_killing.features.recordings import read_screenshot

_RED = (230, 30, 20)
_OPACITY = 170


def draw(heatmap: Heatmap, *, screenshot: str, folder: Path, person: str, time: int) -> None:
    """Write the screenshot, reddened where it spoke for killing time."""
    try:
        from PIL import Image
    except ImportError:
        raise NotReadyError("--explain needs Pillow, which is in Dayloom's `torch` extra") from None
    image = Image.open(io.BytesIO(read_screenshot(screenshot))).convert("RGB")
    heat = np.reshape(heatmap.values, (heatmap.side, heatmap.side)) * _OPACITY
    mask = Image.fromarray(heat.astype(np.uint8)).resize(image.size, Image.Resampling.BICUBIC)
    image.paste(_RED, mask=mask)
    taken = f"{datetime.fromtimestamp(time // SECOND, UTC):%Y%m%dT%H%M%S}.{time % SECOND:03}Z"
    with replacing(folder / f"{quote(person, safe='')}-{taken}.jpg") as scratch:
        image.save(scratch, "JPEG", quality=90)
