"""A server's configuration. Each setting is also a DAYLOOM_ environment variable."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from dayloom.errors import InputError
from dayloom.files import home
from dayloom.models import remote
from dayloom.plugin import Model, Plugin
from dayloom.runtime import registry
from dayloom.serving.addresses import DEFAULT_PORT, LOOPBACK


def _split(value: Any) -> Any:
    """A list may be given as text, with commas between its names."""
    if not isinstance(value, str):
        return value
    return [part.strip() for part in value.split(",") if part.strip()]


Names = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Port = Annotated[int, Field(ge=0, le=65535)]


def served_by_default() -> list[str]:
    """The names of the installed plugins that are not sensitive."""
    return [name for name, plugin in registry.plugins().items() if not plugin.sensitive]


class Settings(BaseSettings):
    """docs/configuration.md explains each of these."""

    model_config = SettingsConfigDict(env_prefix="DAYLOOM_", env_ignore_empty=True, frozen=True)

    host: str = LOOPBACK
    port: Port = DEFAULT_PORT
    health_port: Port | None = None
    metrics_port: Port | None = None
    workers: Annotated[int, Field(ge=1, le=256)] | None = None

    plugins: Names = []
    enable: Names = []
    models: Names = []
    model_source: str | None = None

    keys_file: Path | None = None
    tls_certificate: Path | None = None
    tls_private_key: Path | None = None
    tls_client_ca: Path | None = None
    tls_ends_at_proxy: bool = False

    max_waiting_calls: PositiveInt = 1024
    max_waiting_seconds: PositiveFloat = 2.0
    max_connection_age_seconds: PositiveFloat = 300.0
    hang_seconds: PositiveFloat = 120.0
    drain_seconds: PositiveFloat = 20.0
    log_calls: bool = False
    log_file: Path | None = None

    min_replicas: PositiveInt = 1
    max_replicas: PositiveInt = 4

    journal: SecretStr | None = None  # Its URL may hold a password.
    journal_secret: SecretStr | None = None
    journal_retention_days: PositiveFloat = 180.0
    journal_max_people: PositiveInt = 1_000_000
    journal_max_events: PositiveInt = 2_000_000

    drift_location: str | None = None
    drift_rows_per_hour: PositiveInt = 600
    drift_retention_days: PositiveFloat = 30.0

    @classmethod
    def load(cls, **given: Any) -> Self:
        """The settings, where those given, unless None or empty, override the environment."""
        overrides = {name: value for name, value in given.items() if value not in (None, [])}
        try:
            return cls(**overrides)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"setting {fault['loc'][0]}: {fault['msg']}") from None

    @property
    def keys_path(self) -> Path:
        return self.keys_file or home() / "keys.json"

    def served(self) -> list[Plugin]:
        """The plugins named, or else all but the sensitive ones; and those enabled."""
        names = self.plugins or served_by_default()
        chosen = [registry.plugin(name) for name in names + self.enable]
        without_repeats = {plugin.name: plugin for plugin in chosen}
        return list(without_repeats.values())

    def loaded(self) -> list[tuple[Plugin, Model]]:
        """Each served plugin with its model."""
        versions = self.versions()
        return [
            (plugin, remote.choose(plugin, versions, self.model_source)) for plugin in self.served()
        ]

    def versions(self) -> dict[str, str]:
        return registry.versions_by_plugin(self.models)
