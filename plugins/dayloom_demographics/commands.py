"""`dayloom demographics`."""

from typing import Any

import polars as pl

from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.demographics_pb2 import EstimateDemographicsRequest, EstimateDemographicsResponse


def demographics(call: Caller, data: Data) -> Answer:
    """Each person's likeliest age group and gender, with every group's probability.

    It is for describing audiences in aggregate: never for age checks or decisions about anyone.
    """

    def estimate(person: Events) -> Answer:
        request = EstimateDemographicsRequest(events=encode(person))
        response = call(request, EstimateDemographicsResponse)
        row: dict[str, Any] = {
            "age": None,
            "gender": None,
            "tasks": response.tasks,
            "days": response.days,
            "abstention": response.abstention or None,
        }
        for each in response.estimates:
            probabilities = dict(zip(each.groups, each.probabilities, strict=True))
            row[each.trait] = max(probabilities, key=lambda group: probabilities[group])
            row |= {
                f"{each.trait}_{group}": round(value, 4) for group, value in probabilities.items()
            }
        text = dict.fromkeys(("age", "gender", "abstention"), pl.String)
        return Answer(pl.DataFrame([row], schema_overrides=text), response=response)

    return each_person(data.log, estimate)
