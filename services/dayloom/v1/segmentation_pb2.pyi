from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SegmentRequest(_message.Message):
    __slots__ = ("events", "descriptions")
    class DescriptionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    descriptions: _containers.ScalarMap[str, str]
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., descriptions: _Optional[_Mapping[str, str]] = ...) -> None: ...

class SegmentedUses(_message.Message):
    __slots__ = ("starts_unix_ms", "ends_unix_ms", "app_indexes", "session_ids", "task_ids", "boundary_probabilities", "linked_rows", "confidences", "timed")
    STARTS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    ENDS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    APP_INDEXES_FIELD_NUMBER: _ClassVar[int]
    SESSION_IDS_FIELD_NUMBER: _ClassVar[int]
    TASK_IDS_FIELD_NUMBER: _ClassVar[int]
    BOUNDARY_PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    LINKED_ROWS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCES_FIELD_NUMBER: _ClassVar[int]
    TIMED_FIELD_NUMBER: _ClassVar[int]
    starts_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    ends_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    app_indexes: _containers.RepeatedScalarFieldContainer[int]
    session_ids: _containers.RepeatedScalarFieldContainer[int]
    task_ids: _containers.RepeatedScalarFieldContainer[int]
    boundary_probabilities: _containers.RepeatedScalarFieldContainer[float]
    linked_rows: _containers.RepeatedScalarFieldContainer[int]
    confidences: _containers.RepeatedScalarFieldContainer[float]
    timed: _containers.RepeatedScalarFieldContainer[bool]
    def __init__(self, starts_unix_ms: _Optional[_Iterable[int]] = ..., ends_unix_ms: _Optional[_Iterable[int]] = ..., app_indexes: _Optional[_Iterable[int]] = ..., session_ids: _Optional[_Iterable[int]] = ..., task_ids: _Optional[_Iterable[int]] = ..., boundary_probabilities: _Optional[_Iterable[float]] = ..., linked_rows: _Optional[_Iterable[int]] = ..., confidences: _Optional[_Iterable[float]] = ..., timed: _Optional[_Iterable[bool]] = ...) -> None: ...

class Tasks(_message.Message):
    __slots__ = ("ids", "starts_unix_ms", "ends_unix_ms", "confidences", "ongoing")
    IDS_FIELD_NUMBER: _ClassVar[int]
    STARTS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    ENDS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCES_FIELD_NUMBER: _ClassVar[int]
    ONGOING_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    starts_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    ends_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    confidences: _containers.RepeatedScalarFieldContainer[float]
    ongoing: _containers.RepeatedScalarFieldContainer[bool]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., starts_unix_ms: _Optional[_Iterable[int]] = ..., ends_unix_ms: _Optional[_Iterable[int]] = ..., confidences: _Optional[_Iterable[float]] = ..., ongoing: _Optional[_Iterable[bool]] = ...) -> None: ...

class SegmentResponse(_message.Message):
    __slots__ = ("uses", "tasks", "apps", "ongoing", "cursor", "repairs", "model")
    USES_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    ONGOING_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    uses: SegmentedUses
    tasks: Tasks
    apps: _containers.RepeatedScalarFieldContainer[str]
    ongoing: bool
    cursor: _events_pb2.Cursor
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, uses: _Optional[_Union[SegmentedUses, _Mapping]] = ..., tasks: _Optional[_Union[Tasks, _Mapping]] = ..., apps: _Optional[_Iterable[str]] = ..., ongoing: _Optional[bool] = ..., cursor: _Optional[_Union[_events_pb2.Cursor, _Mapping]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...
