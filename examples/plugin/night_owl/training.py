import json
from collections.abc import Iterable
from typing import ClassVar

import numpy as np
import polars as pl

from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.learning import metrics
from dayloom.plugin import Fitting, Model, Range, Trainer
from night_owl.night_owl_pb2 import PredictLateNightRequest
from night_owl.service import late_nights, probability


class NightOwlTrainer(Trainer[Events]):
    defaults: ClassVar = {"weight": 2.0}
    search_space: ClassVar = {"weight": Range(0.1, 50.0, log=True)}
    lower_is_better = True

    def load(self, data: Data) -> dict[str, Events]:
        return data.log.people

    def fit(self, people: dict[str, Events], fitting: Fitting) -> dict[str, bytes]:
        rate = np.concatenate([late_nights(events) for events in people.values()]).mean()
        return {"prior.json": json.dumps({"rate": rate, "weight": self.params["weight"]}).encode()}

    def predict(self, model: Model, people: dict[str, Events]) -> pl.DataFrame:
        rows = [
            (
                name,
                float(nights[day]),
                probability(model, nights[:day]),
                probability(model, nights[:0]),
            )
            for name, events in people.items()
            for nights in [late_nights(events)]
            for day in range(len(nights))
        ]
        return pl.DataFrame(rows, ["user", "late", metrics.MODEL, "everyone's rate"], orient="row")

    def score(self, outcomes: pl.DataFrame) -> metrics.Evaluation:
        late, user = outcomes["late"], outcomes["user"]
        scores = [
            metrics.mean("Brier score", system, (outcomes[system] - late) ** 2, user)
            for system in (metrics.MODEL, "everyone's rate")
        ]
        return metrics.Evaluation(scores, metrics.calibration(outcomes[metrics.MODEL], late))

    def requests(self, people: dict[str, Events]) -> Iterable[PredictLateNightRequest]:
        uploads = daily_uploads(people.values(), history_days=14)
        return (PredictLateNightRequest(events=encode(upload)) for upload in uploads)
