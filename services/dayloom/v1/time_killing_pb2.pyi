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

class Charger(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CHARGER_UNSPECIFIED: _ClassVar[Charger]
    CHARGER_NONE: _ClassVar[Charger]
    CHARGER_AC: _ClassVar[Charger]
    CHARGER_USB: _ClassVar[Charger]
    CHARGER_WIRELESS: _ClassVar[Charger]

class Network(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    NETWORK_UNSPECIFIED: _ClassVar[Network]
    NETWORK_NONE: _ClassVar[Network]
    NETWORK_WIFI: _ClassVar[Network]
    NETWORK_MOBILE: _ClassVar[Network]

class Ringer(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RINGER_UNSPECIFIED: _ClassVar[Ringer]
    RINGER_SILENT: _ClassVar[Ringer]
    RINGER_VIBRATE: _ClassVar[Ringer]
    RINGER_NORMAL: _ClassVar[Ringer]

class AudioMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    AUDIO_MODE_UNSPECIFIED: _ClassVar[AudioMode]
    AUDIO_MODE_NORMAL: _ClassVar[AudioMode]
    AUDIO_MODE_RINGTONE: _ClassVar[AudioMode]
    AUDIO_MODE_IN_CALL: _ClassVar[AudioMode]
    AUDIO_MODE_IN_COMMUNICATION: _ClassVar[AudioMode]

class CallState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CALL_STATE_UNSPECIFIED: _ClassVar[CallState]
    CALL_STATE_IDLE: _ClassVar[CallState]
    CALL_STATE_RINGING: _ClassVar[CallState]
    CALL_STATE_OFF_HOOK: _ClassVar[CallState]

class Movement(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MOVEMENT_UNSPECIFIED: _ClassVar[Movement]
    MOVEMENT_STILL: _ClassVar[Movement]
    MOVEMENT_ON_FOOT: _ClassVar[Movement]
    MOVEMENT_ON_BICYCLE: _ClassVar[Movement]
    MOVEMENT_IN_VEHICLE: _ClassVar[Movement]

class Orientation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ORIENTATION_UNSPECIFIED: _ClassVar[Orientation]
    ORIENTATION_PORTRAIT: _ClassVar[Orientation]
    ORIENTATION_LANDSCAPE: _ClassVar[Orientation]
CHARGER_UNSPECIFIED: Charger
CHARGER_NONE: Charger
CHARGER_AC: Charger
CHARGER_USB: Charger
CHARGER_WIRELESS: Charger
NETWORK_UNSPECIFIED: Network
NETWORK_NONE: Network
NETWORK_WIFI: Network
NETWORK_MOBILE: Network
RINGER_UNSPECIFIED: Ringer
RINGER_SILENT: Ringer
RINGER_VIBRATE: Ringer
RINGER_NORMAL: Ringer
AUDIO_MODE_UNSPECIFIED: AudioMode
AUDIO_MODE_NORMAL: AudioMode
AUDIO_MODE_RINGTONE: AudioMode
AUDIO_MODE_IN_CALL: AudioMode
AUDIO_MODE_IN_COMMUNICATION: AudioMode
CALL_STATE_UNSPECIFIED: CallState
CALL_STATE_IDLE: CallState
CALL_STATE_RINGING: CallState
CALL_STATE_OFF_HOOK: CallState
MOVEMENT_UNSPECIFIED: Movement
MOVEMENT_STILL: Movement
MOVEMENT_ON_FOOT: Movement
MOVEMENT_ON_BICYCLE: Movement
MOVEMENT_IN_VEHICLE: Movement
ORIENTATION_UNSPECIFIED: Orientation
ORIENTATION_PORTRAIT: Orientation
ORIENTATION_LANDSCAPE: Orientation

class PhoneSample(_message.Message):
    __slots__ = ("time", "battery", "volume_music", "volume_notification", "volume_ring", "volume_system", "volume_call", "charger", "network", "ringer", "audio_mode", "call_state", "movement", "orientation", "wifi_available", "mobile_available", "network_operator", "screenshot")
    TIME_FIELD_NUMBER: _ClassVar[int]
    BATTERY_FIELD_NUMBER: _ClassVar[int]
    VOLUME_MUSIC_FIELD_NUMBER: _ClassVar[int]
    VOLUME_NOTIFICATION_FIELD_NUMBER: _ClassVar[int]
    VOLUME_RING_FIELD_NUMBER: _ClassVar[int]
    VOLUME_SYSTEM_FIELD_NUMBER: _ClassVar[int]
    VOLUME_CALL_FIELD_NUMBER: _ClassVar[int]
    CHARGER_FIELD_NUMBER: _ClassVar[int]
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    RINGER_FIELD_NUMBER: _ClassVar[int]
    AUDIO_MODE_FIELD_NUMBER: _ClassVar[int]
    CALL_STATE_FIELD_NUMBER: _ClassVar[int]
    MOVEMENT_FIELD_NUMBER: _ClassVar[int]
    ORIENTATION_FIELD_NUMBER: _ClassVar[int]
    WIFI_AVAILABLE_FIELD_NUMBER: _ClassVar[int]
    MOBILE_AVAILABLE_FIELD_NUMBER: _ClassVar[int]
    NETWORK_OPERATOR_FIELD_NUMBER: _ClassVar[int]
    SCREENSHOT_FIELD_NUMBER: _ClassVar[int]
    time: _timestamp_pb2.Timestamp
    battery: float
    volume_music: float
    volume_notification: float
    volume_ring: float
    volume_system: float
    volume_call: float
    charger: Charger
    network: Network
    ringer: Ringer
    audio_mode: AudioMode
    call_state: CallState
    movement: Movement
    orientation: Orientation
    wifi_available: bool
    mobile_available: bool
    network_operator: int
    screenshot: bytes
    def __init__(self, time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., battery: _Optional[float] = ..., volume_music: _Optional[float] = ..., volume_notification: _Optional[float] = ..., volume_ring: _Optional[float] = ..., volume_system: _Optional[float] = ..., volume_call: _Optional[float] = ..., charger: _Optional[_Union[Charger, str]] = ..., network: _Optional[_Union[Network, str]] = ..., ringer: _Optional[_Union[Ringer, str]] = ..., audio_mode: _Optional[_Union[AudioMode, str]] = ..., call_state: _Optional[_Union[CallState, str]] = ..., movement: _Optional[_Union[Movement, str]] = ..., orientation: _Optional[_Union[Orientation, str]] = ..., wifi_available: _Optional[bool] = ..., mobile_available: _Optional[bool] = ..., network_operator: _Optional[int] = ..., screenshot: _Optional[bytes] = ...) -> None: ...

class MomentWindow(_message.Message):
    __slots__ = ("format", "times_unix_ms", "states", "backbone", "frame_times_unix_ms", "frames", "clusters", "session_counts", "counted_until_unix_ms", "last_screenshot_sha256")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TIMES_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    BACKBONE_FIELD_NUMBER: _ClassVar[int]
    FRAME_TIMES_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    SESSION_COUNTS_FIELD_NUMBER: _ClassVar[int]
    COUNTED_UNTIL_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    LAST_SCREENSHOT_SHA256_FIELD_NUMBER: _ClassVar[int]
    format: int
    times_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    states: _containers.RepeatedScalarFieldContainer[float]
    backbone: str
    frame_times_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    frames: bytes
    clusters: str
    session_counts: _containers.RepeatedScalarFieldContainer[int]
    counted_until_unix_ms: int
    last_screenshot_sha256: bytes
    def __init__(self, format: _Optional[int] = ..., times_unix_ms: _Optional[_Iterable[int]] = ..., states: _Optional[_Iterable[float]] = ..., backbone: _Optional[str] = ..., frame_times_unix_ms: _Optional[_Iterable[int]] = ..., frames: _Optional[bytes] = ..., clusters: _Optional[str] = ..., session_counts: _Optional[_Iterable[int]] = ..., counted_until_unix_ms: _Optional[int] = ..., last_screenshot_sha256: _Optional[bytes] = ...) -> None: ...

class DetectTimeKillingRequest(_message.Message):
    __slots__ = ("events", "samples", "window", "precision", "explain", "sample_times_unix_ms")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_TIMES_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    samples: _containers.RepeatedCompositeFieldContainer[PhoneSample]
    window: MomentWindow
    precision: float
    explain: bool
    sample_times_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., samples: _Optional[_Iterable[_Union[PhoneSample, _Mapping]]] = ..., window: _Optional[_Union[MomentWindow, _Mapping]] = ..., precision: _Optional[float] = ..., explain: _Optional[bool] = ..., sample_times_unix_ms: _Optional[_Iterable[int]] = ...) -> None: ...

class Moments(_message.Message):
    __slots__ = ("times_unix_ms", "probabilities", "alarms", "used_screenshots", "groups")
    TIMES_UNIX_MS_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    ALARMS_FIELD_NUMBER: _ClassVar[int]
    USED_SCREENSHOTS_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    times_unix_ms: _containers.RepeatedScalarFieldContainer[int]
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    alarms: _containers.RepeatedScalarFieldContainer[bool]
    used_screenshots: _containers.RepeatedScalarFieldContainer[bool]
    groups: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, times_unix_ms: _Optional[_Iterable[int]] = ..., probabilities: _Optional[_Iterable[float]] = ..., alarms: _Optional[_Iterable[bool]] = ..., used_screenshots: _Optional[_Iterable[bool]] = ..., groups: _Optional[_Iterable[int]] = ...) -> None: ...

class Heatmap(_message.Message):
    __slots__ = ("sample_index", "side", "values")
    SAMPLE_INDEX_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    sample_index: int
    side: int
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, sample_index: _Optional[int] = ..., side: _Optional[int] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...

class DetectTimeKillingResponse(_message.Message):
    __slots__ = ("model", "moments", "window", "cursor", "heatmaps", "repairs")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    MOMENTS_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    HEATMAPS_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    model: _common_pb2.ModelInfo
    moments: Moments
    window: MomentWindow
    cursor: _events_pb2.Cursor
    heatmaps: _containers.RepeatedCompositeFieldContainer[Heatmap]
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    def __init__(self, model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ..., moments: _Optional[_Union[Moments, _Mapping]] = ..., window: _Optional[_Union[MomentWindow, _Mapping]] = ..., cursor: _Optional[_Union[_events_pb2.Cursor, _Mapping]] = ..., heatmaps: _Optional[_Iterable[_Union[Heatmap, _Mapping]]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ...) -> None: ...
