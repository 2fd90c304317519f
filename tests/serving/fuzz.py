"""Damaged requests for every RPC, made from its descriptor. None may cause an internal error.

`make fuzz` runs this file apart from the other tests, since it compiles every kernel again with
bounds checks. DAYLOOM_TEST_FUZZ_SEED and DAYLOOM_TEST_FUZZ_CALLS widen the search.
"""

import math
import os
import random
import resource
import time
import traceback
from collections import defaultdict
from contextlib import suppress

import numba
import numpy as np
import pytest
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from dayloom.client import Local
from dayloom.client.commands import run_command
from dayloom.errors import DayloomError
from dayloom.events.wire import encode
from dayloom.kernels import kernel
from dayloom.limits import MEGABYTE
from dayloom.runtime import registry
from dayloom.runtime.hosting import service_of, takes_events
from dayloom.runtime.parsed_size import parsed_size
from dayloom.runtime.parsing import layout_of, parse_request
from dayloom.simulation.people import simulate
from dayloom.training import demos
from dayloom.v1 import stress_pb2

SEED = os.environ.get("DAYLOOM_TEST_FUZZ_SEED", "0")
CALLS = int(os.environ.get("DAYLOOM_TEST_FUZZ_CALLS", "1000"))  # For each RPC.
MEMORY_BYTES = 4_096 * MEGABYTE
CPU_SECONDS_A_CALL = 30  # A call may be the first to need some kernel.
MOST_COPIES = 3_000

METHODS = [
    method for plugin in registry.plugins().values() for method in service_of(plugin).methods
]
DAY_MS = 86_400_000
INTEGERS = [0, 1, -1, 2, 7, 23, 24, 31, 63, 64, 255, 256, 1_000, 65_536, 10**6, 10**9, DAY_MS]
INTEGERS += [2**31 - 1, -(2**31), 2**32 - 1, 1_714_996_800, 4_099_679_999, 4_099_679_999_999]
INTEGERS += [2**53, 2**63 - 1, -(2**63)]
STEPS = [1, 1_000, 5_000, 3_600, 3_600_000, DAY_MS, 400 * DAY_MS, 20_000 * DAY_MS]
FLOATS = [0.0, -0.0, 0.5, 1.0, -1.0, 5.0, 1e-45, 5e-324, 1e9, 3e38, -3e38, 1e308, -1e308]
FLOATS += [math.inf, -math.inf, math.nan]
TEXTS = [
    "",
    " ",
    "a",
    "\0",
    "/",
    ".",
    "a/",
    "/.",
    " > ",
    "%s{0}",
    "\n",
    "İ٣²🙂",
    "a" * 999,
    "a" * 5_000,
]
TEXTS += ["excluded", "com.whatsapp", "com.android.systemui", "UTC", "Pacific/Apia", "Europe"]
TEXTS += ["Australia/Lord_Howe", "+14:00", "2024-02-30", "0001-01-01", "9999-12-31", "20240506"]


class Examples:
    """The sound requests that the commands send, and the values seen in any field of a name."""

    def __init__(self, local):
        self.local = local
        self.requests = defaultdict(list)
        self.values = defaultdict(list)

    def call(self, request, response_class=None):
        self.requests[request.DESCRIPTOR].append(request)
        response = self.local.call(request, response_class)
        self._remember(request)
        self._remember(response)
        return response

    def _remember(self, message):
        for field, value in message.ListFields():
            if is_map(field):
                continue
            values = value[:3] if field.is_repeated else [value]
            self.values[kind_of(field)] += values
            if field.message_type:
                for each in values:
                    self._remember(each)


def is_map(field):
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def kind_of(field):
    return field.message_type or (field.name, field.cpp_type, field.type == Field.TYPE_BYTES)


@pytest.fixture(scope="module", autouse=True)
def _capped_memory():
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, before)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    plugins = registry.plugins().values()
    files = {
        plugin.name: demos.write_files(plugin, tmp_path_factory.mktemp(plugin.name))
        for plugin in plugins
        if plugin.demo
    }
    models = {
        name: model
        for name, demo in files.items()
        if (model := demos.small_model(registry.plugin(name), demo))
    }
    examples = Examples(Local(models))
    [person] = simulate(days=16)
    for plugin in plugins:
        demo = files.get(plugin.name)
        for command in plugin.commands:
            with suppress(DayloomError):
                run_command(examples.call, command, person)
            if demo:
                with suppress(DayloomError):
                    run_command(examples.call, command, list(demo.data), **demo.options)
    # No command sends stored summaries.
    summaries = examples.call(stress_pb2.SummarizeRequest(events=encode(person))).summaries
    said = [{"date": day.date, "stress": 1 + number % 5} for number, day in enumerate(summaries)]
    for request_class in (stress_pb2.FitRequest, stress_pb2.ReplayStressRequest):
        examples.call(request_class(history={"summaries": summaries, "reports": said}))
    for method in METHODS:
        request_class = GetMessageClass(method.input_type)
        sound = [request_class()]
        if takes_events(method.input_type):
            sizes = (1, 8, 200, len(person))
            sound += [request_class(events=encode(person.take(np.arange(n)))) for n in sizes]
        for request in sound:
            with suppress(DayloomError):
                examples.call(request)
    return examples


