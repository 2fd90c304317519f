"""Finds out whether a request names a person, without parsing the events that it may hold."""

from functools import cache

from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from dayloom.runtime.hosting import takes_events
from dayloom.v1.events_pb2 import Events


def names_a_person(request_type: Descriptor, payload: bytes) -> bool:
    outline = _outline_of(request_type)
    if outline is None:
        return False
    try:
        return outline.FromString(payload).events.HasField("person")  # type: ignore[attr-defined]
    except DecodeError:
        return False  # The plugin's host will say what is wrong with it.


@cache
def _outline_of(request_type: Descriptor) -> type[Message] | None:
    """A message type that knows only `events.person`, so that all else is skipped unparsed."""
    if not takes_events(request_type):
        return None
    file = descriptor_pb2.FileDescriptorProto(name="outline.proto")
    file.message_type.add(name="Events").field.add(
        name="person",
        number=Events.PERSON_FIELD_NUMBER,
        type=descriptor_pb2.FieldDescriptorProto.TYPE_BYTES,
    )
    file.message_type.add(name="Request").field.add(
        name="events", number=request_type.fields_by_name["events"].number, type_name=".Events"
    )
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return GetMessageClass(pool.FindMessageTypeByName("Request"))
