"""The one place where errors and gRPC statuses meet."""

import math

from grpc import StatusCode

from dayloom.errors import (
    AccessError,
    BusyError,
    DayloomError,
    InputError,
    LimitError,
    NotReadyError,
    UnavailableError,
    UnknownPersonError,
)
from dayloom.limits import MEGABYTE, check_limit

MAX_REQUEST_BYTES = 64 * MEGABYTE
MAX_RESPONSE_BYTES = 512 * MEGABYTE
REQUEST_ID = "x-request-id"
RETRY_AFTER = "retry-after"  # Seconds. It tells a busy server from a request that is too large.
RETRY_PUSHBACK = "grpc-retry-pushback-ms"  # What gRPC's own retries read. Negative means never.


class ScopeError(AccessError):
    """The key is good, but not for this plugin."""


def check_request_size(size: int) -> None:
    check_limit("the request", size, most=MAX_REQUEST_BYTES, unit="bytes", advice="send fewer days")


HTTP_STATUSES = {
    "INVALID_ARGUMENT": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "FAILED_PRECONDITION": 412,
    "RESOURCE_EXHAUSTED": 429,
    "INTERNAL": 500,
    "UNAVAILABLE": 503,
}
# The first match wins, so each error comes before its base class.
_STATUSES: dict[type[DayloomError], StatusCode] = {
    UnknownPersonError: StatusCode.NOT_FOUND,
    InputError: StatusCode.INVALID_ARGUMENT,
    BusyError: StatusCode.RESOURCE_EXHAUSTED,
    LimitError: StatusCode.RESOURCE_EXHAUSTED,
    NotReadyError: StatusCode.FAILED_PRECONDITION,
    ScopeError: StatusCode.PERMISSION_DENIED,
    AccessError: StatusCode.UNAUTHENTICATED,
    UnavailableError: StatusCode.UNAVAILABLE,
    DayloomError: StatusCode.INTERNAL,
}
# The way back, for the client. Where two errors share a status, the later one is raised.
_ERRORS = {status: error for error, status in _STATUSES.items()} | {
    StatusCode.UNIMPLEMENTED: NotReadyError,
    StatusCode.DEADLINE_EXCEEDED: UnavailableError,
    StatusCode.CANCELLED: UnavailableError,
}


def status_of(error: DayloomError) -> StatusCode:
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


def headers_of(error: DayloomError, request_id: str) -> dict[str, str]:
    headers = {REQUEST_ID: request_id}
    if isinstance(error, BusyError):
        headers[RETRY_AFTER] = str(math.ceil(error.retry_seconds))
    return headers


def trailers_of(error: DayloomError, request_id: str) -> tuple[tuple[str, str], ...]:
    trailers = headers_of(error, request_id)
    if isinstance(error, BusyError):
        trailers[RETRY_PUSHBACK] = str(math.ceil(error.retry_seconds * 1000))
    elif isinstance(error, LimitError):  # It has the same status, but would only fail again.
        trailers[RETRY_PUSHBACK] = "-1"
    return tuple(trailers.items())


def error_of(status: StatusCode) -> type[DayloomError]:
    return _ERRORS.get(status, DayloomError)
