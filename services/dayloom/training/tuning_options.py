"""How large a search is, where it runs, and where it is kept."""

from dataclasses import dataclass

from dayloom.files import home
from dayloom.locations import open_location
from dayloom.training.runs import Run


@dataclass(frozen=True, kw_only=True)
class Search:
    trials: int = 20
    cpus_per_trial: float = 1
    gpus_per_trial: float = 0
    ray_address: str | None = None
    storage: str | None = None

    @property
    def root(self) -> str:
        """The URL or absolute path under which searches are kept."""
        location = self.storage or str(home() / "tuning")
        if "://" in location:
            return location
        _, absolute_path = open_location(location)
        return absolute_path

    def name(self, run: Run) -> str:
        """The same command gives the same name, and so finds its search again."""
        return f"{run.plugin.name}-{run.fingerprint}-{self.trials}-trials"

    def folder(self, run: Run) -> str:
        return f"{self.root}/{self.name(run)}"
