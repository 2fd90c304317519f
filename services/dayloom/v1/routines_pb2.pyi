from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class MineRoutinesRequest(_message.Message):
    __slots__ = ("events", "min_support", "max_length", "min_days", "all_patterns", "with_occurrences")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    MIN_SUPPORT_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    MIN_DAYS_FIELD_NUMBER: _ClassVar[int]
    ALL_PATTERNS_FIELD_NUMBER: _ClassVar[int]
    WITH_OCCURRENCES_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    min_support: float
    max_length: int
    min_days: int
    all_patterns: bool
    with_occurrences: bool
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., min_support: _Optional[float] = ..., max_length: _Optional[int] = ..., min_days: _Optional[int] = ..., all_patterns: _Optional[bool] = ..., with_occurrences: _Optional[bool] = ...) -> None: ...

class Routine(_message.Message):
    __slots__ = ("screens", "days", "count", "starts_unix_ms", "ends_unix_ms")
    SCREENS_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    STARTS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    ENDS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    screens: _containers.RepeatedScalarFieldContainer[str]
    days: int
    count: int
    starts_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    ends_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, screens: _Optional[_Iterable[str]] = ..., days: _Optional[int] = ..., count: _Optional[int] = ..., starts_unix_ms: _Optional[_Iterable[int]] = ..., ends_unix_ms: _Optional[_Iterable[int]] = ...) -> None: ...

class MineRoutinesResponse(_message.Message):
    __slots__ = ("routines", "observed_days", "explanation", "repairs", "model")
    ROUTINES_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_DAYS_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    routines: _containers.RepeatedCompositeFieldContainer[Routine]
    observed_days: int
    explanation: str
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, routines: _Optional[_Iterable[_Union[Routine, _Mapping]]] = ..., observed_days: _Optional[int] = ..., explanation: _Optional[str] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...
