"""Lets Numba read the kernels that were compiled into an image, on a read-only file system."""

from numba.core.caching import InTreeCacheLocator


class BuiltKernels(InTreeCacheLocator):  # type: ignore[misc]
    """The images name this in NUMBA_CACHE_LOCATOR_CLASSES."""

    def ensure_cache_path(self) -> None:
        """Numba would pass over a folder that it cannot write to, even for reading."""
