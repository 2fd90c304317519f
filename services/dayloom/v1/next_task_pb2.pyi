from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class NextTaskBasis(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    NEXT_TASK_BASIS_UNSPECIFIED: _ClassVar[NextTaskBasis]
    NEXT_TASK_BASIS_OWN_HISTORY: _ClassVar[NextTaskBasis]
    NEXT_TASK_BASIS_POPULATION: _ClassVar[NextTaskBasis]
    NEXT_TASK_BASIS_POPULATION_AND_HISTORY: _ClassVar[NextTaskBasis]

class NextTaskMethod(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    NEXT_TASK_METHOD_UNSPECIFIED: _ClassVar[NextTaskMethod]
    NEXT_TASK_METHOD_MOST_FREQUENT: _ClassVar[NextTaskMethod]
    NEXT_TASK_METHOD_CUES: _ClassVar[NextTaskMethod]
    NEXT_TASK_METHOD_RECENT_SHARES: _ClassVar[NextTaskMethod]
    NEXT_TASK_METHOD_REGRESSION: _ClassVar[NextTaskMethod]
NEXT_TASK_BASIS_UNSPECIFIED: NextTaskBasis
NEXT_TASK_BASIS_OWN_HISTORY: NextTaskBasis
NEXT_TASK_BASIS_POPULATION: NextTaskBasis
NEXT_TASK_BASIS_POPULATION_AND_HISTORY: NextTaskBasis
NEXT_TASK_METHOD_UNSPECIFIED: NextTaskMethod
NEXT_TASK_METHOD_MOST_FREQUENT: NextTaskMethod
NEXT_TASK_METHOD_CUES: NextTaskMethod
NEXT_TASK_METHOD_RECENT_SHARES: NextTaskMethod
NEXT_TASK_METHOD_REGRESSION: NextTaskMethod

class PredictNextTaskRequest(_message.Message):
    __slots__ = ("events", "task_types", "replay")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    TASK_TYPES_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    task_types: _containers.RepeatedScalarFieldContainer[str]
    replay: bool
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., task_types: _Optional[_Iterable[str]] = ..., replay: _Optional[bool] = ...) -> None: ...

class TaskType(_message.Message):
    __slots__ = ("name", "probability", "count", "features", "categories", "apps")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    name: str
    probability: float
    count: int
    features: _containers.RepeatedScalarFieldContainer[str]
    categories: _containers.RepeatedScalarFieldContainer[str]
    apps: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., probability: _Optional[float] = ..., count: _Optional[int] = ..., features: _Optional[_Iterable[str]] = ..., categories: _Optional[_Iterable[str]] = ..., apps: _Optional[_Iterable[str]] = ...) -> None: ...

class ComplexTasks(_message.Message):
    __slots__ = ("type_indexes", "starts_unix_ms", "seconds", "new_transitions", "switch_back_transitions", "revisit_transitions", "dominant_app_indexes", "app_indexes", "hubs")
    TYPE_INDEXES_FIELD_NUMBER: _ClassVar[int]
    STARTS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    NEW_TRANSITIONS_FIELD_NUMBER: _ClassVar[int]
    SWITCH_BACK_TRANSITIONS_FIELD_NUMBER: _ClassVar[int]
    REVISIT_TRANSITIONS_FIELD_NUMBER: _ClassVar[int]
    DOMINANT_APP_INDEXES_FIELD_NUMBER: _ClassVar[int]
    APP_INDEXES_FIELD_NUMBER: _ClassVar[int]
    HUBS_FIELD_NUMBER: _ClassVar[int]
    type_indexes: _containers.RepeatedScalarFieldContainer[int]
    starts_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    seconds: _containers.RepeatedScalarFieldContainer[float]
    new_transitions: _containers.RepeatedScalarFieldContainer[int]
    switch_back_transitions: _containers.RepeatedScalarFieldContainer[int]
    revisit_transitions: _containers.RepeatedScalarFieldContainer[int]
    dominant_app_indexes: _containers.RepeatedScalarFieldContainer[int]
    app_indexes: _containers.RepeatedScalarFieldContainer[int]
    hubs: _containers.RepeatedScalarFieldContainer[bool]
    def __init__(self, type_indexes: _Optional[_Iterable[int]] = ..., starts_unix_ms: _Optional[_Iterable[int]] = ..., seconds: _Optional[_Iterable[float]] = ..., new_transitions: _Optional[_Iterable[int]] = ..., switch_back_transitions: _Optional[_Iterable[int]] = ..., revisit_transitions: _Optional[_Iterable[int]] = ..., dominant_app_indexes: _Optional[_Iterable[int]] = ..., app_indexes: _Optional[_Iterable[int]] = ..., hubs: _Optional[_Iterable[bool]] = ...) -> None: ...

class NextTaskReplay(_message.Message):
    __slots__ = ("names", "actual_indexes", "predicted_indexes", "probabilities", "methods")
    NAMES_FIELD_NUMBER: _ClassVar[int]
    ACTUAL_INDEXES_FIELD_NUMBER: _ClassVar[int]
    PREDICTED_INDEXES_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    METHODS_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    actual_indexes: _containers.RepeatedScalarFieldContainer[int]
    predicted_indexes: _containers.RepeatedScalarFieldContainer[int]
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    methods: _containers.RepeatedScalarFieldContainer[NextTaskMethod]
    def __init__(self, names: _Optional[_Iterable[str]] = ..., actual_indexes: _Optional[_Iterable[int]] = ..., predicted_indexes: _Optional[_Iterable[int]] = ..., probabilities: _Optional[_Iterable[float]] = ..., methods: _Optional[_Iterable[_Union[NextTaskMethod, str]]] = ...) -> None: ...

class PredictNextTaskResponse(_message.Message):
    __slots__ = ("types", "basis", "tasks", "apps", "replay", "repairs", "model", "method")
    TYPES_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    types: _containers.RepeatedCompositeFieldContainer[TaskType]
    basis: NextTaskBasis
    tasks: ComplexTasks
    apps: _containers.RepeatedScalarFieldContainer[str]
    replay: NextTaskReplay
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    method: NextTaskMethod
    def __init__(self, types: _Optional[_Iterable[_Union[TaskType, _Mapping]]] = ..., basis: _Optional[_Union[NextTaskBasis, str]] = ..., tasks: _Optional[_Union[ComplexTasks, _Mapping]] = ..., apps: _Optional[_Iterable[str]] = ..., replay: _Optional[_Union[NextTaskReplay, _Mapping]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ..., method: _Optional[_Union[NextTaskMethod, str]] = ...) -> None: ...
