"""TimeKillingService."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError, LimitError
from dayloom.events.events import Cursor
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode, encode_cursor, encode_repairs, pack
from dayloom.learning.torch_weights import one_thread, pin_to_one_thread
from dayloom.plugin import Model, Servicer
from dayloom.v1.time_killing_pb2 import (
    DetectTimeKillingRequest,
    DetectTimeKillingResponse,
    PhoneSample,
)
from dayloom_time_killing.detector import Detector
from dayloom_time_killing.features import LOOK_BACK, features
from dayloom_time_killing.moments import Moments
from dayloom_time_killing.samples import (
    COLUMNS,
    MAX_SAMPLES,
    MAX_SCREENSHOTS,
    REACH,
    Samples,
    decode_samples,
)
from dayloom_time_killing.screenshots import SIDE, Backbone, BackboneFiles, frames_of, pixels
from dayloom_time_killing.sessions import Activity, times_in_use
from dayloom_time_killing.window import Window, decode_window, encode_window, still_needed


class TimeKilling(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._detector = detector = Detector.from_files(model.files)
        self._origin = detector.origin()
        self._backbone: Backbone | None = None

    def warm_up(self) -> None:
        pin_to_one_thread()
        self.detect_time_killing(DetectTimeKillingRequest(events=encode(example_events())))
        if self._detector.uses_screenshots:
            self._maps(np.zeros((SIDE, SIDE, 3), np.uint8))

    def detect_time_killing(self, request: DetectTimeKillingRequest) -> DetectTimeKillingResponse:
        if len(request.samples) > MAX_SAMPLES:
            raise LimitError(f"samples has more than the limit of {MAX_SAMPLES:,}")
        if not 0 <= request.precision <= 1:
            raise InputError("precision must be from 0 to 1")
        events = decode(request.events)
        window, new = decode_window(request.window, self._origin), decode_samples(request.samples)
        answered = int(window.samples.time.max(initial=0))
        if len(new.time) and new.time[0] <= answered:
            raise InputError("samples[0].time must be later than the samples in window")
        if len(new.time):
            # A sample shows that the log reaches that far, and that an open app is still open.
            events = replace(events, as_of=max(events.as_of or 0, int(new.time[-1])))
        timeline, sent = Timeline(events), events.cursor or Cursor()
        if not len(new.time):
            since = max(answered + 1, sent.answer_from)
            new = Samples.blank(times_in_use(timeline, since, MAX_SAMPLES))

        response = DetectTimeKillingResponse(repairs=encode_repairs(timeline.repairs))
        if len(new.time):
            with one_thread():
                self._answer(request, timeline, window, new, response)
        else:
            response.window.CopyFrom(encode_window(window, self._origin))
            response.cursor.CopyFrom(encode_cursor(sent))
        return response

    def _answer(
        self,
        request: DetectTimeKillingRequest,
        timeline: Timeline,
        window: Window,
        new: Samples,
        response: DetectTimeKillingResponse,
    ) -> None:
        detector, samples = self._detector, window.samples.then(new)
        maps = self._encode(request.samples)
        frame_time = np.append(window.frame_time, new.time[list(maps)])
        frames = np.vstack([window.frames, *map(frames_of, maps.values())])

        activity = Activity(timeline, samples.time)
        moments = self._moments(activity, samples, len(new.time), frame_time, frames)
        starts, session = activity.sessions.start, activity.session[-len(new.time) :]
        uncounted = min(int(starts.searchsorted(window.counted_until)), int(session[0]))
        counts = window.session_counts[None]
        if uncounted < session[-1]:
            finished = activity.traits(slice(uncounted, session[-1]))
            counts = detector.grouping.running_counts(finished, window.session_counts)
        group = detector.grouping.place(counts)[session - uncounted]
        precision = request.precision if request.HasField("precision") else None
        verdicts = detector.judge(moments, group, precision)
        pack(
            response.moments,
            times_unix_ms=new.time,
            probabilities=verdicts.probability,
            alarms=verdicts.alarm,
            used_screenshots=verdicts.used_frames,
            groups=verdicts.expert,
        )
        for at in maps if request.explain else ():
            if verdicts.used_frames[at]:
                expert = detector.experts[verdicts.expert[at]]
                heat = expert.grad_cam(moments.take(slice(at, at + 1)), maps[at][0])
                pack(response.heatmaps.add(sample_index=at, side=len(heat)), values=heat.ravel())

        last, began = int(new.time[-1]), int(starts[session[-1]])
        kept, recent = still_needed(samples, activity.session), frame_time > last - REACH
        window = Window(samples.take(kept), frame_time[recent], frames[recent], counts[-1], began)
        response.window.CopyFrom(encode_window(window, self._origin))
        response.cursor.CopyFrom(encode_cursor(_cursor(timeline, began - LOOK_BACK, last + 1)))

    def _moments(
        self, activity: Activity, samples: Samples, count: int, frame_time: Ints, frames: Floats
    ) -> Moments:
        """Those that end at the last `count` samples."""
        first = int(samples.time.searchsorted(samples.time[-count] - REACH))
        found, recent = features(activity, samples, first), samples.take(slice(first, None))
        slots = recent.slots(np.arange(-count, 0))
        frame = np.full(len(samples.time) + 1, -1)  # The last is for padding.
        frame[samples.time.searchsorted(frame_time)] = np.arange(len(frame_time))
        codes = self._detector.vocabulary.codes(found)
        return Moments(found.numbers, codes, frames, slots, frame[first:][slots])

    def _encode(self, samples: Sequence[PhoneSample]) -> dict[int, Tensor]:
        """The feature maps of each screenshot, by its sample's position."""
        shown = [at for at, sample in enumerate(samples) if sample.screenshot]
        if len(shown) > MAX_SCREENSHOTS:
            raise LimitError(f"samples has more than the limit of {MAX_SCREENSHOTS} screenshots")
        images = {at: pixels(samples[at].screenshot, f"samples[{at}].screenshot") for at in shown}
        wanted = images if self._detector.uses_screenshots else {}
        return {at: self._maps(image) for at, image in wanted.items()}

    def _maps(self, image: Ints) -> Tensor:
        if self._backbone is None:  # Loading takes seconds, which a log without images is spared.
            self._backbone = Backbone(BackboneFiles.of(self.model.files, self._detector.backbone))
        return self._backbone.maps(image[None])

    def observe(
        self, request: DetectTimeKillingRequest, response: DetectTimeKillingResponse
    ) -> dict[str, float]:
        """Of the last moment, so that a batch and a stream look alike."""
        moments = response.moments
        if not moments.probabilities:
            return {}
        return {
            "probability": moments.probabilities[-1],
            "alarm": moments.alarms[-1],
            "used_screenshots": moments.used_screenshots[-1],
            "missing_state_share": float(np.isnan(response.window.states[-len(COLUMNS) :]).mean()),
        }


def _cursor(timeline: Timeline, needed_from: int, answer_from: int) -> Cursor:
    sent = timeline.events.cursor or Cursor()
    signals = timeline.cursor(0).signals
    # A log of samples alone has no sessions of its own to cut between.
    restarts = timeline.restarts if len(timeline.sessions.start) else np.array([needed_from])
    resend_from = restarts[restarts <= needed_from].max(initial=sent.resend_from)
    return Cursor(int(resend_from), answer_from, signals)
