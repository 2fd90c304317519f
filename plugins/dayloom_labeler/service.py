"""LabelerService."""

from dayloom.plugin import Servicer


class Labeler(Servicer):
    pass
