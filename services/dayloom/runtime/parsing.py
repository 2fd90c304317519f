"""Parses a request, unless that would take far more memory than any real one needs."""

from functools import cache
from typing import NamedTuple, TypeVar

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError, Message

from dayloom.errors import InputError
from dayloom.limits import MEGABYTE, check_limit

M = TypeVar("M", bound=Message)

MAX_PARSED_BYTES = 256 * MEGABYTE

# What protobuf allocates, about. An empty message is two bytes as sent, but has room for every
# field once it is parsed.
_MESSAGE_BYTES = 32
_FIELD_BYTES = 16
_SMALLEST_SENT_BYTES = 2


class Layout(NamedTuple):
    """The message types that a request can hold, with its own first."""

    types: list[Descriptor]
    empty_bytes: list[int]  # The memory of an empty message of each type.
    safe_length: int  # No payload up to this long can pass the limit.


def parse_request(request_class: type[M], payload: bytes) -> M:
    layout = layout_of(request_class.DESCRIPTOR)
    try:
        if len(payload) > layout.safe_length:
            from dayloom.runtime.parsed_size import parsed_size  # Here, as it needs Numba.

            check_limit(
                "the request, once decoded,",
                parsed_size(payload, types=layout.types, empty_bytes=layout.empty_bytes),
                most=MAX_PARSED_BYTES,
                unit="bytes",
                advice="send fewer messages and strings in it",
            )
        return request_class.FromString(payload)
    except DecodeError:
        raise InputError(f"the request cannot be decoded as {request_class.__name__}") from None


@cache
def layout_of(request: Descriptor) -> Layout:
    types = [request]
    for message in types:  # The list grows as it is read.
        for field in message.fields:
            if field.message_type and field.message_type not in types:
                types.append(field.message_type)
    empty_bytes = [_MESSAGE_BYTES + _FIELD_BYTES * len(message.fields) for message in types]
    safe_length = MAX_PARSED_BYTES // max(empty_bytes) * _SMALLEST_SENT_BYTES
    return Layout(types=types, empty_bytes=empty_bytes, safe_length=safe_length)
