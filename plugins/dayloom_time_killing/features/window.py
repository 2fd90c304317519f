"""The window: what a caller keeps between calls, so that the server need keep nothing."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import InputError
from dayloom.events.timeline import SESSION_GAP
from dayloom.events.wire import pack
from dayloom.limits import check_limit
from dayloom.v1.time_killing_pb2 import MomentWindow
from dayloom_time_killing.features.samples import (
    COLUMNS,
    MAX_SCREENSHOTS,
    REACH,
    Samples,
    are_rising_times,
    out_of_range,
)

FORMAT = 1
MAX_KEPT = 10_000


class Origin(NamedTuple):
    """The parts of a model that a window depends on."""

    backbone: str  # The id of what encoded its frames.
    frame_width: int
    clusters: str  # A checksum of the kinds of session that it counts.
    session_kinds: int


class Window(NamedTuple):
    samples: Samples
    frame_time: Ints
    frames: Floats  # Recent screenshots, encoded; float16.
    last_screenshot: bytes  # The SHA-256 of the one behind the last frame; empty if unknown.
    session_counts: Ints  # Finished sessions of each kind.
    counted_until: int  # Sessions that start before this are in those counts.


def still_needed(samples: Samples, session: Ints) -> Bools:
    """The samples from which later ones get the same features as they would from all."""
    time, state = samples
    stretch = time // SESSION_GAP
    both_missing = np.isnan(state[:-1]) & np.isnan(state[1:])
    state_changes = ((state[:-1] != state[1:]) & ~both_missing).any(axis=1)
    stretch_changes = stretch[:-1] != stretch[1:]

    keep = time > time[-1] - REACH  # The next moments hold these.
    keep[0] = True
    keep[:-1] |= state_changes  # The last of a run of equal samples stands for the run.
    # Both ends of each 45 s stretch stay, so that no gap opens that would split the session.
    keep[:-1] |= stretch_changes
    keep[1:] |= stretch_changes

    first = int(session.searchsorted(session[-1]))
    keep[:first] = False
    keep[max(first - 1, 0) : first + 1] = True  # These two show the break before the session.
    keep[keep.nonzero()[0][:-MAX_KEPT]] = False
    return keep


def encode_window(window: Window, origin: Origin) -> MomentWindow:
    message = MomentWindow(
        format=FORMAT,
        backbone=origin.backbone,
        frames=window.frames[-MAX_SCREENSHOTS:].astype("<f2").tobytes(),
        last_screenshot_sha256=window.last_screenshot if len(window.frames) else b"",
        clusters=origin.clusters,
        session_counts=np.minimum(window.session_counts, 2**31).tolist(),
        counted_until_unix_ms=window.counted_until,
    )
    return pack(
        message,
        times_unix_ms=window.samples.time,
        states=window.samples.state.ravel(),
        frame_times_unix_ms=window.frame_time[-MAX_SCREENSHOTS:],
    )


def decode_window(message: MomentWindow, origin: Origin) -> Window:
    """A returned window, checked. Frames and counts that another model made are left out."""
    if message.format > FORMAT:
        raise InputError("window has a newer format than this server reads; leave it out")
    advice = "Dayloom returns none so large, so leave it out"
    check_limit("window", len(message.times_unix_ms), most=MAX_KEPT, unit="samples", advice=advice)
    check_limit(
        "window",
        len(message.frame_times_unix_ms),
        most=MAX_SCREENSHOTS,
        unit="frames",
        advice=advice,
    )

    time = np.array(message.times_unix_ms, np.int64)
    _require(message.format == FORMAT or not message.ByteSize(), "format")
    _require(are_rising_times(time), "times_unix_ms")
    _require(len(message.states) == len(time) * len(COLUMNS), "states")
    state = np.array(message.states, np.float32).reshape(len(time), len(COLUMNS))
    _require(not out_of_range(state).any(), "states")

    frame_time, frames = time[:0], np.zeros((0, origin.frame_width), np.float16)
    if message.backbone == origin.backbone and (message.frame_times_unix_ms or message.frames):
        frame_time = np.array(message.frame_times_unix_ms, np.int64)
        encoded = message.frames
        are_samples = set(frame_time.tolist()) <= set(time.tolist())
        _require(are_rising_times(frame_time) and are_samples, "frame_times_unix_ms")
        _require(len(encoded) == len(frame_time) * origin.frame_width * frames.itemsize, "frames")
        frames = np.frombuffer(encoded, "<f2").reshape(len(frame_time), origin.frame_width)
        _require(np.isfinite(frames).all(), "frames")

    counts, counted_until = np.zeros(origin.session_kinds, np.int64), 0
    if message.clusters == origin.clusters:
        _require(len(message.session_counts) == origin.session_kinds, "session_counts")
        counts = np.array(message.session_counts, np.int64)
        counted_until = message.counted_until_unix_ms
        _require(0 <= counted_until <= time.max(initial=0), "counted_until_unix_ms")
    return Window(
        samples=Samples(time=time, state=state),
        frame_time=frame_time,
        frames=frames,
        last_screenshot=message.last_screenshot_sha256 if len(frames) else b"",
        session_counts=counts,
        counted_until=counted_until,
    )


def _require(holds: bool | np.bool_, field: str) -> None:
    if not holds:
        raise InputError(f"window.{field} is damaged; send the window back unchanged, or none")
