import datetime

from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class NextAppQuestion(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    NEXT_APP_QUESTION_UNSPECIFIED: _ClassVar[NextAppQuestion]
    NEXT_APP_QUESTION_SWITCH: _ClassVar[NextAppQuestion]
    NEXT_APP_QUESTION_UNLOCK: _ClassVar[NextAppQuestion]

class EngagementLevel(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ENGAGEMENT_LEVEL_UNSPECIFIED: _ClassVar[EngagementLevel]
    ENGAGEMENT_LEVEL_LIGHT: _ClassVar[EngagementLevel]
    ENGAGEMENT_LEVEL_MEDIUM: _ClassVar[EngagementLevel]
    ENGAGEMENT_LEVEL_INTENSIVE: _ClassVar[EngagementLevel]

class NextAppBasis(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    NEXT_APP_BASIS_UNSPECIFIED: _ClassVar[NextAppBasis]
    NEXT_APP_BASIS_POPULATION: _ClassVar[NextAppBasis]
    NEXT_APP_BASIS_COHORT: _ClassVar[NextAppBasis]
    NEXT_APP_BASIS_PERSONAL: _ClassVar[NextAppBasis]
NEXT_APP_QUESTION_UNSPECIFIED: NextAppQuestion
NEXT_APP_QUESTION_SWITCH: NextAppQuestion
NEXT_APP_QUESTION_UNLOCK: NextAppQuestion
ENGAGEMENT_LEVEL_UNSPECIFIED: EngagementLevel
ENGAGEMENT_LEVEL_LIGHT: EngagementLevel
ENGAGEMENT_LEVEL_MEDIUM: EngagementLevel
ENGAGEMENT_LEVEL_INTENSIVE: EngagementLevel
NEXT_APP_BASIS_UNSPECIFIED: NextAppBasis
NEXT_APP_BASIS_POPULATION: NextAppBasis
NEXT_APP_BASIS_COHORT: NextAppBasis
NEXT_APP_BASIS_PERSONAL: NextAppBasis

class PredictNextAppRequest(_message.Message):
    __slots__ = ("events", "limit", "installed_apps", "question")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    INSTALLED_APPS_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    limit: int
    installed_apps: _containers.RepeatedScalarFieldContainer[str]
    question: NextAppQuestion
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., limit: _Optional[int] = ..., installed_apps: _Optional[_Iterable[str]] = ..., question: _Optional[_Union[NextAppQuestion, str]] = ...) -> None: ...

class PredictedApp(_message.Message):
    __slots__ = ("app", "probability", "level", "level_probabilities", "medium_from_seconds", "intensive_from_seconds")
    APP_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    LEVEL_PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    MEDIUM_FROM_SECONDS_FIELD_NUMBER: _ClassVar[int]
    INTENSIVE_FROM_SECONDS_FIELD_NUMBER: _ClassVar[int]
    app: str
    probability: float
    level: EngagementLevel
    level_probabilities: _containers.RepeatedScalarFieldContainer[float]
    medium_from_seconds: float
    intensive_from_seconds: float
    def __init__(self, app: _Optional[str] = ..., probability: _Optional[float] = ..., level: _Optional[_Union[EngagementLevel, str]] = ..., level_probabilities: _Optional[_Iterable[float]] = ..., medium_from_seconds: _Optional[float] = ..., intensive_from_seconds: _Optional[float] = ...) -> None: ...

class PredictedCategory(_message.Message):
    __slots__ = ("category", "probability")
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    category: str
    probability: float
    def __init__(self, category: _Optional[str] = ..., probability: _Optional[float] = ...) -> None: ...

class Cohorts(_message.Message):
    __slots__ = ("top_category", "distinctive_category", "community", "get_up", "bedtime", "night_use", "time_spent", "frequency", "revisitation")
    TOP_CATEGORY_FIELD_NUMBER: _ClassVar[int]
    DISTINCTIVE_CATEGORY_FIELD_NUMBER: _ClassVar[int]
    COMMUNITY_FIELD_NUMBER: _ClassVar[int]
    GET_UP_FIELD_NUMBER: _ClassVar[int]
    BEDTIME_FIELD_NUMBER: _ClassVar[int]
    NIGHT_USE_FIELD_NUMBER: _ClassVar[int]
    TIME_SPENT_FIELD_NUMBER: _ClassVar[int]
    FREQUENCY_FIELD_NUMBER: _ClassVar[int]
    REVISITATION_FIELD_NUMBER: _ClassVar[int]
    top_category: str
    distinctive_category: str
    community: str
    get_up: str
    bedtime: str
    night_use: str
    time_spent: str
    frequency: str
    revisitation: str
    def __init__(self, top_category: _Optional[str] = ..., distinctive_category: _Optional[str] = ..., community: _Optional[str] = ..., get_up: _Optional[str] = ..., bedtime: _Optional[str] = ..., night_use: _Optional[str] = ..., time_spent: _Optional[str] = ..., frequency: _Optional[str] = ..., revisitation: _Optional[str] = ...) -> None: ...

class PredictNextAppResponse(_message.Message):
    __slots__ = ("apps", "basis", "categories", "cohorts", "current_app", "time", "repairs", "model", "question")
    APPS_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    COHORTS_FIELD_NUMBER: _ClassVar[int]
    CURRENT_APP_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    apps: _containers.RepeatedCompositeFieldContainer[PredictedApp]
    basis: NextAppBasis
    categories: _containers.RepeatedCompositeFieldContainer[PredictedCategory]
    cohorts: Cohorts
    current_app: str
    time: _timestamp_pb2.Timestamp
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    question: NextAppQuestion
    def __init__(self, apps: _Optional[_Iterable[_Union[PredictedApp, _Mapping]]] = ..., basis: _Optional[_Union[NextAppBasis, str]] = ..., categories: _Optional[_Iterable[_Union[PredictedCategory, _Mapping]]] = ..., cohorts: _Optional[_Union[Cohorts, _Mapping]] = ..., current_app: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ..., question: _Optional[_Union[NextAppQuestion, str]] = ...) -> None: ...

class ReplayNextAppRequest(_message.Message):
    __slots__ = ("events", "limit", "question")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    limit: int
    question: NextAppQuestion
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., limit: _Optional[int] = ..., question: _Optional[_Union[NextAppQuestion, str]] = ...) -> None: ...

class ReplayNextAppResponse(_message.Message):
    __slots__ = ("times_unix_ms", "app_indexes", "levels", "bases", "limit", "predicted_indexes", "probabilities", "predicted_levels", "apps", "repairs", "model", "question")
    TIMES_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    APP_INDEXES_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    BASES_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PREDICTED_INDEXES_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    PREDICTED_LEVELS_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    times_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    app_indexes: _containers.RepeatedScalarFieldContainer[int]
    levels: _containers.RepeatedScalarFieldContainer[EngagementLevel]
    bases: _containers.RepeatedScalarFieldContainer[NextAppBasis]
    limit: int
    predicted_indexes: _containers.RepeatedScalarFieldContainer[int]
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    predicted_levels: _containers.RepeatedScalarFieldContainer[EngagementLevel]
    apps: _containers.RepeatedScalarFieldContainer[str]
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    question: NextAppQuestion
    def __init__(self, times_unix_ms: _Optional[_Iterable[int]] = ..., app_indexes: _Optional[_Iterable[int]] = ..., levels: _Optional[_Iterable[_Union[EngagementLevel, str]]] = ..., bases: _Optional[_Iterable[_Union[NextAppBasis, str]]] = ..., limit: _Optional[int] = ..., predicted_indexes: _Optional[_Iterable[int]] = ..., probabilities: _Optional[_Iterable[float]] = ..., predicted_levels: _Optional[_Iterable[_Union[EngagementLevel, str]]] = ..., apps: _Optional[_Iterable[str]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ..., question: _Optional[_Union[NextAppQuestion, str]] = ...) -> None: ...

class PredictLongSessionRequest(_message.Message):
    __slots__ = ("events", "length_seconds")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    LENGTH_SECONDS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    length_seconds: int
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., length_seconds: _Optional[int] = ...) -> None: ...

class PredictLongSessionResponse(_message.Message):
    __slots__ = ("probability", "length_seconds", "elapsed_seconds", "under_way", "time", "app", "earlier_sessions", "timed", "repairs", "model")
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    LENGTH_SECONDS_FIELD_NUMBER: _ClassVar[int]
    ELAPSED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    UNDER_WAY_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    APP_FIELD_NUMBER: _ClassVar[int]
    EARLIER_SESSIONS_FIELD_NUMBER: _ClassVar[int]
    TIMED_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    probability: float
    length_seconds: int
    elapsed_seconds: float
    under_way: bool
    time: _timestamp_pb2.Timestamp
    app: str
    earlier_sessions: int
    timed: bool
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, probability: _Optional[float] = ..., length_seconds: _Optional[int] = ..., elapsed_seconds: _Optional[float] = ..., under_way: _Optional[bool] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., app: _Optional[str] = ..., earlier_sessions: _Optional[int] = ..., timed: _Optional[bool] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class ReplayLongSessionRequest(_message.Message):
    __slots__ = ("events", "length_seconds", "elapsed_seconds")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    LENGTH_SECONDS_FIELD_NUMBER: _ClassVar[int]
    ELAPSED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    length_seconds: int
    elapsed_seconds: int
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., length_seconds: _Optional[int] = ..., elapsed_seconds: _Optional[int] = ...) -> None: ...

class ReplayLongSessionResponse(_message.Message):
    __slots__ = ("times_unix_ms", "app_indexes", "probabilities", "lengths_ms", "apps", "length_seconds", "elapsed_seconds", "timed", "repairs", "model")
    TIMES_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    APP_INDEXES_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    LENGTHS_MS_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    LENGTH_SECONDS_FIELD_NUMBER: _ClassVar[int]
    ELAPSED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    TIMED_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    times_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    app_indexes: _containers.RepeatedScalarFieldContainer[int]
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    lengths_ms: _containers.RepeatedScalarFieldContainer[int]
    apps: _containers.RepeatedScalarFieldContainer[str]
    length_seconds: int
    elapsed_seconds: int
    timed: bool
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, times_unix_ms: _Optional[_Iterable[int]] = ..., app_indexes: _Optional[_Iterable[int]] = ..., probabilities: _Optional[_Iterable[float]] = ..., lengths_ms: _Optional[_Iterable[int]] = ..., apps: _Optional[_Iterable[str]] = ..., length_seconds: _Optional[int] = ..., elapsed_seconds: _Optional[int] = ..., timed: _Optional[bool] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...
