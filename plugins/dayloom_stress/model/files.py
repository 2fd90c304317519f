"""What `dayloom train stress` stores: settings for personal models, and the shared model."""

import json
from dataclasses import asdict

from google.protobuf.json_format import MessageToDict, ParseDict, ParseError

from dayloom.errors import InputError
from dayloom.learning.parameters import checked_params
from dayloom.plugin import Model
from dayloom.v1.stress_pb2 import StressScorer
from dayloom_stress.features.reports import Outcome
from dayloom_stress.model.scorer import Scorer
from dayloom_stress.model.settings import VALID_SETTINGS, Settings
from dayloom_stress.model.shared import SharedModel

_FILE = "stress.json"


def write_model(
    settings: Settings, shared: SharedModel | None, outcome: Outcome
) -> dict[str, bytes]:
    stored = {"settings": asdict(settings), "shared": None, "outcome": outcome._asdict()}
    if shared is not None:
        stored["shared"] = {
            "scorer": MessageToDict(shared.scorer.encode()),
            "trust": shared.inverse_temperature,
            "log_evidence": shared.log_evidence,
        }
    return {_FILE: json.dumps(stored).encode()}


def read_outcome(model: Model) -> Outcome:
    """What the shared model learned to predict. One that does not say learned stress."""
    stored = json.loads(model.files.get(_FILE, b"{}"))
    return Outcome(**stored.get("outcome", {}))


def read_model(model: Model) -> tuple[Settings, SharedModel | None]:
    """The settings, and the shared model if it beat the base rate on people it had not seen."""
    if not model.files:
        return Settings(), None
    stored = json.loads(model.files[_FILE])
    try:
        checked = checked_params(
            stored["settings"], defaults=asdict(Settings()), valid=VALID_SETTINGS
        )
    except InputError as error:  # The file is at fault, and not whoever is calling.
        raise ValueError(str(error)) from error
    settings = Settings(**checked)
    fields = stored["shared"]
    if not fields:
        return settings, None
    try:
        scorer = Scorer.decode(ParseDict(fields["scorer"], StressScorer()))
    except ParseError as error:
        raise ValueError("the shared scorer cannot be read") from error
    shared = SharedModel(
        scorer=scorer,
        inverse_temperature=float(fields["trust"]),
        log_evidence=float(fields["log_evidence"]),
    )
    return settings, shared if shared.proven else None
