from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CountUsageRequest(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ...) -> None: ...

class DayTotals(_message.Message):
    __slots__ = ("days", "length_seconds", "events", "coverage", "opens", "app_seconds", "screen_seconds", "sessions", "unlocks", "unlocked_seconds")
    DAYS_FIELD_NUMBER: _ClassVar[int]
    LENGTH_SECONDS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    OPENS_FIELD_NUMBER: _ClassVar[int]
    APP_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SCREEN_SECONDS_FIELD_NUMBER: _ClassVar[int]
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    UNLOCKS_FIELD_NUMBER: _ClassVar[int]
    UNLOCKED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    days: _containers.RepeatedScalarFieldContainer[int]
    length_seconds: _containers.RepeatedScalarFieldContainer[float]
    events: _containers.RepeatedScalarFieldContainer[int]
    coverage: _containers.RepeatedScalarFieldContainer[float]
    opens: _containers.RepeatedScalarFieldContainer[int]
    app_seconds: _containers.RepeatedScalarFieldContainer[float]
    screen_seconds: _containers.RepeatedScalarFieldContainer[float]
    sessions: _containers.RepeatedScalarFieldContainer[int]
    unlocks: _containers.RepeatedScalarFieldContainer[int]
    unlocked_seconds: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, days: _Optional[_Iterable[int]] = ..., length_seconds: _Optional[_Iterable[float]] = ..., events: _Optional[_Iterable[int]] = ..., coverage: _Optional[_Iterable[float]] = ..., opens: _Optional[_Iterable[int]] = ..., app_seconds: _Optional[_Iterable[float]] = ..., screen_seconds: _Optional[_Iterable[float]] = ..., sessions: _Optional[_Iterable[int]] = ..., unlocks: _Optional[_Iterable[int]] = ..., unlocked_seconds: _Optional[_Iterable[float]] = ...) -> None: ...

class AppTotals(_message.Message):
    __slots__ = ("days", "app_indexes", "opens", "seconds")
    DAYS_FIELD_NUMBER: _ClassVar[int]
    APP_INDEXES_FIELD_NUMBER: _ClassVar[int]
    OPENS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    days: _containers.RepeatedScalarFieldContainer[int]
    app_indexes: _containers.RepeatedScalarFieldContainer[int]
    opens: _containers.RepeatedScalarFieldContainer[int]
    seconds: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, days: _Optional[_Iterable[int]] = ..., app_indexes: _Optional[_Iterable[int]] = ..., opens: _Optional[_Iterable[int]] = ..., seconds: _Optional[_Iterable[float]] = ...) -> None: ...

class CountUsageResponse(_message.Message):
    __slots__ = ("by_day", "by_app", "apps", "categories", "ongoing", "cursor", "repairs", "model")
    BY_DAY_FIELD_NUMBER: _ClassVar[int]
    BY_APP_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    ONGOING_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    by_day: DayTotals
    by_app: AppTotals
    apps: _containers.RepeatedScalarFieldContainer[str]
    categories: _containers.RepeatedScalarFieldContainer[str]
    ongoing: bool
    cursor: _events_pb2.Cursor
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, by_day: _Optional[_Union[DayTotals, _Mapping]] = ..., by_app: _Optional[_Union[AppTotals, _Mapping]] = ..., apps: _Optional[_Iterable[str]] = ..., categories: _Optional[_Iterable[str]] = ..., ongoing: _Optional[bool] = ..., cursor: _Optional[_Union[_events_pb2.Cursor, _Mapping]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...
