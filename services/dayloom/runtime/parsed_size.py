"""Estimates the memory that a message would take once parsed, from its bytes alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError

from dayloom.arrays import Ints
from dayloom.kernels import kernel

# The wire types, which are the low three bits of a field's tag.
_VARINT, _FIXED_64, _LENGTH_DELIMITED, _GROUP_START, _GROUP_END, _FIXED_32 = range(6)

# What a field holds, where that is not a message of one of the types.
_TEXT = -1  # Or bytes, numbers of fixed width, or a field that the type does not have.
_VARINTS = -2  # Each may be a single byte as sent.

_TEXT_BYTES = 32  # Beside the text itself.
_NUMBER_BYTES = 8
_MAX_DEPTH = 101  # protobuf refuses deeper nesting.
_MALFORMED = -1

_VARINT_TYPES = (
    FieldDescriptor.TYPE_BOOL,
    FieldDescriptor.TYPE_ENUM,
    FieldDescriptor.TYPE_INT32,
    FieldDescriptor.TYPE_INT64,
    FieldDescriptor.TYPE_SINT32,
    FieldDescriptor.TYPE_SINT64,
    FieldDescriptor.TYPE_UINT32,
    FieldDescriptor.TYPE_UINT64,
)


class _Fields(NamedTuple):
    """A row for each field, sorted by type. A type's rows start at its `first_row`."""

    first_row: Ints
    number: Ints
    holds: Ints  # A type's index, _TEXT or _VARINTS.


def parsed_size(payload: bytes, *, types: Sequence[Descriptor], empty_bytes: Sequence[int]) -> int:
    """In bytes, for a message of the first type. `empty_bytes` is each type's size when empty."""
    numbers, holds = [], []
    for message in types:
        for field in message.fields:
            numbers.append(field.number)
            if field.message_type:
                holds.append(types.index(field.message_type))
            else:
                holds.append(_VARINTS if field.type in _VARINT_TYPES else _TEXT)
    fields = _Fields(
        first_row=np.cumsum([0, *(len(message.fields) for message in types)]),
        number=np.array(numbers, np.int64),
        holds=np.array(holds, np.int64),
    )
    size = _add_up(np.frombuffer(payload, np.uint8), fields, np.array(empty_bytes, np.int64))
    if size == _MALFORMED:
        raise DecodeError
    return size


@kernel
def _add_up(payload: Ints, fields: _Fields, empty_bytes: Ints) -> int:
    # The type and the end of each message that the walk is inside, outermost first.
    open_types = np.zeros(_MAX_DEPTH + 1, np.int64)
    open_ends = np.full(_MAX_DEPTH + 1, len(payload), np.int64)
    depth = position = size = 0
    while position < len(payload):
        end = open_ends[depth]
        if position == end:
            depth -= 1
            continue
        tag, position = _read_varint(payload, position, end)
        wire_type = tag & 7
        holds = _held_by(fields, open_types[depth], tag >> 3)

        if wire_type == _LENGTH_DELIMITED:
            length, position = _read_varint(payload, position, end)
            if not 0 <= length <= end - position:
                return _MALFORMED
            if holds >= 0:
                size += empty_bytes[holds]
                depth += 1
                open_types[depth], open_ends[depth] = holds, position + length
            else:
                size += _TEXT_BYTES + length * (_NUMBER_BYTES if holds == _VARINTS else 1)
                position += length
        elif wire_type == _GROUP_START:
            size += empty_bytes[holds] if holds >= 0 else _TEXT_BYTES
            depth += 1
            open_types[depth], open_ends[depth] = holds, end
        elif wire_type == _GROUP_END:
            depth -= 1
        elif wire_type == _VARINT:
            size += _NUMBER_BYTES
            _, position = _read_varint(payload, position, end)
        elif wire_type in (_FIXED_32, _FIXED_64):
            size += _NUMBER_BYTES
            position += 4 if wire_type == _FIXED_32 else 8
        else:
            return _MALFORMED
        if position > end or not 0 <= depth < _MAX_DEPTH:
            return _MALFORMED
    return size


@kernel
def _held_by(fields: _Fields, message_type: int, number: int) -> int:
    if message_type >= 0:
        for row in range(fields.first_row[message_type], fields.first_row[message_type + 1]):
            if fields.number[row] == number:
                return fields.holds[row]
    return _TEXT


@kernel
def _read_varint(payload: Ints, position: int, end: int) -> tuple[int, int]:
    """The number, and the position after it. That is past `end` if the number is not whole."""
    value = shift = 0
    while position < end and shift < 64:
        byte = int(payload[position])
        position += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, position
        shift += 7
    return 0, end + 1
