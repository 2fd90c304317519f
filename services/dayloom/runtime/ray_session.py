"""The one place that starts Ray, or joins a cluster, and stops it from reaching outside.

Left alone, Ray reports usage, asks cloud metadata addresses who hosts it, and listens on every
interface. Import Ray only after `connected` has been entered: it reads these settings on import.
"""

import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from dayloom.errors import InputError, UnavailableError
from dayloom.runtime import ray_internals

# Every Ray process needs these; the Helm chart sets the same on its pods.
ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_SERVE_THROUGHPUT_OPTIMIZED": "1",
    "RAY_SERVE_ENABLE_DIRECT_INGRESS": "0",  # The gateway is the only way in.
    "RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH": str(1 << 30),
}


@contextmanager
def connected(address: str | None = None, *, with_serve: bool = False) -> Iterator[None]:
    """A session on the cluster at `address`, or else on a private one on this machine.

    Pass `with_serve` if the session will deploy on Ray Serve.
    """
    os.environ.update(ENVIRONMENT)
    if address is None:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Bind to 127.0.0.1, on Linux too.
        # Loopback is shared with the machine's other users, and Ray runs whatever it is sent.
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
    import ray

    if with_serve:
        ray_internals.check_serve()
    with ExitStack() as stack:
        if address is None:
            from dayloom.runtime import ray_reaper

            started = stack.enter_context(ray_reaper.watching())
            _start_local()
            started()
        else:
            _join(address)
        stack.callback(ray.shutdown)
        yield


def _start_local() -> None:
    import ray
    from ray.util import get_node_ip_address

    ray_internals.check_core()
    if get_node_ip_address() != "127.0.0.1":
        raise InputError(
            "Ray was imported before Dayloom could keep it on loopback; import it later"
        )
    ray_internals.disable_dashboard()
    ray.init(
        address="local",
        include_dashboard=False,
        logging_level=logging.ERROR,
        log_to_driver=False,
        runtime_env={"worker_process_setup_hook": f"{ray_internals.__name__}.listen_on_loopback"},
    )


def _join(address: str) -> None:
    import ray

    try:
        ray.init(
            address=address,
            logging_level=logging.ERROR,
            log_to_driver=False,
            runtime_env={"env_vars": ENVIRONMENT},
        )
    except (ConnectionError, ValueError) as error:
        raise UnavailableError(f"cannot join the Ray cluster at {address}: {error}") from error
