"""The errors that Dayloom reports to people. Each message says what to do.

An error raised while answering a request names fields, never their values: it may be logged.
"""


class DayloomError(Exception):
    """Base of every error that is shown without a traceback."""

    # Where everyone's data failed, the first error is raised, and this says why each person did.
    failures: dict[str, str] | None = None


class InputError(DayloomError):
    """A file, option or request is wrong."""


class UnknownPersonError(InputError):
    """The server's journal has no such person, for this partner."""


class LimitError(DayloomError):
    """The input is past a stated limit."""


class BusyError(DayloomError):
    """The server is overloaded, or the key is past its rate. Retry after a pause."""

    def __init__(self, message: str = "", *, retry_seconds: float = 1.0) -> None:
        super().__init__(message)
        self.retry_seconds = retry_seconds


class NotReadyError(DayloomError):
    """A plugin lacks a model, a library or the operator's consent."""


class ModelError(NotReadyError):
    """A stored model is missing, damaged or of a newer format."""


class AccessError(DayloomError):
    """The server did not accept the caller's key for this call."""


class UnavailableError(DayloomError):
    """The server could not be reached or did not answer in time. The call may be retried."""
