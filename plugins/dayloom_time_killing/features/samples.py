"""Samples of a phone's state, as columns and as messages."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import InputError
from dayloom.events.events import SECOND
from dayloom.events.wire import milliseconds, timestamp
from dayloom.limits import MEGABYTE, check_limit
from dayloom.v1.time_killing_pb2 import DetectTimeKillingRequest, PhoneSample

STEP = 5 * SECOND  # Between samples.
SLOTS = 7  # The samples in a moment.
REACH = (SLOTS - 1) * STEP + STEP // 2  # A moment holds nothing this old.
_STEPS_BACK = np.arange(SLOTS - 1, -1, -1)[:, None] * STEP
_LAST_TIME = 2**42  # In the year 2109.

MAX_SAMPLES = 20_000
MAX_SCREENSHOTS = 64
MAX_SCREENSHOT_BYTES = 8 * MEGABYTE

# Each level with its highest value.
LEVELS = {
    "battery": 100,
    **{f"volume_{stream}": 1 for stream in ("music", "notification", "ring", "system", "call")},
}
# Each choice with its values as the protocol spells them, numbered from 1.
CHOICES = {
    field.name: tuple(
        value.name.lower().removeprefix(f"{field.name}_") for value in field.enum_type.values[1:]
    )
    for field in PhoneSample.DESCRIPTOR.fields
    if field.enum_type
}
FLAGS = ("wifi_available", "mobile_available")
OPERATOR = "network_operator"

# Windows and models store positions in this table, so a change needs new formats for both.
RANGES = {
    **{name: (0, highest) for name, highest in LEVELS.items()},
    **{name: (1, len(values)) for name, values in CHOICES.items()},
    **dict.fromkeys(FLAGS, (0, 1)),
    OPERATOR: (0, 999_999),
}
COLUMNS = tuple(RANGES)
_POSITION = {name: index for index, name in enumerate(COLUMNS)}
_TYPES: dict[str, Any] = {
    **dict.fromkeys(COLUMNS, int),
    **dict.fromkeys(LEVELS, float),
    **dict.fromkeys(FLAGS, bool),
}
_LOW, _HIGH = np.array(list(RANGES.values()), np.float32).T


class Samples(NamedTuple):
    """In strictly rising time order."""

    time: Ints
    state: Floats  # A column for each of COLUMNS; NaN is missing.

    @classmethod
    def blank(cls, time: Ints) -> Self:
        return cls(time=time, state=np.full((len(time), len(COLUMNS)), np.nan, np.float32))

    def take(self, rows: Ints | Bools | slice) -> "Samples":
        return Samples(time=self.time[rows], state=self.state[rows])

    def then(self, later: "Samples") -> "Samples":
        return Samples(
            time=np.concatenate([self.time, later.time]),
            state=np.concatenate([self.state, later.state]),
        )

    def slots(self, rows: Ints) -> Ints:
        """The moment that ends at each row: seven rows 5 s apart, oldest first, -1 where none."""
        end = self.time[rows]
        # A row for each slot, since searching for rising times is faster.
        wanted = end - _STEPS_BACK
        found = self.time.searchsorted(np.minimum(wanted + STEP // 2, end), "right") - 1
        return np.where(self.time[found] > wanted - STEP // 2, found, -1).T


def out_of_range(state: Floats) -> Bools:
    return (state < _LOW) | (state > _HIGH)


def encode_samples(samples: Samples) -> list[PhoneSample]:
    messages = []
    for time, row in zip(samples.time.tolist(), samples.state.tolist(), strict=True):
        known = {
            name: _TYPES[name](value)
            for name, value in zip(COLUMNS, row, strict=True)
            if not math.isnan(value)
        }
        messages.append(PhoneSample(time=timestamp(time), **known))
    return messages


def samples_in(request: DetectTimeKillingRequest) -> Samples:
    """A request's samples in either form, checked so that kernels may index with them."""
    times = request.sample_times_unix_ms
    check_limit("samples", len(request.samples), most=MAX_SAMPLES, unit="samples")
    check_limit("sample_times_unix_ms", len(times), most=MAX_SAMPLES, unit="samples")
    if not times:
        return _decode_samples(request.samples)
    if request.samples:
        raise InputError("send samples or sample_times_unix_ms, but not both")
    time = np.array(times, np.int64)
    if not are_rising_times(time):
        raise InputError("sample_times_unix_ms must rise, and be milliseconds since 1970")
    return Samples.blank(time)


def are_rising_times(time: Ints) -> bool:
    if len(time) == 0:
        return True
    return bool(time[0] > 0 and time[-1] <= _LAST_TIME and (time[1:] > time[:-1]).all())


def _decode_samples(messages: Sequence[PhoneSample]) -> Samples:
    time = [milliseconds(each.time, f"samples[{at}].time") for at, each in enumerate(messages)]
    samples = Samples.blank(np.array(time, np.int64))
    for row, message in zip(samples.state, messages, strict=True):
        for field, value in message.ListFields():
            if field.name in _POSITION:
                row[_POSITION[field.name]] = value

    out_of_order = samples.time <= np.concatenate([[0], samples.time[:-1]])
    if out_of_order.any():
        at = out_of_order.argmax()
        raise InputError(f"samples[{at}].time must be set, and later than the sample before")
    outside = out_of_range(samples.state)
    if outside.any():
        at, column = np.argwhere(outside)[0]
        low, high = RANGES[COLUMNS[column]]
        raise InputError(f"samples[{at}].{COLUMNS[column]} is outside {low} to {high}")
    return samples
