"""Makes sure that a port is free, which gRPC does not once its listeners share one."""

import socket

from dayloom.errors import InputError
from dayloom.serving.addresses import join


def cannot_listen(host: str, port: int) -> InputError:
    return InputError(f"cannot listen on {join(host, port)}; is the port in use?")


def hold_port(host: str, port: int) -> socket.socket:
    """A socket that has the port to itself until it is closed. For 0 it takes a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family)
    except OSError:
        raise cannot_listen(host, port) from None
