"""The private parts of Ray that Dayloom relies on, and checks that they are still there.

Replacing an attribute that Ray no longer reads would succeed, and silently leave Ray open to the
network. So `ray_session` runs these checks before it starts Ray.
"""

import inspect
import sys
from pkgutil import resolve_name
from typing import Any

from dayloom.errors import NotReadyError

_REPLICA_MODULE = "ray.serve._private.replica"
_BIND = "ray._common.tls_utils:add_port_to_grpc_server"
_BIND_IN_REPLICA = f"{_REPLICA_MODULE}:add_port_to_grpc_server"
_START_DASHBOARD = "ray._private.node:Node.start_api_server"
_START_HEAD = "ray._private.node:Node.start_head_processes"


def check_core() -> None:
    """Raise `NotReadyError` unless the two replacements below have something to replace."""
    _find(_BIND)
    _find(_START_DASHBOARD)
    if "start_api_server" not in inspect.unwrap(_find(_START_HEAD)).__code__.co_names:
        raise _moved(_START_DASHBOARD)


def check_serve() -> None:
    """Raise `NotReadyError` unless replicas bind, and applications are deleted, as expected."""
    _find(_BIND_IN_REPLICA)
    if "_blocking" not in inspect.signature(_find("ray.serve:delete")).parameters:
        raise _moved("ray.serve:delete(_blocking=)")


def disable_dashboard() -> None:
    """The dashboard's process probes cloud metadata addresses even when the dashboard is off."""
    from ray._private.node import Node

    Node.start_api_server = lambda *_, **__: None


def listen_on_loopback() -> None:
    """Runs in each local worker: a Serve replica would otherwise listen on every interface."""
    from ray._common import tls_utils

    bind = tls_utils.add_port_to_grpc_server

    def bind_to_loopback(server: Any, address: str) -> int:
        return bind(server, address.replace("[::]", "127.0.0.1"))

    tls_utils.add_port_to_grpc_server = bind_to_loopback
    # The replica's module imports the function by name. If it already has, it holds the original.
    replica: Any = sys.modules.get(_REPLICA_MODULE)
    if replica is not None:
        replica.add_port_to_grpc_server = bind_to_loopback


def _find(reference: str) -> Any:
    module, _, _ = reference.partition(":")
    try:
        return resolve_name(reference)
    except ModuleNotFoundError as error:
        missing = error.name or ""
        if missing == "ray" or not f"{module}.".startswith(f"{missing}."):
            raise  # Nothing has moved: Ray, or a library that it needs, is not installed.
        raise _moved(reference) from error
    except AttributeError as error:
        raise _moved(reference) from error


def _moved(reference: str) -> NotReadyError:
    import ray

    return NotReadyError(
        f"Dayloom relies on {reference}, which Ray {ray.__version__} has moved or changed; "
        "install a version of Ray that Dayloom's requirements allow"
    )
