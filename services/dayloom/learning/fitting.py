"""How a fit reports its progress, and resumes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Fitting:
    """What the platform gives to one fit."""

    # Takes a validation score, higher being better, after each epoch. Tune may end the fit there.
    report: Callable[[float], None] = lambda score: None
    progress: Callable[[str], None] = lambda status: None
    checkpoints: Path | None = None  # A folder that survives a killed run, to resume from.
    seed: int = 0
