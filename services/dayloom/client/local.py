"""The plugins in this process."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.message import Message

from dayloom.client.analyses import Analyses
from dayloom.client.commands import run_command
from dayloom.errors import InputError
from dayloom.models import store
from dayloom.plugin import Answer, Model, Response
from dayloom.runtime import registry
from dayloom.runtime.hosting import Host, method_for


class Local(Analyses[Answer]):
    """Runs the plugins in this process. `models` names a version, or gives a model, by plugin."""

    def __init__(self, models: Mapping[str, str | Model] | None = None) -> None:
        self._models = {registry.plugin(name).name: each for name, each in (models or {}).items()}
        self._hosts: dict[str, Host] = {}

    def host(self, service: str) -> Host:
        if service not in self._hosts:
            plugin = next((p for p in registry.plugins().values() if p.service == service), None)
            if plugin is None:
                raise InputError(f"no installed plugin serves {service}")
            self._hosts[service] = Host(plugin, store.choose(plugin, self._models))
        return self._hosts[service]

    def call(self, request: Message, response: type[Response], /) -> Response:
        """One RPC, with the messages of `dayloom.v1`."""
        return self.host(method_for(request).containing_service.full_name).call(request)

    def run(self, command: str, data: Any, **options: Any) -> Answer:
        return run_command(self.call, command, data, **options)
