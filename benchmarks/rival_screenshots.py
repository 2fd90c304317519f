"""Time-killing with its ResNet in plain PyTorch, behind BentoML's adaptive batching.

All else is Dayloom's own handler, so the rival has its features, window and quick JPEG decoding.
"""

import base64
import os

import bentoml
import numpy as np
import torch

import dayloom
from dayloom.v1.time_killing_pb2 import DetectTimeKillingRequest
from dayloom_time_killing import PLUGIN
from dayloom_time_killing.model.backbone import BackboneFiles, normalised, plain_resnet
from dayloom_time_killing.model.screenshots import frames_of, pixels
from dayloom_time_killing.service import Encoded, TimeKilling

WORKERS, THREADS, BATCH = map(int, os.environ["RIVAL_SETTINGS"].split(","))


class GivenFrames(TimeKilling):
    """Answers a request of one sample, whose screenshot the batch has encoded."""

    frame = None

    def _encode(self, samples, window, *, needs_maps):
        return Encoded(frames={0: self.frame}, maps={}, last_screenshot=b"")


@bentoml.service(
    workers=WORKERS, metrics={"enabled": False}, logging={"access": {"enabled": False}}
)
class Bento:
    def __init__(self):
        torch.set_num_threads(THREADS)
        model = dayloom.Local().host(PLUGIN.service).model
        self.handler = GivenFrames(model)
        # With its batch norms folded and its channels last, as plain PyTorch is fastest.
        self.resnet = plain_resnet(BackboneFiles.of(model.files, id=""))

    @bentoml.api(batchable=True, max_batch_size=BATCH, max_latency_ms=60_000)
    def detect(self, encoded: list[str]) -> list[str]:
        requests = [DetectTimeKillingRequest.FromString(base64.b64decode(each)) for each in encoded]
        images = np.stack([pixels(each.samples[0].screenshot, "screenshot") for each in requests])
        with torch.inference_mode():
            maps = self.resnet(normalised(images, torch.device("cpu"))).last_hidden_state
        responses = []
        for request, frame in zip(requests, frames_of(maps.numpy()), strict=True):
            self.handler.frame = frame
            response = self.handler.detect_time_killing(request)
            responses.append(base64.b64encode(response.SerializeToString()).decode())
        return responses
