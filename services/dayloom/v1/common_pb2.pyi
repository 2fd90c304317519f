from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TrainedOn(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TRAINED_ON_UNSPECIFIED: _ClassVar[TrainedOn]
    TRAINED_ON_REAL: _ClassVar[TrainedOn]
    TRAINED_ON_SIMULATED: _ClassVar[TrainedOn]
    TRAINED_ON_RULES: _ClassVar[TrainedOn]
TRAINED_ON_UNSPECIFIED: TrainedOn
TRAINED_ON_REAL: TrainedOn
TRAINED_ON_SIMULATED: TrainedOn
TRAINED_ON_RULES: TrainedOn

class ModelInfo(_message.Message):
    __slots__ = ("version", "trained_on")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    TRAINED_ON_FIELD_NUMBER: _ClassVar[int]
    version: str
    trained_on: TrainedOn
    def __init__(self, version: _Optional[str] = ..., trained_on: _Optional[_Union[TrainedOn, str]] = ...) -> None: ...

class Repair(_message.Message):
    __slots__ = ("description", "count")
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    description: str
    count: int
    def __init__(self, description: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...
