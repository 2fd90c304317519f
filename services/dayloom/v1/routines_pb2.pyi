from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HabitAnchor(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    HABIT_ANCHOR_UNSPECIFIED: _ClassVar[HabitAnchor]
    HABIT_ANCHOR_WAKING: _ClassVar[HabitAnchor]
    HABIT_ANCHOR_BEDTIME: _ClassVar[HabitAnchor]
    HABIT_ANCHOR_CLOCK: _ClassVar[HabitAnchor]

class HabitStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    HABIT_STATUS_UNSPECIFIED: _ClassVar[HabitStatus]
    HABIT_STATUS_ESTABLISHED: _ClassVar[HabitStatus]
    HABIT_STATUS_NEW: _ClassVar[HabitStatus]
    HABIT_STATUS_LAPSED: _ClassVar[HabitStatus]
HABIT_ANCHOR_UNSPECIFIED: HabitAnchor
HABIT_ANCHOR_WAKING: HabitAnchor
HABIT_ANCHOR_BEDTIME: HabitAnchor
HABIT_ANCHOR_CLOCK: HabitAnchor
HABIT_STATUS_UNSPECIFIED: HabitStatus
HABIT_STATUS_ESTABLISHED: HabitStatus
HABIT_STATUS_NEW: HabitStatus
HABIT_STATUS_LAPSED: HabitStatus

class MineRoutinesRequest(_message.Message):
    __slots__ = ("events", "min_support", "max_length", "min_days", "all_patterns", "with_occurrences", "fold")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    MIN_SUPPORT_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    MIN_DAYS_FIELD_NUMBER: _ClassVar[int]
    ALL_PATTERNS_FIELD_NUMBER: _ClassVar[int]
    WITH_OCCURRENCES_FIELD_NUMBER: _ClassVar[int]
    FOLD_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    min_support: float
    max_length: int
    min_days: int
    all_patterns: bool
    with_occurrences: bool
    fold: bool
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., min_support: _Optional[float] = ..., max_length: _Optional[int] = ..., min_days: _Optional[int] = ..., all_patterns: _Optional[bool] = ..., with_occurrences: _Optional[bool] = ..., fold: _Optional[bool] = ...) -> None: ...

class Routine(_message.Message):
    __slots__ = ("screens", "days", "count", "starts_unix_ms", "ends_unix_ms", "usual_start_hour", "usual_end_hour", "lift", "variants")
    SCREENS_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    STARTS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    ENDS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    USUAL_START_HOUR_FIELD_NUMBER: _ClassVar[int]
    USUAL_END_HOUR_FIELD_NUMBER: _ClassVar[int]
    LIFT_FIELD_NUMBER: _ClassVar[int]
    VARIANTS_FIELD_NUMBER: _ClassVar[int]
    screens: _containers.RepeatedScalarFieldContainer[str]
    days: int
    count: int
    starts_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    ends_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    usual_start_hour: int
    usual_end_hour: int
    lift: float
    variants: int
    def __init__(self, screens: _Optional[_Iterable[str]] = ..., days: _Optional[int] = ..., count: _Optional[int] = ..., starts_unix_ms: _Optional[_Iterable[int]] = ..., ends_unix_ms: _Optional[_Iterable[int]] = ..., usual_start_hour: _Optional[int] = ..., usual_end_hour: _Optional[int] = ..., lift: _Optional[float] = ..., variants: _Optional[int] = ...) -> None: ...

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

class RoutinePattern(_message.Message):
    __slots__ = ("screens",)
    SCREENS_FIELD_NUMBER: _ClassVar[int]
    screens: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, screens: _Optional[_Iterable[str]] = ...) -> None: ...

class CountRoutinesRequest(_message.Message):
    __slots__ = ("events", "patterns")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    patterns: _containers.RepeatedCompositeFieldContainer[RoutinePattern]
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., patterns: _Optional[_Iterable[_Union[RoutinePattern, _Mapping]]] = ...) -> None: ...

