from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AppendEventsRequest(_message.Message):
    __slots__ = ("person_id", "events")
    PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    person_id: str
    events: _events_pb2.Events
    def __init__(self, person_id: _Optional[str] = ..., events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ...) -> None: ...

class AppendEventsResponse(_message.Message):
    __slots__ = ("events", "repairs")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    events: int
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    def __init__(self, events: _Optional[int] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ...) -> None: ...

class ExportPersonRequest(_message.Message):
    __slots__ = ("person", "clock_only")
    PERSON_FIELD_NUMBER: _ClassVar[int]
    CLOCK_ONLY_FIELD_NUMBER: _ClassVar[int]
    person: _events_pb2.Person
    clock_only: bool
    def __init__(self, person: _Optional[_Union[_events_pb2.Person, _Mapping]] = ..., clock_only: _Optional[bool] = ...) -> None: ...

class ExportPersonResponse(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ...) -> None: ...

class ErasePersonRequest(_message.Message):
    __slots__ = ("person_id",)
    PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    person_id: str
    def __init__(self, person_id: _Optional[str] = ...) -> None: ...

class ErasePersonResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class StoredEvents(_message.Message):
    __slots__ = ("format", "rows", "first_unix_ms", "columns", "categories")
    class CategoriesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    FIRST_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    format: int
    rows: int
    first_unix_ms: int
    columns: _containers.RepeatedCompositeFieldContainer[StoredColumn]
    categories: _containers.ScalarMap[str, str]
    def __init__(self, format: _Optional[int] = ..., rows: _Optional[int] = ..., first_unix_ms: _Optional[int] = ..., columns: _Optional[_Iterable[_Union[StoredColumn, _Mapping]]] = ..., categories: _Optional[_Mapping[str, str]] = ...) -> None: ...

class StoredColumn(_message.Message):
    __slots__ = ("name", "values", "names")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    name: str
    values: bytes
    names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., values: _Optional[bytes] = ..., names: _Optional[_Iterable[str]] = ...) -> None: ...
