from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EstimateDemographicsRequest(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ...) -> None: ...

class TraitEstimate(_message.Message):
    __slots__ = ("trait", "groups", "probabilities", "method")
    TRAIT_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    trait: str
    groups: _containers.RepeatedScalarFieldContainer[str]
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    method: str
    def __init__(self, trait: _Optional[str] = ..., groups: _Optional[_Iterable[str]] = ..., probabilities: _Optional[_Iterable[float]] = ..., method: _Optional[str] = ...) -> None: ...

class EstimateDemographicsResponse(_message.Message):
    __slots__ = ("model", "estimates", "abstention", "tasks", "days", "repairs")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    ESTIMATES_FIELD_NUMBER: _ClassVar[int]
    ABSTENTION_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    model: _common_pb2.ModelInfo
    estimates: _containers.RepeatedCompositeFieldContainer[TraitEstimate]
    abstention: str
    tasks: int
    days: int
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    def __init__(self, model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ..., estimates: _Optional[_Iterable[_Union[TraitEstimate, _Mapping]]] = ..., abstention: _Optional[str] = ..., tasks: _Optional[int] = ..., days: _Optional[int] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ...) -> None: ...
