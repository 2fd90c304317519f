"""A personal model: what it predicts, and the bytes that its caller keeps."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from google.protobuf.message import DecodeError

from dayloom.arrays import Floats
from dayloom.errors import InputError
from dayloom.v1 import stress_pb2
from dayloom.v1.stress_pb2 import PersonalStressModel, StressDriver, StressPrediction
from dayloom_stress.days import Day
from dayloom_stress.measures import APPS
from dayloom_stress.record import moved
from dayloom_stress.scorer import Scorer
from dayloom_stress.wording import unusual

# Callers store these. A new layout needs a new version, and a reader for this one.
FORMAT_VERSION = 1

_DRIVERS = 3
_NOTICEABLE = 0.005
_DAMAGED = "personal_model is damaged; send the bytes that Fit returned, or call Fit again"


@dataclass(frozen=True)
class PersonalModel:
    fingerprint: str
    base_rate: float
    basis: stress_pb2.StressBasis = stress_pb2.STRESS_BASIS_BASE_RATE
    scorer: Scorer | None = None
    trust: float = 0.0

    @property
    def groups(self) -> set[str]:
        """Those that it reads. All apps together stand in for a category that was not used."""
        return {APPS, *(each.group for each in self.scorer.features)} if self.scorer else set()

    def predict(self, day: Day) -> StressPrediction:
        if self.fingerprint not in ("", day.fingerprint):
            raise InputError(
                "summary was made with other routines than personal_model; summarise the day with "
                "the model's routines, or summarise every day again and call Fit"
            )
        prediction = StressPrediction(
            date=day.date, probability=self.base_rate, base_rate=self.base_rate, basis=self.basis
        )
        if self.scorer is not None:
            distances = self.scorer.distances(day.inputs(self.scorer.features))
            prediction.probability = self._probabilities(self.scorer, distances[None])[0]
            prediction.drivers.extend(self._drivers(self.scorer, distances, prediction.probability))
        return prediction

    def _probabilities(self, scorer: Scorer, distances: Floats) -> Floats:
        return moved(self.base_rate, self.trust * scorer.shifts(distances))

    def _drivers(self, scorer: Scorer, distances: Floats, probability: float) -> list[StressDriver]:
        """The groups that move the day most, found by setting each back to usual in turn."""
        groups: dict[str, int] = {}
        group_of = np.array(
            [groups.setdefault(each.group, len(groups)) for each in scorer.features]
        )
        without_group = distances * (group_of != np.arange(len(groups))[:, None])
        effects = probability - self._probabilities(scorer, without_group)
        drivers = []
        for group in np.argsort(-np.abs(effects))[:_DRIVERS]:
            if abs(effects[group]) < _NOTICEABLE:
                break
            members = np.flatnonzero((group_of == group) & (distances != 0))
            without_member = distances * (np.arange(len(distances)) != members[:, None])
            main = members[np.argmin(scorer.shifts(without_member) * np.sign(effects[group]))]
            feature = scorer.features[main]
            described = unusual(feature, high=distances[main] > 0)
            drivers.append(
                StressDriver(group=feature.group, effect=effects[group], description=described)
            )
        return drivers

    def to_bytes(self) -> bytes:
        body = PersonalStressModel(
            format_version=FORMAT_VERSION,
            routines_fingerprint=self.fingerprint,
            base_rate=self.base_rate,
            basis=self.basis,
            trust=self.trust,
            scorer=None if self.scorer is None else self.scorer.encode(),
        ).SerializeToString()
        return body + _checksum(body)

    @classmethod
    def from_bytes(cls, kept: bytes) -> Self:
        if not kept:
            raise InputError("personal_model is empty; call Fit first")
        body = kept[:-4]
        if _checksum(body) != kept[-4:]:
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
        fingerprint = message.routines_fingerprint
        return cls(fingerprint, message.base_rate, message.basis, scorer, message.trust)


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4, "little")
