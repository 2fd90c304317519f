from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CalendarUnit(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CALENDAR_UNIT_UNSPECIFIED: _ClassVar[CalendarUnit]
    CALENDAR_UNIT_HOUR: _ClassVar[CalendarUnit]
    CALENDAR_UNIT_PART: _ClassVar[CalendarUnit]
    CALENDAR_UNIT_DAY: _ClassVar[CalendarUnit]
    CALENDAR_UNIT_WEEK: _ClassVar[CalendarUnit]

class Trend(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TREND_UNSPECIFIED: _ClassVar[Trend]
    TREND_STEADY: _ClassVar[Trend]
    TREND_UP: _ClassVar[Trend]
    TREND_DOWN: _ClassVar[Trend]
CALENDAR_UNIT_UNSPECIFIED: CalendarUnit
CALENDAR_UNIT_HOUR: CalendarUnit
CALENDAR_UNIT_PART: CalendarUnit
CALENDAR_UNIT_DAY: CalendarUnit
CALENDAR_UNIT_WEEK: CalendarUnit
TREND_UNSPECIFIED: Trend
TREND_STEADY: Trend
TREND_UP: Trend
TREND_DOWN: Trend

class CountUsageRequest(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ...) -> None: ...

class DayTotals(_message.Message):
    __slots__ = ("days", "length_seconds", "events", "coverage", "opens", "app_seconds", "screen_seconds", "sessions", "unlocks", "unlocked_seconds", "screen_off_seconds")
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
    SCREEN_OFF_SECONDS_FIELD_NUMBER: _ClassVar[int]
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
    screen_off_seconds: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, days: _Optional[_Iterable[int]] = ..., length_seconds: _Optional[_Iterable[float]] = ..., events: _Optional[_Iterable[int]] = ..., coverage: _Optional[_Iterable[float]] = ..., opens: _Optional[_Iterable[int]] = ..., app_seconds: _Optional[_Iterable[float]] = ..., screen_seconds: _Optional[_Iterable[float]] = ..., sessions: _Optional[_Iterable[int]] = ..., unlocks: _Optional[_Iterable[int]] = ..., unlocked_seconds: _Optional[_Iterable[float]] = ..., screen_off_seconds: _Optional[_Iterable[float]] = ...) -> None: ...

class AppTotals(_message.Message):
    __slots__ = ("days", "app_indexes", "opens", "seconds", "screen_off_seconds", "device_indexes")
    DAYS_FIELD_NUMBER: _ClassVar[int]
    APP_INDEXES_FIELD_NUMBER: _ClassVar[int]
    OPENS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    SCREEN_OFF_SECONDS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_INDEXES_FIELD_NUMBER: _ClassVar[int]
    days: _containers.RepeatedScalarFieldContainer[int]
    app_indexes: _containers.RepeatedScalarFieldContainer[int]
    opens: _containers.RepeatedScalarFieldContainer[int]
    seconds: _containers.RepeatedScalarFieldContainer[float]
    screen_off_seconds: _containers.RepeatedScalarFieldContainer[float]
    device_indexes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, days: _Optional[_Iterable[int]] = ..., app_indexes: _Optional[_Iterable[int]] = ..., opens: _Optional[_Iterable[int]] = ..., seconds: _Optional[_Iterable[float]] = ..., screen_off_seconds: _Optional[_Iterable[float]] = ..., device_indexes: _Optional[_Iterable[int]] = ...) -> None: ...

class CountUsageResponse(_message.Message):
    __slots__ = ("by_day", "by_app", "apps", "categories", "ongoing", "cursor", "repairs", "model", "devices")
    BY_DAY_FIELD_NUMBER: _ClassVar[int]
    BY_APP_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    ONGOING_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    by_day: DayTotals
    by_app: AppTotals
    apps: _containers.RepeatedScalarFieldContainer[str]
    categories: _containers.RepeatedScalarFieldContainer[str]
    ongoing: bool
    cursor: _events_pb2.Cursor
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    devices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, by_day: _Optional[_Union[DayTotals, _Mapping]] = ..., by_app: _Optional[_Union[AppTotals, _Mapping]] = ..., apps: _Optional[_Iterable[str]] = ..., categories: _Optional[_Iterable[str]] = ..., ongoing: _Optional[bool] = ..., cursor: _Optional[_Union[_events_pb2.Cursor, _Mapping]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ..., devices: _Optional[_Iterable[str]] = ...) -> None: ...

