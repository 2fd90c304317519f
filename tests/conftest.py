import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from dayloom.models import remote
from dayloom.runtime import registry
from dayloom.training import demos
from support import ROOT, invoke, tool

# The kernel puts its tunnel devices, switched off, in every network namespace.
_IDLE_LINKS = {
    "lo",
    "sit0",
    "tunl0",
    "ip6tnl0",
    "gre0",
    "gretap0",
    "erspan0",
    "ip_vti0",
    "ip6_vti0",
    "ip6gre0",
}

# These start first, so that neither worker is left with a slow file at the end.
_SLOW_FILES = {
    "test_docs.py",
    "test_contract.py",
    "test_demographics.py",
    "test_time_killing_learning.py",
    "test_examples.py",
    "test_tuning.py",
    "test_batch.py",
    "test_bento.py",
    "test_trainer_contract.py",
    "test_segmentation.py",
}

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in _SLOW_FILES)


def pytest_runtest_setup(item):
    if item.get_closest_marker("ray") and {name for _, name in socket.if_nameindex()} - _IDLE_LINKS:
        pytest.skip("Ray tests need a network of loopback alone; `make test` sets one up on Linux")


@pytest.fixture(scope="session", autouse=True)
def _clean_environment(tmp_path_factory):
    """No test reads the developer's own settings or store."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("DAYLOOM_")]:
            if not name.startswith("DAYLOOM_TEST_"):
                patch.delenv(name)
        patch.setenv("DAYLOOM_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setenv("DAYLOOM_WORKERS", "1")  # Whatever the machine; some tests ask for more.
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


@pytest.fixture(scope="session")
def outside_plugins(tmp_path_factory):
    """The environment in which the example plugin and a faulty one are installed."""
    site = tmp_path_factory.mktemp("site")
    for source in (ROOT / "examples/plugin", ROOT / "tests/serving/faulty"):
        project = shutil.copytree(source, tmp_path_factory.mktemp("project") / "source")
        protoc = ["grpc_tools.protoc", "-I.", f"-I{ROOT / 'protos'}", "--python_out=."]
        protos = [proto.relative_to(project) for proto in project.glob("*/*.proto")]
        install = ["pip", "install", "-q", "--no-index", "--no-deps", "--no-build-isolation"]
        for command in ([*protoc, *protos], [*install, "--target", site, "."]):
            subprocess.run([sys.executable, "-m", *command], cwd=project, check=True)
    return {"PYTHONPATH": str(site)}


@pytest.fixture(scope="session")
def simulated_log(tmp_path_factory):
    """A CSV of six simulated people over four days."""
    path = tmp_path_factory.mktemp("log") / "people.csv"
    invoke("simulate", "--people", 6, "--days", 4, "--output", path)
    return path


@pytest.fixture
def browser_page():
    """A page in headless Chromium. The test fails if it raises an error or asks for a URL."""
    from playwright.sync_api import sync_playwright

    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=tool("chromium"))
        page = browser.new_context(offline=True).new_page()
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url.startswith("http") and faults.append(request.url)
        )
        yield page
        browser.close()
    assert not faults


@pytest.fixture(scope="session")
def small_models(tmp_path_factory):
    """Each plugin's example files, and a folder of exported models for those that need one."""
    made = SimpleNamespace(folder=tmp_path_factory.mktemp("models"), examples={}, versions={})
    for name, plugin in registry.plugins().items():
        if plugin.demo:
            made.examples[name] = demos.write_files(plugin, tmp_path_factory.mktemp(name))
            if model := demos.small_model(plugin, made.examples[name]):
                remote.publish(model, str(made.folder))
                made.versions[name] = model.version
    return made
