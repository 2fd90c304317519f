"""StressService."""

from dayloom.plugin import Servicer


class Stress(Servicer):
    pass
