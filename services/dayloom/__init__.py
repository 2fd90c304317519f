"""Tasks, routines, next steps, stress and time-killing from smartphone usage logs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dayloom.client import AsyncClient, Client, Local
    from dayloom.errors import DayloomError
    from dayloom.events.data import read

__all__ = ["AsyncClient", "Client", "DayloomError", "Local", "read"]

_MODULES = {"DayloomError": "dayloom.errors", "read": "dayloom.events.data"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `dayloom --help` does not wait for Polars and gRPC.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(_MODULES.get(name, "dayloom.client")), name)
