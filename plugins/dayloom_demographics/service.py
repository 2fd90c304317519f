"""DemographicsService."""

from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode, encode_repairs
from dayloom.learning.torch_loop import choose_device
from dayloom.learning.torch_weights import one_thread, pin_to_one_thread
from dayloom.plugin import Model, Servicer
from dayloom.v1.demographics_pb2 import EstimateDemographicsRequest, EstimateDemographicsResponse
from dayloom_demographics.history import History
from dayloom_demographics.profiler import Profiler
from dayloom_segmentation.api import Segmenter


class Demographics(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._segmenter = Segmenter(model.upstream["segmentation"])
        self._profiler = Profiler.load(model, only_best=True)

    def warm_up(self) -> None:
        pin_to_one_thread()
        self._profiler.move_to(choose_device())
        self.estimate_demographics(EstimateDemographicsRequest(events=encode(example_events(40))))

    def estimate_demographics(
        self, request: EstimateDemographicsRequest
    ) -> EstimateDemographicsResponse:
        timeline = Timeline(decode(request.events))
        history = History.of(timeline, self._segmenter, categories=self.model.categories)
        response = EstimateDemographicsResponse(
            abstention=self._profiler.minimum.abstention(history),
            tasks=len(history.tasks),
            days=history.days,
            repairs=encode_repairs(timeline.repairs),
        )
        if response.abstention:
            return response
        profile = self._profiler.vocabulary.profile(history)
        with one_thread():
            for name, trait in self._profiler.traits.items():
                probabilities = trait.probabilities([profile])[0].tolist()
                response.estimates.add(
                    trait=name, groups=trait.groups, probabilities=probabilities, method=trait.best
                )
        return response

    def observe(
        self, request: EstimateDemographicsRequest, response: EstimateDemographicsResponse
    ) -> dict[str, float]:
        """How sure the model was, but never of which group: drift samples are stored."""
        confidences = {
            f"{each.trait}_confidence": max(each.probabilities) for each in response.estimates
        }
        return {"abstained": bool(response.abstention), **confidences}
