"""Keys, limits, metrics and logs around a call, whichever protocol brought it."""

import asyncio
import itertools
import logging
import os
import secrets
import time
from collections.abc import Mapping

from dayloom.errors import DayloomError, InputError, NotReadyError
from dayloom.extras import require
from dayloom.journal.manifest import JOURNAL
from dayloom.runtime import registry
from dayloom.runtime.hosting import Call, crash_error
from dayloom.serving import telemetry
from dayloom.serving.addresses import is_loopback
from dayloom.serving.backends.base import Backend
from dayloom.serving.compression import may_be_compressed
from dayloom.serving.intake import Intake
from dayloom.serving.lane import Lane
from dayloom.serving.security.keyring import ANONYMOUS, Keyring
from dayloom.serving.security.keys import marker_of
from dayloom.serving.settings import Settings
from dayloom.serving.statuses import status_of

log = logging.getLogger(__name__)


def open_keyring(settings: Settings) -> Keyring:
    """The server's keys, if it is safe to listen where the settings say."""
    path = settings.keys_path
    exposed = not is_loopback(settings.host)
    keyring = Keyring(
        path, required=exposed or settings.tls_ends_at_proxy or bool(settings.keys_file)
    )
    if exposed and not keyring.keys:
        raise InputError(f"listening on {settings.host} needs API keys; run `dayloom keys create`")
    if settings.tls_ends_at_proxy and not keyring.keys:
        raise InputError("serving behind a proxy needs API keys; run `dayloom keys create`")
    if keyring.required and not settings.keys_file and not os.path.lexists(path):
        raise InputError(
            f"the keys in {path} are gone; restore them, run `dayloom keys create`, "
            f"or delete {marker_of(path)} to serve without keys"
        )
    if exposed and not (settings.tls_certificate or settings.tls_ends_at_proxy):
        raise InputError(
            f"listening on {settings.host} needs TLS; pass --tls-certificate and "
            "--tls-private-key, or --tls-ends-at-proxy if a proxy in front ends it"
        )
    return keyring


class Dispatcher:
    """A call takes two steps: `admit` from its headers alone, then `answer` with its body."""

    def __init__(self, settings: Settings, backends: Mapping[str, Backend]) -> None:
        self.settings = settings
        self.keyring = open_keyring(settings)
        self.intake = Intake()
        self.lanes = {
            name: Lane(registry.plugin(name), backend, settings=settings)
            for name, backend in backends.items()
        }
        self._journal = None
        if settings.journal:
            require("sqlalchemy", "alembic", "zstandard")
            from dayloom.serving.backends.journal import JournalBackend

            self._journal = JournalBackend(settings, partner_of=self.keyring.partner_of)
            self.lanes[JOURNAL.name] = Lane(JOURNAL, self._journal, settings=settings)
        self._id_prefix = secrets.token_hex(4)
        self._ids = itertools.count(1)

    def new_request_id(self) -> str:
        return f"{self._id_prefix}-{next(self._ids)}"

    def admit(self, plugin: str, method: str, *, authorization: str, request_id: str) -> str:
        """The caller's key name, or an error. It needs no request body."""
        key = ""
        try:
            caller = self.keyring.identify(authorization)
            key = caller.name if caller else ANONYMOUS
            if caller:
                self.keyring.authorize(caller, plugin)
            if plugin not in self.lanes:
                option = "--journal URL" if plugin == JOURNAL.name else f"--enable {plugin}"
                raise NotReadyError(f"{plugin} is off; the operator can pass `{option}`")
            self.lanes[plugin].check_room(key)
        except DayloomError as error:
            self._record(plugin, method, key=key, code=status_of(error).name, request_id=request_id)
            raise
        return key

    async def answer(self, plugin: str, call: Call) -> bytes:
        """Queue an admitted call, and return its serialised response."""
        started = time.perf_counter()
        key = call.key_name
        code = "INTERNAL"
        version = ""
        try:
            if may_be_compressed(call.payload):
                call = call._replace(payload=await self.intake.inflate(key, call.payload))
            if self._journal:
                call = await self._journal.filled(self.lanes[plugin].plugin, call)
            self.intake.hold(key, len(call.payload))
            try:
                reply, sent_at = await self.lanes[plugin].answer(call)
            finally:
                self.intake.release(key, len(call.payload))
            version = reply.model_version
            if isinstance(reply.outcome, DayloomError):
                raise reply.outcome
            code = "OK"
        except DayloomError as error:
            code = status_of(error).name
            raise
        except asyncio.CancelledError:
            code = "CANCELLED"
            raise
        except Exception as error:
            raise crash_error(error, plugin=plugin, request_id=call.request_id) from None
        finally:
            self._record(
                plugin, call.method, key=key, code=code, request_id=call.request_id, version=version
            )
        stages = telemetry.stages(plugin, call.method, version)
        stages.waiting.observe(sent_at - started)
        stages.plugin.observe(reply.seconds)
        stages.total.observe(time.perf_counter() - started)
        return reply.outcome

    def _record(
        self, plugin: str, method: str, *, key: str, code: str, request_id: str, version: str = ""
    ) -> None:
        telemetry.calls(plugin, method, key, code, version).inc()
        # Logging each shed call would deepen the overload; the counter shows those.
        if self.settings.log_calls or code not in ("OK", "RESOURCE_EXHAUSTED"):
            fields = {
                "request_id": request_id,
                "plugin": plugin,
                "method": method,
                "key": key,
                "code": code,
                "model_version": version,
            }
            log.info("call", extra={"fields": fields})
