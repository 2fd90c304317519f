"""One plugin with its model loaded: what the library, the gateway and a Ray replica all call."""

import logging
import re
import time
import traceback
from collections.abc import Callable, Container, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import Descriptor, MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from dayloom.errors import DayloomError, InputError, LimitError, ModelError, NotReadyError
from dayloom.extras import naming_the_install_line
from dayloom.plugin import CallContext, Model, Plugin, Servicer
from dayloom.plugin.call import CURRENT_CALL
from dayloom.runtime import registry
from dayloom.runtime.parsing import parse_request
from dayloom.v1.common_pb2 import ModelInfo

log = logging.getLogger(__name__)

_SLOW_BATCH_SECONDS = 0.25  # The rest of a batch then goes back, so that it holds up no other key.


class Call(NamedTuple):
    method: str
    payload: bytes
    deadline: float | None = None  # Seconds since 1970.
    request_id: str = ""
    key_name: str = ""


class Reply(NamedTuple):
    outcome: bytes | DayloomError
    model_version: str
    seconds: float


class _Method(NamedTuple):
    attribute: str  # Of the servicer.
    request_class: type[Message]


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def service_of(plugin: Plugin) -> ServiceDescriptor:
    registry.load(plugin.protocol)
    return descriptor_pool.Default().FindServiceByName(plugin.service)


def method_for(request: Message) -> MethodDescriptor:
    """The RPC that takes this request. Each has a request type of its own."""
    descriptor: Any = request.DESCRIPTOR
    services = descriptor.file.services_by_name.values()
    for service in services:
        for method in service.methods:
            if method.input_type is descriptor:
                return method
    raise InputError(f"no service takes a {descriptor.full_name}")


def request_for_events(plugin: Plugin) -> Callable[..., Message]:
    """The request of the plugin's first RPC that takes a log."""
    for method in service_of(plugin).methods:
        if takes_events(method.input_type):
            return GetMessageClass(method.input_type)
    raise InputError(f"{plugin.name} does not take a log of events")


def takes_events(request: Descriptor) -> bool:
    field = request.fields_by_name.get("events")
    return bool(
        field and field.message_type and field.message_type.full_name == "dayloom.v1.Events"
    )


def log_crash(error: BaseException, **context: str) -> None:
    """Log where an error arose, but not its message, which could quote a request."""
    frames = traceback.extract_tb(error.__traceback__)
    trace = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    fields = {**context, "error": type(error).__name__, "trace": trace}
    log.error("unexpected error", extra={"fields": fields})


def crash_error(error: BaseException, *, plugin: str, request_id: str) -> DayloomError:
    """Log an unexpected error, and return what the caller is told."""
    log_crash(error, plugin=plugin, request_id=request_id)
    if isinstance(error, MemoryError):
        return LimitError("the server ran out of memory for this request; send less at once")
    return DayloomError(f"internal error; the server's log has request {request_id}")


def drop_frames(error: BaseException) -> None:
    """Let go of the frames that an error passed through, which hold its request in a cycle."""
    error.__traceback__ = error.__context__ = error.__cause__ = None


class Host:
    def __init__(
        self,
        plugin: Plugin,
        model: Model,
        on_answer: Callable[[Servicer, Message, Message], None] | None = None,
    ) -> None:
        self.plugin = plugin
        self.model = model
        self._on_answer = on_answer
        self._info = ModelInfo(
            version=model.version, trained_on=f"TRAINED_ON_{model.trained_on.upper()}"
        )
        self._methods = {
            method.name: _Method(
                attribute=_snake_case(method.name), request_class=GetMessageClass(method.input_type)
            )
            for method in service_of(plugin).methods
        }

    @cached_property
    def servicer(self) -> Servicer:
        name = self.plugin.name
        if self.plugin.needs_model and not self.model.files:
            message = f"{name} has no trained model; run `dayloom train {name} DATA`"
            if self.plugin.untrained_advice:
                message += f". {self.plugin.untrained_advice}"
            raise NotReadyError(message)
        try:
            with naming_the_install_line():
                return registry.load(self.plugin.servicer)(self.model)
        except (KeyError, ValueError, IndexError, TypeError) as error:
            if not self.model.files:
                raise
            label = f"{name}:{self.model.version}"
            raise ModelError(f"model {label} is damaged ({error!r}); train it again") from error

    def warm_up(self) -> bool:
        """Get ready to answer quickly. Returns False where the plugin has no model."""
        if self.plugin.needs_model and not self.model.files:
            return False
        self.servicer.warm_up()
        return True

    def call(self, request: Message, method: str | None = None) -> Any:
        attribute = self._methods[method or method_for(request).name].attribute
        response = getattr(self.servicer, attribute)(request)
        if isinstance(getattr(response, "model", None), ModelInfo):
            response.model.CopyFrom(self._info)
        return response

    def answer(self, calls: Sequence[Call], cancelled: Container[str] = ()) -> list[Reply]:
        """A reply to each call, or to the first few if they prove slow. A bad one fails alone.

        Another thread may add request ids to `cancelled` meanwhile.
        """
        replies = []
        batch_started = started = time.perf_counter()
        for call in calls:
            outcome = self._outcome(call, cancelled)
            ended = time.perf_counter()
            replies.append(Reply(outcome, self.model.version, ended - started))
            if ended - batch_started > _SLOW_BATCH_SECONDS:
                break
            started = ended
        return replies

    def _outcome(self, call: Call, cancelled: Container[str]) -> bytes | DayloomError:
        request_id = call.request_id
        context = CallContext(call.key_name, call.deadline, lambda: request_id in cancelled)
        earlier = CURRENT_CALL.set(context)
        try:
            context.stop_if_abandoned()
            request = parse_request(self._methods[call.method].request_class, call.payload)
            response = self.call(request, call.method)
            if self._on_answer:
                self._on_answer(self.servicer, request, response)
            return response.SerializeToString()
        except DayloomError as error:
            drop_frames(error)
            return error
        except BaseException as error:  # A plugin's `sys.exit()` must not end its thread either.
            return crash_error(error, plugin=self.plugin.name, request_id=request_id)
        finally:
            CURRENT_CALL.reset(earlier)
