"""The Python client. `Local`, `Client` and `AsyncClient` have the same calls.

Each analysis takes paths, a Polars or pandas DataFrame, records or what `dayloom.read` returned,
and gives an `Answer`, whose `table` has the columns of the command of the same name.
"""

from dayloom.client.local import Local
from dayloom.client.remote import AsyncClient, Client

__all__ = ["AsyncClient", "Client", "Local"]