class ListSessionsRequest(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ...) -> None: ...

class ListSessionsResponse(_message.Message):
    __slots__ = ("starts_unix_ms", "ends_unix_ms", "unlocked", "glances", "uses", "app_indexes", "apps", "cursor", "repairs", "model")
    STARTS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    ENDS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    UNLOCKED_FIELD_NUMBER: _ClassVar[int]
    GLANCES_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    APP_INDEXES_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    starts_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    ends_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    unlocked: _containers.RepeatedScalarFieldContainer[int]
    glances: _containers.RepeatedScalarFieldContainer[int]
    uses: _containers.RepeatedScalarFieldContainer[int]
    app_indexes: _containers.RepeatedScalarFieldContainer[int]
    apps: _containers.RepeatedScalarFieldContainer[str]
    cursor: _events_pb2.Cursor
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, starts_unix_ms: _Optional[_Iterable[int]] = ..., ends_unix_ms: _Optional[_Iterable[int]] = ..., unlocked: _Optional[_Iterable[int]] = ..., glances: _Optional[_Iterable[int]] = ..., uses: _Optional[_Iterable[int]] = ..., app_indexes: _Optional[_Iterable[int]] = ..., apps: _Optional[_Iterable[str]] = ..., cursor: _Optional[_Union[_events_pb2.Cursor, _Mapping]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class TimeSpans(_message.Message):
    __slots__ = ("starts_unix_ms", "ends_unix_ms")
    STARTS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    ENDS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    starts_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    ends_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, starts_unix_ms: _Optional[_Iterable[int]] = ..., ends_unix_ms: _Optional[_Iterable[int]] = ...) -> None: ...

class ValidityRule(_message.Message):
    __slots__ = ("min_coverage", "max_gap_hours")
    MIN_COVERAGE_FIELD_NUMBER: _ClassVar[int]
    MAX_GAP_HOURS_FIELD_NUMBER: _ClassVar[int]
    min_coverage: float
    max_gap_hours: float
    def __init__(self, min_coverage: _Optional[float] = ..., max_gap_hours: _Optional[float] = ...) -> None: ...

class RoutineOccurrences(_message.Message):
    __slots__ = ("starts_unix_ms", "routines")
    STARTS_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    ROUTINES_FIELD_NUMBER: _ClassVar[int]
    starts_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    routines: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, starts_unix_ms: _Optional[_Iterable[int]] = ..., routines: _Optional[_Iterable[int]] = ...) -> None: ...

class MeasureUsageRequest(_message.Message):
    __slots__ = ("events", "by", "windows", "measures", "validity", "apps", "categories", "multi_app_uses", "routines")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    WINDOWS_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    VALIDITY_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    MULTI_APP_USES_FIELD_NUMBER: _ClassVar[int]
    ROUTINES_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    by: CalendarUnit
    windows: TimeSpans
    measures: _containers.RepeatedScalarFieldContainer[str]
    validity: ValidityRule
    apps: _containers.RepeatedScalarFieldContainer[str]
    categories: _containers.RepeatedScalarFieldContainer[str]
    multi_app_uses: TimeSpans
    routines: RoutineOccurrences
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., by: _Optional[_Union[CalendarUnit, str]] = ..., windows: _Optional[_Union[TimeSpans, _Mapping]] = ..., measures: _Optional[_Iterable[str]] = ..., validity: _Optional[_Union[ValidityRule, _Mapping]] = ..., apps: _Optional[_Iterable[str]] = ..., categories: _Optional[_Iterable[str]] = ..., multi_app_uses: _Optional[_Union[TimeSpans, _Mapping]] = ..., routines: _Optional[_Union[RoutineOccurrences, _Mapping]] = ...) -> None: ...

class MeasureColumn(_message.Message):
    __slots__ = ("name", "unit", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    unit: str
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., unit: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...

class GroupColumns(_message.Message):
    __slots__ = ("name", "seconds", "opens")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    OPENS_FIELD_NUMBER: _ClassVar[int]
    name: str
    seconds: _containers.RepeatedScalarFieldContainer[float]
    opens: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., seconds: _Optional[_Iterable[float]] = ..., opens: _Optional[_Iterable[float]] = ...) -> None: ...

