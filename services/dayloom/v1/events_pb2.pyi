import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EventKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EVENT_KIND_UNSPECIFIED: _ClassVar[EventKind]
    EVENT_KIND_APP_OPEN: _ClassVar[EventKind]
    EVENT_KIND_APP_CLOSE: _ClassVar[EventKind]
    EVENT_KIND_SCREEN_ON: _ClassVar[EventKind]
    EVENT_KIND_SCREEN_OFF: _ClassVar[EventKind]
    EVENT_KIND_UNLOCK: _ClassVar[EventKind]
    EVENT_KIND_LOCK: _ClassVar[EventKind]
    EVENT_KIND_NOTIFICATION: _ClassVar[EventKind]
    EVENT_KIND_KEY: _ClassVar[EventKind]
    EVENT_KIND_BACKSPACE: _ClassVar[EventKind]
    EVENT_KIND_CLICK: _ClassVar[EventKind]
    EVENT_KIND_LONG_CLICK: _ClassVar[EventKind]
    EVENT_KIND_SCROLL: _ClassVar[EventKind]
    EVENT_KIND_FOCUS: _ClassVar[EventKind]
    EVENT_KIND_SELECT: _ClassVar[EventKind]
    EVENT_KIND_HOVER: _ClassVar[EventKind]
    EVENT_KIND_SHUTDOWN: _ClassVar[EventKind]
    EVENT_KIND_STARTUP: _ClassVar[EventKind]
    EVENT_KIND_SAMPLE: _ClassVar[EventKind]
EVENT_KIND_UNSPECIFIED: EventKind
EVENT_KIND_APP_OPEN: EventKind
EVENT_KIND_APP_CLOSE: EventKind
EVENT_KIND_SCREEN_ON: EventKind
EVENT_KIND_SCREEN_OFF: EventKind
EVENT_KIND_UNLOCK: EventKind
EVENT_KIND_LOCK: EventKind
EVENT_KIND_NOTIFICATION: EventKind
EVENT_KIND_KEY: EventKind
EVENT_KIND_BACKSPACE: EventKind
EVENT_KIND_CLICK: EventKind
EVENT_KIND_LONG_CLICK: EventKind
EVENT_KIND_SCROLL: EventKind
EVENT_KIND_FOCUS: EventKind
EVENT_KIND_SELECT: EventKind
EVENT_KIND_HOVER: EventKind
EVENT_KIND_SHUTDOWN: EventKind
EVENT_KIND_STARTUP: EventKind
EVENT_KIND_SAMPLE: EventKind

class UtcOffset(_message.Message):
    __slots__ = ("since", "seconds")
    SINCE_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    since: _timestamp_pb2.Timestamp
    seconds: int
    def __init__(self, since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., seconds: _Optional[int] = ...) -> None: ...

class Cursor(_message.Message):
    __slots__ = ("resend_from", "answer_from", "signals", "method", "day_offset_ms", "checksums", "track_signals")
    class TrackSignalsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    RESEND_FROM_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FROM_FIELD_NUMBER: _ClassVar[int]
    SIGNALS_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    DAY_OFFSET_MS_FIELD_NUMBER: _ClassVar[int]
    CHECKSUMS_FIELD_NUMBER: _ClassVar[int]
    TRACK_SIGNALS_FIELD_NUMBER: _ClassVar[int]
    resend_from: _timestamp_pb2.Timestamp
    answer_from: _timestamp_pb2.Timestamp
    signals: int
    method: str
    day_offset_ms: int
    checksums: _containers.RepeatedScalarFieldContainer[int]
    track_signals: _containers.ScalarMap[int, int]
    def __init__(self, resend_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., answer_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., signals: _Optional[int] = ..., method: _Optional[str] = ..., day_offset_ms: _Optional[int] = ..., checksums: _Optional[_Iterable[int]] = ..., track_signals: _Optional[_Mapping[int, int]] = ...) -> None: ...

class Person(_message.Message):
    __slots__ = ("id", "since", "until")
    ID_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    id: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class SelfReport(_message.Message):
    __slots__ = ("date", "outcome", "value", "time")
    DATE_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    date: str
    outcome: str
    value: float
    time: _timestamp_pb2.Timestamp
    def __init__(self, date: _Optional[str] = ..., outcome: _Optional[str] = ..., value: _Optional[float] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Events(_message.Message):
    __slots__ = ("times_unix_ms", "kinds", "app_indexes", "screen_indexes", "durations_ms", "apps", "screens", "categories", "time_zone", "utc_offsets", "day_start_hour", "as_of", "cursor", "device_indexes", "devices", "sources", "person", "self_reports")
    TIMES_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    APP_INDEXES_FIELD_NUMBER: _ClassVar[int]
    SCREEN_INDEXES_FIELD_NUMBER: _ClassVar[int]
    DURATIONS_MS_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    SCREENS_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    UTC_OFFSETS_FIELD_NUMBER: _ClassVar[int]
    DAY_START_HOUR_FIELD_NUMBER: _ClassVar[int]
    AS_OF_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    DEVICE_INDEXES_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    PERSON_FIELD_NUMBER: _ClassVar[int]
    SELF_REPORTS_FIELD_NUMBER: _ClassVar[int]
    times_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    kinds: _containers.RepeatedScalarFieldContainer[EventKind]
    app_indexes: _containers.RepeatedScalarFieldContainer[int]
    screen_indexes: _containers.RepeatedScalarFieldContainer[int]
    durations_ms: _containers.RepeatedScalarFieldContainer[int]
    apps: _containers.RepeatedScalarFieldContainer[str]
    screens: _containers.RepeatedScalarFieldContainer[str]
    categories: _containers.RepeatedScalarFieldContainer[str]
    time_zone: str
    utc_offsets: _containers.RepeatedCompositeFieldContainer[UtcOffset]
    day_start_hour: int
    as_of: _timestamp_pb2.Timestamp
    cursor: Cursor
    device_indexes: _containers.RepeatedScalarFieldContainer[int]
    devices: _containers.RepeatedScalarFieldContainer[str]
    sources: _containers.RepeatedScalarFieldContainer[int]
    person: Person
    self_reports: _containers.RepeatedCompositeFieldContainer[SelfReport]
    def __init__(self, times_unix_ms: _Optional[_Iterable[int]] = ..., kinds: _Optional[_Iterable[_Union[EventKind, str]]] = ..., app_indexes: _Optional[_Iterable[int]] = ..., screen_indexes: _Optional[_Iterable[int]] = ..., durations_ms: _Optional[_Iterable[int]] = ..., apps: _Optional[_Iterable[str]] = ..., screens: _Optional[_Iterable[str]] = ..., categories: _Optional[_Iterable[str]] = ..., time_zone: _Optional[str] = ..., utc_offsets: _Optional[_Iterable[_Union[UtcOffset, _Mapping]]] = ..., day_start_hour: _Optional[int] = ..., as_of: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., cursor: _Optional[_Union[Cursor, _Mapping]] = ..., device_indexes: _Optional[_Iterable[int]] = ..., devices: _Optional[_Iterable[str]] = ..., sources: _Optional[_Iterable[int]] = ..., person: _Optional[_Union[Person, _Mapping]] = ..., self_reports: _Optional[_Iterable[_Union[SelfReport, _Mapping]]] = ...) -> None: ...