class Mutator:
    def __init__(self, seed, examples):
        self.random = random.Random(seed)
        self.seen = examples.values

    def damage(self, message, depth=0):
        """Change one field, here or further in."""
        if not message.DESCRIPTOR.fields:
            return
        field = self.random.choice(message.DESCRIPTOR.fields)
        value = getattr(message, field.name)
        if self.random.random() < 0.04 or depth > 8:
            message.ClearField(field.name)
        elif is_map(field):
            self._damage_map(field, value, depth)
        elif field.is_repeated:
            self._damage_list(field, value, depth)
        elif field.message_type:
            self._damage_message(field, value, depth)
        else:
            with suppress(ValueError):  # The value is outside the field's type.
                setattr(message, field.name, self._scalar(field, near=value))

    def _damage_message(self, field, message, depth):
        seen = self.seen[kind_of(field)]
        if seen and not message.ListFields() and self.random.random() < 0.7:
            message.CopyFrom(self.random.choice(seen))
            if self.random.random() < 0.5:
                return
        message.SetInParent()
        self.damage(message, depth + 1)

    def _damage_map(self, field, entries, depth):
        key_field, value_field = field.message_type.fields
        with suppress(ValueError):
            key = self._scalar(key_field, near=key_field.default_value)
            if value_field.message_type:
                self._damage_message(value_field, entries[key], depth)
            else:
                entries[key] = self._scalar(value_field, near=value_field.default_value)

    def _damage_list(self, field, values, depth):
        change = self.random.choice(["one", "one", "some", "all", "add", "cut", "copy", "reverse"])
        if change == "add" or not values:
            if field.message_type:
                self._damage_message(field, values.add(), depth)
            else:
                with suppress(ValueError):
                    values.append(self._scalar(field, near=0))
        elif change == "cut":
            del values[self.random.randrange(len(values)) :]
        elif change == "copy":
            values.extend([values[-1]] * self.random.choice([1, 30, MOST_COPIES]))
        elif change == "reverse":
            values.reverse()
        elif field.message_type:
            self._damage_message(field, self.random.choice(values), depth)
        else:
            self._damage_column(field, values, change)

    def _damage_column(self, field, values, change):
        """Its length stays, so that the request gets past the first checks."""
        start = 0 if change == "all" else self.random.randrange(len(values))
        rows = range(start, start + 1 if change == "one" else len(values))
        before = values[:]
        new = self._scalar(field, near=before[start])
        way = self.random.choice(["set", "shift", "shuffle"]) if len(rows) > 1 else "set"
        with suppress(ValueError):
            for row in rows:
                if way == "shuffle":
                    values[row] = self.random.choice(before)
                elif way == "shift" and type(new) is int:
                    values[row] = before[row] + new - before[start]
                else:
                    values[row] = new

    def _scalar(self, field, near):
        choice = self.random.choice
        if (seen := self.seen[kind_of(field)]) and self.random.random() < 0.25:
            return choice(seen)
        if field.type == Field.TYPE_BOOL:
            return choice([True, False])
        if field.type == Field.TYPE_STRING:
            return choice(TEXTS)
        if field.type == Field.TYPE_BYTES:
            return self.damaged_bytes(near or b"")
        if field.type in (Field.TYPE_FLOAT, Field.TYPE_DOUBLE):
            return choice(FLOATS)
        if field.enum_type:
            return choice([*field.enum_type.values_by_number, -1, 99, 257])
        if self.random.random() < 0.5:
            return near + choice([-1, 1]) * choice(STEPS)
        return choice(INTEGERS)

    def damaged_bytes(self, content):
        at = self.random.randrange(min(len(content), self.random.choice([40, 400, 10**9])) + 1)
        noise = self.random.randbytes(self.random.choice([1, 2, 4, 64]))
        return self.random.choice([content[:at], content[:at] + noise + content[at + len(noise) :]])


def test_kernels_check_their_bounds_in_a_cache_of_their_own():
    assert numba.config.CACHE_DIR, "run `make fuzz`"
    with pytest.raises(IndexError):
        kernel(lambda values: values[1])(np.zeros(2)[:1])


def test_sizing_accepts_whatever_protobuf_parses(examples):
    mutator = Mutator(SEED, examples)
    for requests in examples.requests.values():
        request = mutator.random.choice(requests)
        layout = layout_of(request.DESCRIPTOR)
        for _ in range(CALLS):
            payload = mutator.damaged_bytes(request.SerializeToString())
            try:
                parsed_size(payload, types=layout.types, empty_bytes=layout.empty_bytes)
            except DecodeError:
                with pytest.raises(DecodeError):
                    type(request).FromString(payload)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_no_request_causes_an_internal_error(examples, method):
    mutator = Mutator(f"{SEED} {method.full_name}", examples)
    sound = examples.requests[method.input_type]
    faults, answered = {}, 0
    for number in range(CALLS):
        request = GetMessageClass(method.input_type)()
        request.CopyFrom(mutator.random.choice(sound))
        for _ in range(mutator.random.choice([1, 1, 2, 3, 5])):
            mutator.damage(request)
        started = time.process_time()
        try:
            received = parse_request(type(request), request.SerializeToString())
            examples.local.call(received, None).SerializeToString()
            answered += 1
        except Exception as error:
            if type(error) is DayloomError or not isinstance(error, DayloomError):
                place = traceback.extract_tb(error.__traceback__)[-1][:2]
                faults.setdefault(place, f"call {number}: {traceback.format_exc(limit=-4)}")
        if time.process_time() - started > CPU_SECONDS_A_CALL:
            faults[number] = f"call {number} took over {CPU_SECONDS_A_CALL} s"
    if faults:
        pytest.fail("\n".join(faults.values()), pytrace=False)
    assert answered > CALLS / 50, "too few requests got past the first checks to prove anything"