class MeasureUsageResponse(_message.Message):
    __slots__ = ("windows", "days", "hours", "measures", "apps", "categories", "repairs", "model")
    WINDOWS_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    HOURS_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    APPS_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    windows: TimeSpans
    days: _containers.RepeatedScalarFieldContainer[int]
    hours: _containers.RepeatedScalarFieldContainer[int]
    measures: _containers.RepeatedCompositeFieldContainer[MeasureColumn]
    apps: _containers.RepeatedCompositeFieldContainer[GroupColumns]
    categories: _containers.RepeatedCompositeFieldContainer[GroupColumns]
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, windows: _Optional[_Union[TimeSpans, _Mapping]] = ..., days: _Optional[_Iterable[int]] = ..., hours: _Optional[_Iterable[int]] = ..., measures: _Optional[_Iterable[_Union[MeasureColumn, _Mapping]]] = ..., apps: _Optional[_Iterable[_Union[GroupColumns, _Mapping]]] = ..., categories: _Optional[_Iterable[_Union[GroupColumns, _Mapping]]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class CompareWithUsualRequest(_message.Message):
    __slots__ = ("events", "replay", "validity", "weekend_days")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    VALIDITY_FIELD_NUMBER: _ClassVar[int]
    WEEKEND_DAYS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    replay: bool
    validity: ValidityRule
    weekend_days: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., replay: _Optional[bool] = ..., validity: _Optional[_Union[ValidityRule, _Mapping]] = ..., weekend_days: _Optional[_Iterable[int]] = ...) -> None: ...

class RecentChange(_message.Message):
    __slots__ = ("since_day", "recent", "earlier", "trend")
    SINCE_DAY_FIELD_NUMBER: _ClassVar[int]
    RECENT_FIELD_NUMBER: _ClassVar[int]
    EARLIER_FIELD_NUMBER: _ClassVar[int]
    TREND_FIELD_NUMBER: _ClassVar[int]
    since_day: int
    recent: float
    earlier: float
    trend: Trend
    def __init__(self, since_day: _Optional[int] = ..., recent: _Optional[float] = ..., earlier: _Optional[float] = ..., trend: _Optional[_Union[Trend, str]] = ...) -> None: ...

class UsualMeasure(_message.Message):
    __slots__ = ("name", "unit", "values", "lows", "typicals", "highs", "history_days", "change")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    LOWS_FIELD_NUMBER: _ClassVar[int]
    TYPICALS_FIELD_NUMBER: _ClassVar[int]
    HIGHS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_DAYS_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    name: str
    unit: str
    values: _containers.RepeatedScalarFieldContainer[float]
    lows: _containers.RepeatedScalarFieldContainer[float]
    typicals: _containers.RepeatedScalarFieldContainer[float]
    highs: _containers.RepeatedScalarFieldContainer[float]
    history_days: _containers.RepeatedScalarFieldContainer[int]
    change: RecentChange
    def __init__(self, name: _Optional[str] = ..., unit: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ..., lows: _Optional[_Iterable[float]] = ..., typicals: _Optional[_Iterable[float]] = ..., highs: _Optional[_Iterable[float]] = ..., history_days: _Optional[_Iterable[int]] = ..., change: _Optional[_Union[RecentChange, _Mapping]] = ...) -> None: ...

class CompareWithUsualResponse(_message.Message):
    __slots__ = ("days", "weekend", "valid", "until_unix_ms", "measures", "repairs", "model")
    DAYS_FIELD_NUMBER: _ClassVar[int]
    WEEKEND_FIELD_NUMBER: _ClassVar[int]
    VALID_FIELD_NUMBER: _ClassVar[int]
    UNTIL_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    days: _containers.RepeatedScalarFieldContainer[int]
    weekend: _containers.RepeatedScalarFieldContainer[bool]
    valid: _containers.RepeatedScalarFieldContainer[bool]
    until_unix_ms: int
    measures: _containers.RepeatedCompositeFieldContainer[UsualMeasure]
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, days: _Optional[_Iterable[int]] = ..., weekend: _Optional[_Iterable[bool]] = ..., valid: _Optional[_Iterable[bool]] = ..., until_unix_ms: _Optional[int] = ..., measures: _Optional[_Iterable[_Union[UsualMeasure, _Mapping]]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...
