"""TimeKillingService."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError
from dayloom.events.events import Cursor
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline, cursors
from dayloom.events.wire import decode, encode, encode_cursor, encode_repairs, pack
from dayloom.plugin import Model, Servicer, current_call
from dayloom.v1.time_killing_pb2 import (
    DetectTimeKillingRequest,
    DetectTimeKillingResponse,
    Heatmap,
    PhoneSample,
)
from dayloom_time_killing.features.samples import (
    COLUMNS,
    MAX_SAMPLES,
    REACH,
    Samples,
    samples_in,
)
from dayloom_time_killing.features.sensors import LOOK_BACK, features
from dayloom_time_killing.features.sessions import Activity, times_in_use
from dayloom_time_killing.features.window import Window, decode_window, encode_window, still_needed
from dayloom_time_killing.model.detector import Detector, Verdicts
from dayloom_time_killing.model.moments import Moments
from dayloom_time_killing.model.screenshots import SIDE, check_count, frames_of, pixels

if TYPE_CHECKING:
    from dayloom_time_killing.model.backbone import Backbone

_METHOD = "DetectTimeKilling"


class Encoded(NamedTuple):
    """A request's screenshots, by the position of their samples."""

    frames: dict[int, Floats]
    maps: dict[int, Floats]  # Without those whose frame came from the window.
    last_screenshot: bytes  # Its SHA-256.


