"""The one place where errors and gRPC statuses meet."""

from grpc import StatusCode

from dayloom.errors import (
    AccessError,
    DayloomError,
    InputError,
    LimitError,
    NotReadyError,
    UnavailableError,
)

MAX_REQUEST_BYTES = 64 << 20
MAX_RESPONSE_BYTES = 512 << 20


class ScopeError(AccessError):
    """The key is good, but not for this plugin."""


_STATUSES: dict[type[DayloomError], StatusCode] = {
    InputError: StatusCode.INVALID_ARGUMENT,
    LimitError: StatusCode.RESOURCE_EXHAUSTED,
    NotReadyError: StatusCode.FAILED_PRECONDITION,
    ScopeError: StatusCode.PERMISSION_DENIED,
    AccessError: StatusCode.UNAUTHENTICATED,
    UnavailableError: StatusCode.UNAVAILABLE,
    DayloomError: StatusCode.INTERNAL,
}
_ERRORS = {status: error for error, status in _STATUSES.items()} | {
    StatusCode.UNIMPLEMENTED: NotReadyError,
    StatusCode.DEADLINE_EXCEEDED: UnavailableError,
    StatusCode.CANCELLED: UnavailableError,
}


def status_of(error: DayloomError) -> StatusCode:
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


def error_of(status: StatusCode) -> type[DayloomError]:
    return _ERRORS.get(status, DayloomError)
