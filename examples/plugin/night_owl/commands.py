import polars as pl

from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from night_owl.night_owl_pb2 import PredictLateNightRequest, PredictLateNightResponse


def night_owl(call: Caller, data: Data) -> Answer:
    """How likely each person is to be on the phone after 23:00 on the next day."""

    def predict(person: Events) -> Answer:
        response = call(PredictLateNightRequest(events=encode(person)), PredictLateNightResponse)
        return Answer(pl.DataFrame({"probability": [response.probability]}), response=response)

    return each_person(data.log, predict)
