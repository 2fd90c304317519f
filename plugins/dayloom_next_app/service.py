"""NextAppService."""

from dayloom.plugin import Servicer


class NextApp(Servicer):
    pass