class CountRoutinesResponse(_message.Message):
    __slots__ = ("days", "counts", "observed_days", "repairs", "model")
    DAYS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_DAYS_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    days: _containers.RepeatedScalarFieldContainer[int]
    counts: _containers.RepeatedScalarFieldContainer[int]
    observed_days: int
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, days: _Optional[_Iterable[int]] = ..., counts: _Optional[_Iterable[int]] = ..., observed_days: _Optional[int] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class FindHabitsRequest(_message.Message):
    __slots__ = ("events", "min_share", "due_within_minutes", "keep_day_start")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    MIN_SHARE_FIELD_NUMBER: _ClassVar[int]
    DUE_WITHIN_MINUTES_FIELD_NUMBER: _ClassVar[int]
    KEEP_DAY_START_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    min_share: float
    due_within_minutes: int
    keep_day_start: bool
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., min_share: _Optional[float] = ..., due_within_minutes: _Optional[int] = ..., keep_day_start: _Optional[bool] = ...) -> None: ...

class Habit(_message.Message):
    __slots__ = ("apps", "sentence", "anchor", "within_minutes", "start_minute", "end_minute", "usual_minute", "weekdays", "days", "possible_days", "share", "chance", "status", "first_date", "last_date", "due_in_minutes", "due_soon", "dates")
    APPS_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    ANCHOR_FIELD_NUMBER: _ClassVar[int]
    WITHIN_MINUTES_FIELD_NUMBER: _ClassVar[int]
    START_MINUTE_FIELD_NUMBER: _ClassVar[int]
    END_MINUTE_FIELD_NUMBER: _ClassVar[int]
    USUAL_MINUTE_FIELD_NUMBER: _ClassVar[int]
    WEEKDAYS_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    POSSIBLE_DAYS_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    CHANCE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    FIRST_DATE_FIELD_NUMBER: _ClassVar[int]
    LAST_DATE_FIELD_NUMBER: _ClassVar[int]
    DUE_IN_MINUTES_FIELD_NUMBER: _ClassVar[int]
    DUE_SOON_FIELD_NUMBER: _ClassVar[int]
    DATES_FIELD_NUMBER: _ClassVar[int]
    apps: _containers.RepeatedScalarFieldContainer[str]
    sentence: str
    anchor: HabitAnchor
    within_minutes: int
    start_minute: int
    end_minute: int
    usual_minute: int
    weekdays: _containers.RepeatedScalarFieldContainer[int]
    days: int
    possible_days: int
    share: float
    chance: float
    status: HabitStatus
    first_date: int
    last_date: int
    due_in_minutes: int
    due_soon: bool
    dates: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, apps: _Optional[_Iterable[str]] = ..., sentence: _Optional[str] = ..., anchor: _Optional[_Union[HabitAnchor, str]] = ..., within_minutes: _Optional[int] = ..., start_minute: _Optional[int] = ..., end_minute: _Optional[int] = ..., usual_minute: _Optional[int] = ..., weekdays: _Optional[_Iterable[int]] = ..., days: _Optional[int] = ..., possible_days: _Optional[int] = ..., share: _Optional[float] = ..., chance: _Optional[float] = ..., status: _Optional[_Union[HabitStatus, str]] = ..., first_date: _Optional[int] = ..., last_date: _Optional[int] = ..., due_in_minutes: _Optional[int] = ..., due_soon: _Optional[bool] = ..., dates: _Optional[_Iterable[int]] = ...) -> None: ...

class FindHabitsResponse(_message.Message):
    __slots__ = ("habits", "observed_days", "day_start_hour", "explanation", "repairs", "model")
    HABITS_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_DAYS_FIELD_NUMBER: _ClassVar[int]
    DAY_START_HOUR_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    habits: _containers.RepeatedCompositeFieldContainer[Habit]
    observed_days: int
    day_start_hour: int
    explanation: str
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, habits: _Optional[_Iterable[_Union[Habit, _Mapping]]] = ..., observed_days: _Optional[int] = ..., day_start_hour: _Optional[int] = ..., explanation: _Optional[str] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...
