"""What `dayloom train stress` stores: settings for personal models, and the shared model."""

import json
from dataclasses import asdict

from google.protobuf.json_format import MessageToDict, ParseDict, ParseError

from dayloom.plugin import Model
from dayloom.v1.stress_pb2 import StressScorer
from dayloom_stress.scorer import Scorer
from dayloom_stress.settings import Settings
from dayloom_stress.shared import SharedModel

_FILE = "stress.json"


def write_model(settings: Settings, shared: SharedModel | None) -> dict[str, bytes]:
    stored = {"settings": asdict(settings), "shared": None}
    if shared is not None:
        stored["shared"] = {**vars(shared), "scorer": MessageToDict(shared.scorer.encode())}
    return {_FILE: json.dumps(stored).encode()}


def read_model(model: Model) -> tuple[Settings, SharedModel | None]:
    """The settings, and the shared model if it beat the base rate on people it had not seen."""
    if not model.files:
        return Settings(), None
    stored = json.loads(model.files[_FILE])
    settings = Settings(**stored["settings"])
    if not (fields := stored["shared"]):
        return settings, None
    try:
        scorer = Scorer.decode(ParseDict(fields["scorer"], StressScorer()))
    except ParseError as error:
        raise ValueError("the shared scorer cannot be read") from error
    shared = SharedModel(scorer, float(fields["trust"]), float(fields["log_evidence"]))
    return settings, shared if shared.proven else None
