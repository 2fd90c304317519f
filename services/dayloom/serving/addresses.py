"""Host names and ports."""

from ipaddress import ip_address

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 50051


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def join(host: str, port: int) -> str:
    """HOST:PORT, with an IPv6 host in brackets."""
    if ":" in host:
        return f"[{host.strip('[]')}]:{port}"
    return f"{host}:{port}"
