import json

import numpy as np

from dayloom.events.events import DAY, HOUR, Events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode
from dayloom.plugin import Model, Servicer
from night_owl.night_owl_pb2 import PredictLateNightRequest, PredictLateNightResponse


def late_nights(events: Events) -> np.ndarray:
    """For each observed day, whether an app was opened after 23:00."""
    timeline = Timeline(events)
    start = timeline.uses.start
    late = start[timeline.clock.local(start) % DAY >= 23 * HOUR]
    return np.isin(timeline.observed_days, timeline.day_of(late))


def probability(model: Model, nights: np.ndarray) -> float:
    """The person's own rate, drawn towards everyone's."""
    learned = json.loads(model.files.get("prior.json", '{"rate": 0.5, "weight": 2}'))
    return (nights.sum() + learned["rate"] * learned["weight"]) / (len(nights) + learned["weight"])


class NightOwl(Servicer):
    def predict_late_night(self, request: PredictLateNightRequest) -> PredictLateNightResponse:
        nights = late_nights(decode(request.events))
        return PredictLateNightResponse(probability=probability(self.model, nights))

    def observe(self, request: object, response: PredictLateNightResponse) -> dict[str, float]:
        return {"probability": response.probability}
