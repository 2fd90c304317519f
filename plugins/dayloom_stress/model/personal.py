"""A personal model: what it predicts, and the bytes that its caller keeps."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from google.protobuf.message import DecodeError

from dayloom.arrays import Floats
from dayloom.errors import InputError
from dayloom.limits import MEGABYTE, check_limit
from dayloom.v1 import stress_pb2
from dayloom.v1.stress_pb2 import PersonalStressModel, StressDriver, StressPrediction
from dayloom_stress.features.days import Day
from dayloom_stress.features.measures import APPS
from dayloom_stress.features.wording import describe_unusual
from dayloom_stress.model.scorer import Scorer
from dayloom_stress.model.track_record import probabilities

# Callers store these. A new layout needs a new version, and a reader for this one.
FORMAT_VERSION = 1

_MAX_DRIVERS = 3
_MIN_EFFECT = 0.005  # A driver must move the probability by this much.
_NOT_OVER = "the day is not over, so the base rate answers; PredictToday reads the day so far"
_MEASURES_MISSING = "the day lacks what the model reads, so the base rate answers"
_CHECKSUM_BYTES = 4
_MAX_BYTES = 4 * MEGABYTE  # The largest scorer is about half of this.
_DAMAGED = "personal_model is damaged; send the bytes that Fit returned, or call Fit again"


@dataclass(frozen=True, kw_only=True)
class PersonalModel:
    fingerprint: str  # Of the routines that it learned with; empty if it saw no day.
    base_rate: float
    basis: stress_pb2.StressBasis = stress_pb2.STRESS_BASIS_BASE_RATE
    scorer: Scorer | None = None
    inverse_temperature: float = 0.0  # Multiplies the scorer's log-odds.

    @property
    def groups(self) -> set[str]:
        """Those that it reads. All apps together stand in for a category that was not used."""
        if self.scorer is None:
            return set()
        return {APPS} | {feature.group for feature in self.scorer.features}

    def predict(self, day: Day) -> StressPrediction:
        if self.fingerprint not in ("", day.fingerprint):
            raise InputError(
                "summary was made with other routines than personal_model; summarise the day with "
                "the model's routines, or summarise every day again and call Fit"
            )
        prediction = StressPrediction(
            date=day.date, probability=self.base_rate, base_rate=self.base_rate, basis=self.basis
        )
        if self.scorer is None:
            prediction.basis = stress_pb2.STRESS_BASIS_BASE_RATE
            return prediction
        inputs = day.inputs(self.scorer.features)
        known = self.scorer.share_known(inputs)
        # An unfinished day has no totals. A model that rests on those gives nearly the base rate.
        if known == 0 or (day.partial and known < 0.5):
            prediction.basis = stress_pb2.STRESS_BASIS_BASE_RATE
            prediction.fallback_reason = _NOT_OVER if day.partial else _MEASURES_MISSING
            return prediction
        z_scores = self.scorer.z_scores(inputs)
        prediction.probability = self._probabilities(self.scorer, z_scores[np.newaxis])[0]
        prediction.drivers.extend(self._drivers(self.scorer, z_scores, prediction.probability))
        return prediction

    def _probabilities(self, scorer: Scorer, z_scores: Floats) -> Floats:
        return probabilities(self.base_rate, self.inverse_temperature * scorer.log_odds(z_scores))

    def _drivers(self, scorer: Scorer, z_scores: Floats, probability: float) -> list[StressDriver]:
        """The groups that move the day most, found by setting each back to usual in turn."""
        groups = dict.fromkeys(feature.group for feature in scorer.features)
        number_of = {group: number for number, group in enumerate(groups)}
        group_of = np.array([number_of[feature.group] for feature in scorer.features])
        in_group = group_of == np.arange(len(groups))[:, np.newaxis]
        effects = probability - self._probabilities(scorer, np.where(in_group, 0.0, z_scores))

        drivers = []
        for group in np.argsort(-np.abs(effects))[:_MAX_DRIVERS]:
            effect = effects[group]
            if abs(effect) < _MIN_EFFECT:
                break
            # The wording comes from the feature that does most to push in the group's direction.
            members = np.flatnonzero(in_group[group] & (z_scores != 0))
            is_member = np.arange(len(z_scores)) == members[:, np.newaxis]
            without_each = scorer.log_odds(np.where(is_member, 0.0, z_scores))
            strongest = members[np.argmin(without_each * np.sign(effect))]
            feature = scorer.features[strongest]
            description = describe_unusual(feature, high=z_scores[strongest] > 0)
            drivers.append(
                StressDriver(group=feature.group, effect=effect, description=description)
            )
        return drivers

    def to_bytes(self) -> bytes:
        body = PersonalStressModel(
            format_version=FORMAT_VERSION,
            routines_fingerprint=self.fingerprint,
            base_rate=self.base_rate,
            basis=self.basis,
            trust=self.inverse_temperature,
            scorer=None if self.scorer is None else self.scorer.encode(),
        ).SerializeToString()
        return body + _checksum(body)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        if not stored:
            raise InputError("personal_model is empty; call Fit first")
        check_limit("personal_model", len(stored), most=_MAX_BYTES, unit="bytes")
        body = stored[:-_CHECKSUM_BYTES]
        if _checksum(body) != stored[-_CHECKSUM_BYTES:]:
            raise InputError(_DAMAGED)
        try:
            message = PersonalStressModel.FromString(body)
            if message.format_version > FORMAT_VERSION:
                raise InputError("personal_model is of a newer format; upgrade or call Fit again")
            scorer = Scorer.decode(message.scorer) if message.scorer.groups else None
        except (DecodeError, ValueError):
            raise InputError(_DAMAGED) from None
        if not (message.format_version and 0 < message.base_rate < 1 and 0 <= message.trust < 10):
            raise InputError(_DAMAGED)
        return cls(
            fingerprint=message.routines_fingerprint,
            base_rate=message.base_rate,
            basis=message.basis,
            scorer=scorer,
            inverse_temperature=message.trust,
        )


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little")
