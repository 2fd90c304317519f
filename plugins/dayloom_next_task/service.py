"""NextTaskService."""

from dayloom.errors import NotReadyError
from dayloom.plugin import Servicer
from dayloom.v1.next_task_pb2 import PredictNextTaskRequest, PredictNextTaskResponse


class NextTask(Servicer):
    def predict_next_task(self, request: PredictNextTaskRequest) -> PredictNextTaskResponse:
        raise NotReadyError("next-task does not predict yet")
