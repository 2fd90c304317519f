"""The plugins in this process."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from google.protobuf.message import Message

from dayloom.client.analyses import Analyses
from dayloom.client.commands import run_command
from dayloom.errors import InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.journal.manifest import JOURNAL
from dayloom.models import store
from dayloom.plugin import Answer, Model, Params, Response
from dayloom.runtime import registry
from dayloom.runtime.hosting import Host, method_for

if TYPE_CHECKING:
    from dayloom.report.report import Report


class Local(Analyses[Answer]):
    """Runs the plugins in this process. `models` names a version, or gives a model, by plugin."""

    def __init__(self, models: Mapping[str, str | Model] | None = None) -> None:
        self._models = {registry.plugin(name).name: each for name, each in (models or {}).items()}
        self._hosts: dict[str, Host] = {}

    def host(self, service: str) -> Host:
        if service not in self._hosts:
            plugin = next((p for p in registry.plugins().values() if p.service == service), None)
            if service == JOURNAL.service:
                raise InputError("a journal is kept by a server; pass --server, or use `Client`")
            if plugin is None:
                raise InputError(f"no installed plugin serves {service}")
            self._hosts[service] = Host(plugin, store.choose(plugin, self._models))
        return self._hosts[service]

    def call(self, request: Message, response: type[Response], /) -> Response:
        """One RPC, with the messages of `dayloom.v1`."""
        return self.host(method_for(request).containing_service.full_name).call(request)

    def run(self, command: str, data: Any = None, **options: Any) -> Answer:
        """Any plugin's command, with any of its options."""
        return run_command(self.call, command, data, **options)

    def report(self, data: Any, *, reports: Any = None, **reading: Unpack[ReadOptions]) -> "Report":
        """The page that `dayloom report` writes. A notebook shows it, and `save(path)` keeps it.

        `reports` is a table of self-reports, to show stress too.
        """
        from dayloom.report.report import build_report

        return build_report(self, Data(data, **reading), reports=reports)

    def evaluate(
        self,
        plugin: str,
        data: Any,
        *,
        labels: Any = None,
        model: str | None = None,
        params: Params | None = None,
        **reading: Unpack[ReadOptions],
    ) -> Answer:
        """A plugin's scores beside its baselines, with 95% intervals, as `dayloom evaluate` gives.

        It fits anew on each fold with `params` or, given a `model` version, tests that on all of
        the data. `labels` is a table of labels or self-reports. The `response` is the whole card.
        """
        from dayloom.training.evaluation import evaluate, metric_rows

        given = Data(data, **reading)
        if labels is not None:
            given = given.beside(Data(labels))
        card, notes = evaluate(registry.plugin(plugin), given, model=model, params=params)
        return Answer(table=metric_rows(card), notes=[*notes, *card["notes"]], response=card)
