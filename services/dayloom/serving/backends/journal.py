"""The journal beside a gateway: its service as a back end, and its upkeep, on threads."""

import asyncio
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from dayloom.errors import BusyError, DayloomError, UnavailableError
from dayloom.journal.database import CONNECTIONS, Database
from dayloom.journal.identity import Digests
from dayloom.journal.manifest import JOURNAL
from dayloom.journal.requests import names_a_person
from dayloom.journal.service import JournalService, Prepared
from dayloom.journal.store import Limits, Store
from dayloom.plugin import Plugin
from dayloom.runtime.hosting import Call, Reply, crash_error, drop_frames, log_crash, service_of
from dayloom.runtime.parsing import parse_request
from dayloom.serving.settings import Settings

log = logging.getLogger(__name__)

_READERS = CONNECTIONS - JOURNAL.concurrency - 1  # The last connection is for upkeep.
_MOST_WAITING_READS = 64  # For each key.
_UPKEEP_SECONDS = 0.2
_EXPIRY_SECONDS = 600.0


class JournalBackend:
    ready = True
    workers = 1
    backlog_batches = 0
    batch_seconds = 0.02

    def __init__(self, settings: Settings, *, partner_of: Callable[[str], str]) -> None:
        """`partner_of` takes a key's name, and refuses a key that may not use the journal."""
        assert settings.journal is not None
        secret = settings.journal_secret
        digests = Digests(secret.get_secret_value() if secret else None)
        database = Database(settings.journal.get_secret_value(), secret_check=digests.check)
        with suppress(UnavailableError):  # It is logged, and stateless calls can go on meanwhile.
            database.prepare()
        limits = Limits(
            retention_days=settings.journal_retention_days,
            people_per_partner=settings.journal_max_people,
            rows_per_person=settings.journal_max_events,
        )
        self._service = JournalService(Store(database, limits), digests)
        self._partner_of = partner_of
        self._writers = ThreadPoolExecutor(JOURNAL.concurrency, "journal")
        self._readers = ThreadPoolExecutor(_READERS, "journal-reader")
        self._waiting_reads: Counter[str] = Counter()
        self._request_classes: dict[tuple[str, str], type[Message]] = {}
        threading.Thread(target=self._keep_up, name="journal-upkeep", daemon=True).start()

    def _request_class(self, plugin: Plugin, method: str) -> type[Message]:
        if (plugin.name, method) not in self._request_classes:
            described = service_of(plugin).methods_by_name[method].input_type
            self._request_classes[plugin.name, method] = GetMessageClass(described)
        return self._request_classes[plugin.name, method]

    async def filled(self, plugin: Plugin, call: Call) -> Call:
        """The call with its person's events, if it names one."""
        request_class = self._request_class(plugin, call.method)
        descriptor: Any = request_class.DESCRIPTOR
        if plugin is JOURNAL or not names_a_person(descriptor, call.payload):
            return call
        key = call.key_name
        partner = self._partner_of(key)
        if self._waiting_reads[key] >= _MOST_WAITING_READS:
            raise BusyError("the journal is overloaded; retry with a back-off")

        def fill() -> bytes:
            request = parse_request(request_class, call.payload)
            return self._service.fill(partner, request, plugin=plugin, method=call.method)

        self._waiting_reads[key] += 1
        try:
            payload = await asyncio.get_running_loop().run_in_executor(self._readers, fill)
        finally:
            self._waiting_reads[key] -= 1
        return call._replace(payload=payload)

    async def answer(self, calls: Sequence[Call]) -> list[Reply]:
        started = time.perf_counter()
        loop = asyncio.get_running_loop()
        outcomes = await loop.run_in_executor(self._writers, self._outcomes, calls)
        seconds = (time.perf_counter() - started) / len(calls)
        return [Reply(outcome, model_version="", seconds=seconds) for outcome in outcomes]

    def cancel(self, request_id: str) -> None:
        """A write that has started is finished, whether or not anyone still waits for it."""

    def _outcomes(self, calls: Sequence[Call]) -> list[bytes | DayloomError]:
        outcomes = [_attempt(partial(self._start, call), call) for call in calls]
        appends = {at: each for at, each in enumerate(outcomes) if isinstance(each, Prepared)}
        if appends:
            stored = _attempt(partial(self._service.append, list(appends.values())), calls[0])
            for number, at in enumerate(appends):
                outcomes[at] = stored if isinstance(stored, DayloomError) else stored[number]
        return [
            each if isinstance(each, DayloomError) else each.SerializeToString()
            for each in outcomes
        ]

    def _start(self, call: Call) -> Prepared | Message:
        """An append is only prepared, so that all those of a batch can share a commit."""
        methods: dict[str, Callable[[str, Any], Prepared | Message]] = {
            "AppendEvents": self._service.prepare_append,
            "ExportPerson": self._service.export_person,
            "ErasePerson": self._service.erase_person,
        }
        request = parse_request(self._request_class(JOURNAL, call.method), call.payload)
        return methods[call.method](self._partner_of(call.key_name), request)

    def _keep_up(self) -> None:
        expire_at = 0.0
        while True:
            try:
                if time.monotonic() >= expire_at and not self._service.expire_some():
                    expire_at = time.monotonic() + _EXPIRY_SECONDS
                if self._service.settle_some():
                    continue
            except DayloomError:
                time.sleep(10 * _UPKEEP_SECONDS)  # The database has logged why.
            except Exception as error:
                log_crash(error, plugin=JOURNAL.name)
                expire_at = time.monotonic() + _EXPIRY_SECONDS
            time.sleep(_UPKEEP_SECONDS)


def _attempt(step: Callable[[], Any], call: Call) -> Any:
    """The step's result, or the error that its caller is to get."""
    try:
        return step()
    except DayloomError as error:
        drop_frames(error)
        return error
    except Exception as error:
        return crash_error(error, plugin=JOURNAL.name, request_id=call.request_id)
