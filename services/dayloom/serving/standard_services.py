"""gRPC's health and reflection services. They need no key, so they take only short requests."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse

from dayloom.errors import DayloomError
from dayloom.limits import check_limit
from dayloom.runtime.parsing import parse_request
from dayloom.serving.compression import inflate
from dayloom.serving.statuses import status_of

M = TypeVar("M", bound=Message)

MAX_KEYLESS_BYTES = 4_096
# The library has v1alpha alone, but v1 has the same messages.
_REFLECTION_SERVICES = ("grpc.reflection.v1.ServerReflection", reflection.SERVICE_NAME)


def health_handler(servicer: Any) -> grpc.GenericRpcHandler:
    async def check(payload: bytes | None, context: Any) -> Any:
        with _errors_as_status(context):
            return await servicer.Check(_parse(HealthCheckRequest, payload), context)

    async def watch(payload: bytes | None, context: Any) -> None:
        with _errors_as_status(context):
            await servicer.Watch(_parse(HealthCheckRequest, payload), context)

    serialize = HealthCheckResponse.SerializeToString
    methods: dict[str, Any] = {
        "Check": grpc.unary_unary_rpc_method_handler(check, response_serializer=serialize),
        "Watch": grpc.unary_stream_rpc_method_handler(watch, response_serializer=serialize),
    }
    return grpc.method_handlers_generic_handler(health.SERVICE_NAME, methods)


def reflection_handlers(services: Sequence[str]) -> list[grpc.GenericRpcHandler]:
    # Tools describe each service that is listed, and only v1alpha has a descriptor here.
    listed = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
    servicer = reflection.aio.ReflectionServicer(listed)

    async def reflect(payloads: AsyncIterator[bytes], context: Any) -> None:
        requests = (_parse(ServerReflectionRequest, payload) async for payload in payloads)
        with _errors_as_status(context):
            async for response in servicer.ServerReflectionInfo(requests, context):
                await context.write(response)

    handler: Any = grpc.stream_stream_rpc_method_handler(
        reflect, response_serializer=ServerReflectionResponse.SerializeToString
    )
    return [
        grpc.method_handlers_generic_handler(service, {"ServerReflectionInfo": handler})
        for service in _REFLECTION_SERVICES
    ]


def _parse(request_class: type[M], payload: bytes | None) -> M:
    message = payload or b""
    if len(message) <= MAX_KEYLESS_BYTES:
        message = inflate(message, MAX_KEYLESS_BYTES)
    check_limit("the request", len(message), most=MAX_KEYLESS_BYTES, unit="bytes")
    return parse_request(request_class, message)


@contextmanager
def _errors_as_status(context: Any) -> Iterator[None]:
    try:
        yield
    except DayloomError as error:
        context.set_code(status_of(error))
        context.set_details(str(error))
