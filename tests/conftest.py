import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _clean_environment(tmp_path_factory):
    """No test reads the developer's own settings or store."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("DAYLOOM_")]:
            if not name.startswith("DAYLOOM_TEST_"):
                patch.delenv(name)
        patch.setenv("DAYLOOM_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty DAYLOOM_HOME, for a test that stores models or keys."""
    monkeypatch.setenv("DAYLOOM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("DAYLOOM_TEST_DATA") or "no-such-folder")
    if not folder.is_dir():
        pytest.skip("set DAYLOOM_TEST_DATA to the folder of public data sets")
    return folder.resolve()