class TimeKilling(Servicer):
    """PyTorch takes seconds to import, so only a server or a screenshot brings it in."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if find_spec("torch") is None:  # Say so now, and not at the first screenshot.
            raise ModuleNotFoundError(name="torch")
        self._detector = Detector.load(model)
        self._origin = self._detector.origin()

    @cached_property
    def _backbone(self) -> "Backbone":
        from dayloom.learning.torch_loop import choose_device
        from dayloom_time_killing.model.backbone import Backbone, BackboneFiles

        files = BackboneFiles.of(self.model.files, self._detector.backbone)
        return Backbone(files, choose_device())

    def warm_up(self) -> None:
        from dayloom.learning.torch_loop import choose_device
        from dayloom.learning.torch_weights import pin_to_one_thread

        pin_to_one_thread()
        self._detector = self._detector.on(choose_device().type)
        for expert in self._detector.experts.values():
            expert.warm_up()
        self.detect_time_killing(DetectTimeKillingRequest(events=encode(example_events())))
        if self._detector.uses_screenshots:
            self._maps([np.zeros((SIDE, SIDE, 3), np.uint8)])

    def detect_time_killing(self, request: DetectTimeKillingRequest) -> DetectTimeKillingResponse:
        new = samples_in(request)
        if not 0 <= request.precision <= 1:
            raise InputError("precision must be from 0 to 1")
        events = decode(request.events)
        window = decode_window(request.window, self._origin)
        answered = int(window.samples.time.max(initial=0))
        if len(new.time) and new.time[0] <= answered:
            first = "samples[0].time" if request.samples else "sample_times_unix_ms[0]"
            raise InputError(
                f"{first} must be later than the samples in window; if the phone's clock "
                "was wrong, send them again with no window and no cursor"
            )
        if len(new.time):
            # A sample shows that the log reaches that far, and that an open app is still open.
            events = replace(events, as_of=max(events.as_of or 0, int(new.time[-1])))
        timeline, sent = Timeline(events), events.cursor or Cursor()
        cursors.check_method_and_time(events, _METHOD)
        _check_answered_moments(timeline)
        if not len(new.time):
            since = max(answered + 1, sent.answer_from)
            new = Samples.blank(times_in_use(timeline, since, most=MAX_SAMPLES))

        if not len(new.time):
            return DetectTimeKillingResponse(
                window=encode_window(window, self._origin),
                cursor=encode_cursor(sent),
                repairs=encode_repairs(timeline.repairs),
            )
        return self._answer(request, timeline=timeline, window=window, new=new)

    def _answer(
        self, request: DetectTimeKillingRequest, *, timeline: Timeline, window: Window, new: Samples
    ) -> DetectTimeKillingResponse:
        encoded = self._encode(request.samples, window, needs_maps=request.explain)
        window = window._replace(samples=window.samples.then(new))
        if encoded.frames:
            window = window._replace(
                frame_time=np.append(window.frame_time, new.time[list(encoded.frames)]),
                frames=np.vstack([window.frames, *encoded.frames.values()]),
                last_screenshot=encoded.last_screenshot,
            )
        activity = Activity(timeline, window.samples.time)
        session = activity.session[-len(new.time) :]
        group, session_counts = self._groups(activity, session, window)
        moments = self._moments(activity, window, count=len(new.time))
        precision = request.precision if request.HasField("precision") else None
        current_call().stop_if_abandoned()
        verdicts = self._detector.judge(moments, group, precision)

        now = int(new.time[-1])
        session_start = int(activity.sessions.start[session[-1]])
        recent = window.frame_time > now - REACH
        next_window = Window(
            samples=window.samples.take(still_needed(window.samples, activity.session)),
            frame_time=window.frame_time[recent],
            frames=window.frames[recent],
            last_screenshot=window.last_screenshot,
            session_counts=session_counts,
            counted_until=session_start,
        )
        cursor = _cursor(timeline, needed_from=session_start - LOOK_BACK, answer_from=now + 1)
        response = DetectTimeKillingResponse(
            window=encode_window(next_window, self._origin),
            cursor=encode_cursor(cursor),
            repairs=encode_repairs(timeline.repairs),
        )
        pack(
            response.moments,
            times_unix_ms=new.time,
            probabilities=verdicts.probability,
            alarms=verdicts.alarm,
            used_screenshots=verdicts.used_frames,
            groups=verdicts.expert,
        )
        if request.explain:
            response.heatmaps.extend(self._heatmaps(moments, verdicts, encoded.maps))
        return response

    def _groups(self, activity: Activity, session: Ints, window: Window) -> tuple[Ints, Ints]:
        """The group of each moment in these sessions, and the counts of all finished sessions."""
        grouping = self._detector.grouping
        after_window = int(activity.sessions.start.searchsorted(window.counted_until))
        first_uncounted = min(after_window, int(session[0]))
        counts = window.session_counts[None]
        if first_uncounted < session[-1]:
            finished = activity.traits(slice(first_uncounted, session[-1]))
            counts = grouping.running_counts(finished, earlier=window.session_counts)
        return grouping.place(counts)[session - first_uncounted], counts[-1]

    def _moments(self, activity: Activity, window: Window, count: int) -> Moments:
        """Those that end at the window's last `count` samples."""
        samples = window.samples
        first = int(samples.time.searchsorted(samples.time[-count] - REACH))
        found = features(activity, samples, categories=self.model.categories, first=first)
        slots = samples.take(slice(first, None)).slots(np.arange(-count, 0))
        frame = np.full(len(samples.time) + 1, -1)  # Each sample's; the last is for padding.
        frame[samples.time.searchsorted(window.frame_time)] = np.arange(len(window.frame_time))
        return Moments(
            numbers=found.numbers,
            codes=self._detector.vocabulary.codes(found),
            frames=window.frames,
            slots=slots,
            frame_slots=frame[first:][slots],
        )

    def _heatmaps(
        self, moments: Moments, verdicts: Verdicts, maps: dict[int, Floats]
    ) -> Iterator[Heatmap]:
        for at, own_maps in maps.items():
            current_call().stop_if_abandoned()
            if verdicts.used_frames[at]:
                expert = self._detector.experts[verdicts.expert[at]]
                heat = expert.grad_cam(moments.take(slice(at, at + 1)), own_maps)
                yield pack(Heatmap(sample_index=at, side=len(heat)), values=heat.ravel())

    def _encode(
        self, samples: Sequence[PhoneSample], window: Window, *, needs_maps: bool
    ) -> Encoded:
        """A screen often stays the same, so each different screenshot is worked on once.

        Only the caller's own window remembers one between calls, so no caller learns of another's.
        """
        shown = {at: content for at, each in enumerate(samples) if (content := each.screenshot)}
        check_count(list(shown.values()))
        digests = {at: hashlib.sha256(content).digest() for at, content in shown.items()}
        frames = {}
        if window.last_screenshot and not needs_maps:
            frames[window.last_screenshot] = window.frames[-1]

        # A bad image is refused whichever model serves, so a new model breaks no caller.
        images = {}
        for at, digest in digests.items():
            if digest not in frames and digest not in images:
                current_call().stop_if_abandoned()
                images[digest] = pixels(shown[at], f"samples[{at}].screenshot")
        if not shown or not self._detector.uses_screenshots:
            return Encoded(frames={}, maps={}, last_screenshot=b"")

        maps = dict(zip(images, self._maps(list(images.values())), strict=True))
        frames |= {digest: frames_of(own_maps) for digest, own_maps in maps.items()}
        return Encoded(
            frames={at: frames[digest] for at, digest in digests.items()},
            maps={at: maps[digest] for at, digest in digests.items() if digest in maps},
            last_screenshot=digests[max(digests)],
        )

    def _maps(self, images: list[Ints]) -> list[Floats]:
        from dayloom.learning.torch_weights import one_thread

        maps: list[Floats] = []
        with one_thread():
            at_once = self._backbone.images_at_once
            for first in range(0, len(images), at_once):
                current_call().stop_if_abandoned()
                maps.extend(self._backbone.maps(np.stack(images[first : first + at_once])))
        return maps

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


def _check_answered_moments(timeline: Timeline) -> None:
    """Another zone or a late event would change moments that were answered, and so the window."""
    try:
        cursors.check_clock(timeline.logged_events, by_day=False)
        cursors.check_settled_events(timeline.logged_events)
    except InputError as error:
        raise InputError(f"{error}. With the whole log, send no window") from None


def _cursor(timeline: Timeline, needed_from: int, answer_from: int) -> Cursor:
    sent = timeline.events.cursor or Cursor()
    # A log of samples alone has no sessions of its own to cut between.
    restarts = timeline.restarts if len(timeline.sessions.start) else np.array([needed_from])
    resend_from = restarts[restarts <= needed_from].max(initial=sent.resend_from)
    cursor = timeline.cursor_at(int(resend_from), answer_from, method=_METHOD)
    return cursors.with_checks(cursor, timeline.logged_events)
