"""The one place that starts Ray, or joins a cluster, and stops it from reaching outside.

Left alone, Ray reports usage, asks cloud metadata addresses who hosts it, and listens on every
interface. Import Ray only after `connected` has been entered: it reads these settings on import.
"""

import logging
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dayloom.errors import InputError, UnavailableError

# Every Ray process needs these; the Helm chart sets the same on its pods.
ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_SERVE_THROUGHPUT_OPTIMIZED": "1",
    "RAY_SERVE_ENABLE_DIRECT_INGRESS": "0",  # The gateway is the only way in.
    "RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH": str(1 << 30),
}


def listen_on_loopback() -> None:
    """Runs in each local worker: a Serve replica would otherwise listen on every interface."""
    from ray._common import tls_utils

    bind = tls_utils.add_port_to_grpc_server

    def bind_to_loopback(server: Any, address: str) -> int:
        return bind(server, address.replace("[::]", "127.0.0.1"))

    tls_utils.add_port_to_grpc_server = bind_to_loopback
    if replica := sys.modules.get("ray.serve._private.replica"):
        vars(replica)["add_port_to_grpc_server"] = bind_to_loopback


def _start_local() -> None:
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Bind to 127.0.0.1, on Linux too.
    # Loopback is shared with the machine's other users, and Ray runs whatever it is sent.
    os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
    import ray
    from ray._private.node import Node
    from ray.util import get_node_ip_address

    if get_node_ip_address() != "127.0.0.1":
        raise InputError(
            "Ray was imported before Dayloom could keep it on loopback; import it later"
        )
    # The dashboard process probes metadata addresses even when the dashboard is off.
    Node.start_api_server = lambda *_, **__: None
    ray.init(
        address="local",
        include_dashboard=False,
        logging_level=logging.ERROR,
        log_to_driver=False,
        runtime_env={"worker_process_setup_hook": f"{__name__}.listen_on_loopback"},
    )


@contextmanager
def connected(address: str | None = None) -> Iterator[None]:
    """A session on the cluster at `address`, or else on a private one on this machine."""
    os.environ.update(ENVIRONMENT)
    if address is None:
        _start_local()
    import ray

    if address is not None:
        try:
            ray.init(
                address=address,
                logging_level=logging.ERROR,
                log_to_driver=False,
                runtime_env={"env_vars": ENVIRONMENT},
            )
        except (ConnectionError, ValueError) as error:
            raise UnavailableError(f"cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()
