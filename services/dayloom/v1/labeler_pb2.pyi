from dayloom.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LabelSource(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LABEL_SOURCE_UNSPECIFIED: _ClassVar[LabelSource]
    LABEL_SOURCE_RULES: _ClassVar[LabelSource]
    LABEL_SOURCE_LLM: _ClassVar[LabelSource]
    LABEL_SOURCE_OVERRIDE: _ClassVar[LabelSource]
LABEL_SOURCE_UNSPECIFIED: LabelSource
LABEL_SOURCE_RULES: LabelSource
LABEL_SOURCE_LLM: LabelSource
LABEL_SOURCE_OVERRIDE: LabelSource

class LabelledRoutine(_message.Message):
    __slots__ = ("screens", "label", "source", "fallback_reason")
    SCREENS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_REASON_FIELD_NUMBER: _ClassVar[int]
    screens: _containers.RepeatedScalarFieldContainer[str]
    label: str
    source: LabelSource
    fallback_reason: str
    def __init__(self, screens: _Optional[_Iterable[str]] = ..., label: _Optional[str] = ..., source: _Optional[_Union[LabelSource, str]] = ..., fallback_reason: _Optional[str] = ...) -> None: ...

class LabelRoutinesRequest(_message.Message):
    __slots__ = ("routines", "categories")
    class CategoriesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ROUTINES_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    routines: _containers.RepeatedCompositeFieldContainer[LabelledRoutine]
    categories: _containers.ScalarMap[str, str]
    def __init__(self, routines: _Optional[_Iterable[_Union[LabelledRoutine, _Mapping]]] = ..., categories: _Optional[_Mapping[str, str]] = ...) -> None: ...

class LabelRoutinesResponse(_message.Message):
    __slots__ = ("routines", "model", "llm")
    ROUTINES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    LLM_FIELD_NUMBER: _ClassVar[int]
    routines: _containers.RepeatedCompositeFieldContainer[LabelledRoutine]
    model: _common_pb2.ModelInfo
    llm: str
    def __init__(self, routines: _Optional[_Iterable[_Union[LabelledRoutine, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ..., llm: _Optional[str] = ...) -> None: ...
