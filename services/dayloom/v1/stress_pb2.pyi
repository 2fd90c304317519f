from dayloom.v1 import common_pb2 as _common_pb2
from dayloom.v1 import events_pb2 as _events_pb2
from dayloom.v1 import labeler_pb2 as _labeler_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StressLearner(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STRESS_LEARNER_UNSPECIFIED: _ClassVar[StressLearner]
    STRESS_LEARNER_BAYES: _ClassVar[StressLearner]
    STRESS_LEARNER_RANDOM_FOREST: _ClassVar[StressLearner]
    STRESS_LEARNER_GRADIENT_BOOSTING: _ClassVar[StressLearner]
    STRESS_LEARNER_XGBOOST: _ClassVar[StressLearner]

class StressFeatures(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STRESS_FEATURES_UNSPECIFIED: _ClassVar[StressFeatures]
    STRESS_FEATURES_ALL: _ClassVar[StressFeatures]
    STRESS_FEATURES_ROUTINE: _ClassVar[StressFeatures]
    STRESS_FEATURES_COMPARISON: _ClassVar[StressFeatures]

class StressBasis(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STRESS_BASIS_UNSPECIFIED: _ClassVar[StressBasis]
    STRESS_BASIS_BASE_RATE: _ClassVar[StressBasis]
    STRESS_BASIS_PERSONAL: _ClassVar[StressBasis]
    STRESS_BASIS_SHARED: _ClassVar[StressBasis]
STRESS_LEARNER_UNSPECIFIED: StressLearner
STRESS_LEARNER_BAYES: StressLearner
STRESS_LEARNER_RANDOM_FOREST: StressLearner
STRESS_LEARNER_GRADIENT_BOOSTING: StressLearner
STRESS_LEARNER_XGBOOST: StressLearner
STRESS_FEATURES_UNSPECIFIED: StressFeatures
STRESS_FEATURES_ALL: StressFeatures
STRESS_FEATURES_ROUTINE: StressFeatures
STRESS_FEATURES_COMPARISON: StressFeatures
STRESS_BASIS_UNSPECIFIED: StressBasis
STRESS_BASIS_BASE_RATE: StressBasis
STRESS_BASIS_PERSONAL: StressBasis
STRESS_BASIS_SHARED: StressBasis

class MeasureGroup(_message.Message):
    __slots__ = ("name", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...

class DaySummary(_message.Message):
    __slots__ = ("format_version", "date", "routines_fingerprint", "groups", "own_measures", "partial")
    class OwnMeasuresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    ROUTINES_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    OWN_MEASURES_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    date: str
    routines_fingerprint: str
    groups: _containers.RepeatedCompositeFieldContainer[MeasureGroup]
    own_measures: _containers.ScalarMap[str, float]
    partial: bool
    def __init__(self, format_version: _Optional[int] = ..., date: _Optional[str] = ..., routines_fingerprint: _Optional[str] = ..., groups: _Optional[_Iterable[_Union[MeasureGroup, _Mapping]]] = ..., own_measures: _Optional[_Mapping[str, float]] = ..., partial: _Optional[bool] = ...) -> None: ...

class SummarizeRequest(_message.Message):
    __slots__ = ("events", "routines")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    ROUTINES_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    routines: _containers.RepeatedCompositeFieldContainer[_labeler_pb2.LabelledRoutine]
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., routines: _Optional[_Iterable[_Union[_labeler_pb2.LabelledRoutine, _Mapping]]] = ...) -> None: ...

class SummarizeResponse(_message.Message):
    __slots__ = ("summaries", "cursor", "repairs", "model")
    SUMMARIES_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    summaries: _containers.RepeatedCompositeFieldContainer[DaySummary]
    cursor: _events_pb2.Cursor
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, summaries: _Optional[_Iterable[_Union[DaySummary, _Mapping]]] = ..., cursor: _Optional[_Union[_events_pb2.Cursor, _Mapping]] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class StressReport(_message.Message):
    __slots__ = ("date", "stress")
    DATE_FIELD_NUMBER: _ClassVar[int]
    STRESS_FIELD_NUMBER: _ClassVar[int]
    date: str
    stress: float
    def __init__(self, date: _Optional[str] = ..., stress: _Optional[float] = ...) -> None: ...

class StressScale(_message.Message):
    __slots__ = ("low", "high", "threshold", "outcome", "predicts_low")
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    PREDICTS_LOW_FIELD_NUMBER: _ClassVar[int]
    low: float
    high: float
    threshold: float
    outcome: str
    predicts_low: bool
    def __init__(self, low: _Optional[float] = ..., high: _Optional[float] = ..., threshold: _Optional[float] = ..., outcome: _Optional[str] = ..., predicts_low: _Optional[bool] = ...) -> None: ...

class StressHistory(_message.Message):
    __slots__ = ("summaries", "reports", "scale", "learner", "features")
    SUMMARIES_FIELD_NUMBER: _ClassVar[int]
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    summaries: _containers.RepeatedCompositeFieldContainer[DaySummary]
    reports: _containers.RepeatedCompositeFieldContainer[StressReport]
    scale: StressScale
    learner: StressLearner
    features: StressFeatures
    def __init__(self, summaries: _Optional[_Iterable[_Union[DaySummary, _Mapping]]] = ..., reports: _Optional[_Iterable[_Union[StressReport, _Mapping]]] = ..., scale: _Optional[_Union[StressScale, _Mapping]] = ..., learner: _Optional[_Union[StressLearner, str]] = ..., features: _Optional[_Union[StressFeatures, str]] = ...) -> None: ...

class FitRequest(_message.Message):
    __slots__ = ("history",)
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    history: StressHistory
    def __init__(self, history: _Optional[_Union[StressHistory, _Mapping]] = ...) -> None: ...

class FitResponse(_message.Message):
    __slots__ = ("personal_model", "beats_base_rate", "reports_needed", "explanation", "base_rate", "reported_days", "unmatched_reports", "log_evidence", "model")
    PERSONAL_MODEL_FIELD_NUMBER: _ClassVar[int]
    BEATS_BASE_RATE_FIELD_NUMBER: _ClassVar[int]
    REPORTS_NEEDED_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    BASE_RATE_FIELD_NUMBER: _ClassVar[int]
    REPORTED_DAYS_FIELD_NUMBER: _ClassVar[int]
    UNMATCHED_REPORTS_FIELD_NUMBER: _ClassVar[int]
    LOG_EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    personal_model: bytes
    beats_base_rate: bool
    reports_needed: int
    explanation: str
    base_rate: float
    reported_days: int
    unmatched_reports: int
    log_evidence: float
    model: _common_pb2.ModelInfo
    def __init__(self, personal_model: _Optional[bytes] = ..., beats_base_rate: _Optional[bool] = ..., reports_needed: _Optional[int] = ..., explanation: _Optional[str] = ..., base_rate: _Optional[float] = ..., reported_days: _Optional[int] = ..., unmatched_reports: _Optional[int] = ..., log_evidence: _Optional[float] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class PredictRequest(_message.Message):
    __slots__ = ("personal_model", "summary")
    PERSONAL_MODEL_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    personal_model: bytes
    summary: DaySummary
    def __init__(self, personal_model: _Optional[bytes] = ..., summary: _Optional[_Union[DaySummary, _Mapping]] = ...) -> None: ...

class StressDriver(_message.Message):
    __slots__ = ("group", "effect", "description")
    GROUP_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    group: str
    effect: float
    description: str
    def __init__(self, group: _Optional[str] = ..., effect: _Optional[float] = ..., description: _Optional[str] = ...) -> None: ...

class StressPrediction(_message.Message):
    __slots__ = ("date", "probability", "base_rate", "basis", "drivers", "fallback_reason")
    DATE_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    BASE_RATE_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    DRIVERS_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_REASON_FIELD_NUMBER: _ClassVar[int]
    date: str
    probability: float
    base_rate: float
    basis: StressBasis
    drivers: _containers.RepeatedCompositeFieldContainer[StressDriver]
    fallback_reason: str
    def __init__(self, date: _Optional[str] = ..., probability: _Optional[float] = ..., base_rate: _Optional[float] = ..., basis: _Optional[_Union[StressBasis, str]] = ..., drivers: _Optional[_Iterable[_Union[StressDriver, _Mapping]]] = ..., fallback_reason: _Optional[str] = ...) -> None: ...

class PredictResponse(_message.Message):
    __slots__ = ("prediction", "model")
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    prediction: StressPrediction
    model: _common_pb2.ModelInfo
    def __init__(self, prediction: _Optional[_Union[StressPrediction, _Mapping]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class OwnMeasures(_message.Message):
    __slots__ = ("date", "values")
    class ValuesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    DATE_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    date: str
    values: _containers.ScalarMap[str, float]
    def __init__(self, date: _Optional[str] = ..., values: _Optional[_Mapping[str, float]] = ...) -> None: ...

class PredictTodayRequest(_message.Message):
    __slots__ = ("events", "reports", "scale", "learner", "features", "own_measures")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    OWN_MEASURES_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    reports: _containers.RepeatedCompositeFieldContainer[StressReport]
    scale: StressScale
    learner: StressLearner
    features: StressFeatures
    own_measures: _containers.RepeatedCompositeFieldContainer[OwnMeasures]
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., reports: _Optional[_Iterable[_Union[StressReport, _Mapping]]] = ..., scale: _Optional[_Union[StressScale, _Mapping]] = ..., learner: _Optional[_Union[StressLearner, str]] = ..., features: _Optional[_Union[StressFeatures, str]] = ..., own_measures: _Optional[_Iterable[_Union[OwnMeasures, _Mapping]]] = ...) -> None: ...

class PredictTodayResponse(_message.Message):
    __slots__ = ("prediction", "explanation", "reports_needed", "reported_days", "unmatched_days", "repairs", "model")
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    REPORTS_NEEDED_FIELD_NUMBER: _ClassVar[int]
    REPORTED_DAYS_FIELD_NUMBER: _ClassVar[int]
    UNMATCHED_DAYS_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    prediction: StressPrediction
    explanation: str
    reports_needed: int
    reported_days: int
    unmatched_days: int
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, prediction: _Optional[_Union[StressPrediction, _Mapping]] = ..., explanation: _Optional[str] = ..., reports_needed: _Optional[int] = ..., reported_days: _Optional[int] = ..., unmatched_days: _Optional[int] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class ReplayStressRequest(_message.Message):
    __slots__ = ("history",)
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    history: StressHistory
    def __init__(self, history: _Optional[_Union[StressHistory, _Mapping]] = ...) -> None: ...

class ReplayStressResponse(_message.Message):
    __slots__ = ("predictions", "explanation", "model")
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    predictions: _containers.RepeatedCompositeFieldContainer[StressPrediction]
    explanation: str
    model: _common_pb2.ModelInfo
    def __init__(self, predictions: _Optional[_Iterable[_Union[StressPrediction, _Mapping]]] = ..., explanation: _Optional[str] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class ReplayLogRequest(_message.Message):
    __slots__ = ("events", "reports", "scale", "learner", "features", "own_measures", "routines", "since", "before", "stops_early")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    OWN_MEASURES_FIELD_NUMBER: _ClassVar[int]
    ROUTINES_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    STOPS_EARLY_FIELD_NUMBER: _ClassVar[int]
    events: _events_pb2.Events
    reports: _containers.RepeatedCompositeFieldContainer[StressReport]
    scale: StressScale
    learner: StressLearner
    features: StressFeatures
    own_measures: _containers.RepeatedCompositeFieldContainer[OwnMeasures]
    routines: _containers.RepeatedCompositeFieldContainer[_labeler_pb2.LabelledRoutine]
    since: str
    before: str
    stops_early: bool
    def __init__(self, events: _Optional[_Union[_events_pb2.Events, _Mapping]] = ..., reports: _Optional[_Iterable[_Union[StressReport, _Mapping]]] = ..., scale: _Optional[_Union[StressScale, _Mapping]] = ..., learner: _Optional[_Union[StressLearner, str]] = ..., features: _Optional[_Union[StressFeatures, str]] = ..., own_measures: _Optional[_Iterable[_Union[OwnMeasures, _Mapping]]] = ..., routines: _Optional[_Iterable[_Union[_labeler_pb2.LabelledRoutine, _Mapping]]] = ..., since: _Optional[str] = ..., before: _Optional[str] = ..., stops_early: _Optional[bool] = ...) -> None: ...

class ReplayLogResponse(_message.Message):
    __slots__ = ("predictions", "explanation", "ends_partial", "unmatched_reports", "repairs", "model")
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    ENDS_PARTIAL_FIELD_NUMBER: _ClassVar[int]
    UNMATCHED_REPORTS_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    predictions: _containers.RepeatedCompositeFieldContainer[StressPrediction]
    explanation: str
    ends_partial: bool
    unmatched_reports: int
    repairs: _containers.RepeatedCompositeFieldContainer[_common_pb2.Repair]
    model: _common_pb2.ModelInfo
    def __init__(self, predictions: _Optional[_Iterable[_Union[StressPrediction, _Mapping]]] = ..., explanation: _Optional[str] = ..., ends_partial: _Optional[bool] = ..., unmatched_reports: _Optional[int] = ..., repairs: _Optional[_Iterable[_Union[_common_pb2.Repair, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.ModelInfo, _Mapping]] = ...) -> None: ...

class StressScorer(_message.Message):
    __slots__ = ("groups", "positions", "centres", "spreads", "weights", "bias", "tree_depth", "split_features", "split_thresholds", "leaves")
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    CENTRES_FIELD_NUMBER: _ClassVar[int]
    SPREADS_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    BIAS_FIELD_NUMBER: _ClassVar[int]
    TREE_DEPTH_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FEATURES_FIELD_NUMBER: _ClassVar[int]
    SPLIT_THRESHOLDS_FIELD_NUMBER: _ClassVar[int]
    LEAVES_FIELD_NUMBER: _ClassVar[int]
    groups: _containers.RepeatedScalarFieldContainer[str]
    positions: _containers.RepeatedScalarFieldContainer[int]
    centres: _containers.RepeatedScalarFieldContainer[float]
    spreads: _containers.RepeatedScalarFieldContainer[float]
    weights: _containers.RepeatedScalarFieldContainer[float]
    bias: float
    tree_depth: int
    split_features: _containers.RepeatedScalarFieldContainer[int]
    split_thresholds: _containers.RepeatedScalarFieldContainer[float]
    leaves: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, groups: _Optional[_Iterable[str]] = ..., positions: _Optional[_Iterable[int]] = ..., centres: _Optional[_Iterable[float]] = ..., spreads: _Optional[_Iterable[float]] = ..., weights: _Optional[_Iterable[float]] = ..., bias: _Optional[float] = ..., tree_depth: _Optional[int] = ..., split_features: _Optional[_Iterable[int]] = ..., split_thresholds: _Optional[_Iterable[float]] = ..., leaves: _Optional[_Iterable[float]] = ...) -> None: ...

class PersonalStressModel(_message.Message):
    __slots__ = ("format_version", "routines_fingerprint", "base_rate", "basis", "trust", "scorer")
    FORMAT_VERSION_FIELD_NUMBER: _ClassVar[int]
    ROUTINES_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    BASE_RATE_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    TRUST_FIELD_NUMBER: _ClassVar[int]
    SCORER_FIELD_NUMBER: _ClassVar[int]
    format_version: int
    routines_fingerprint: str
    base_rate: float
    basis: StressBasis
    trust: float
    scorer: StressScorer
    def __init__(self, format_version: _Optional[int] = ..., routines_fingerprint: _Optional[str] = ..., base_rate: _Optional[float] = ..., basis: _Optional[_Union[StressBasis, str]] = ..., trust: _Optional[float] = ..., scorer: _Optional[_Union[StressScorer, _Mapping]] = ...) -> None: ...
