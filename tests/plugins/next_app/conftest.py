import runpy
from pathlib import Path

import pytest

SIMULATOR = Path(__file__).parents[3] / "scripts/simulate_next_app_people.py"


@pytest.fixture(scope="session")
def simulate_person():
    """The simulator that the bundled model learned from, which is not in the package."""
    return runpy.run_path(str(SIMULATOR))["simulate_person"]
