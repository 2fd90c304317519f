"""The docs' examples run, and their links lead somewhere."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

from dayloom.events.wire import encode
from dayloom.runtime import registry
from dayloom.runtime.hosting import service_of, takes_events
from dayloom.serving.settings import Settings
from dayloom.simulation.people import simulate
from support import DAYLOOM, ROOT, released_files, serving, tool

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "benchmarks/README.md"])


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def examples(text):
    """A block marked `text` is output, or needs what a test cannot have, such as a phone."""
    return re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def covers(blocks, released):
    """Whether each released block, in order, is one of these blocks or the start of one."""
    remaining = iter(code for _, code in blocks)
    return all(any(code.startswith(old) for code in remaining) for _, old in released)


def programs():
    """Each page's examples, and each released page's unless a page of today's runs them all."""
    today = {page_name(page): examples(page.read_text()) for page in PAGES}
    found = [pytest.param(blocks, id=name) for name, blocks in today.items() if blocks]
    for name, content in released_files("docs").items():
        released = examples(content.decode()) if name.endswith(".md") else []
        if not any(covers(blocks, released) for blocks in today.values()):
            found.append(pytest.param(released, id=f"released {name}"))
    return found


@pytest.fixture(scope="module")
def server(small_models):
    models = [f"--model={name}:{version}" for name, version in small_models.versions.items()]
    env = {"DAYLOOM_MODEL_SOURCE": str(small_models.folder)}
    with serving("--enable", "stress,demographics", *models, env=env) as server:
        yield server


@pytest.mark.parametrize("blocks", programs())
def test_the_examples_run(blocks, server, home, tmp_path):
    tools = [DAYLOOM, *[tool("grpcurl") for _, code in blocks if "grpcurl" in code]]
    path = os.pathsep.join([*(str(Path(each).parent) for each in tools), os.environ["PATH"]])
    for language, code in blocks:
        code = code.replace("localhost:50051", server.address)
        command = [sys.executable, "-c", code] if language == "python" else ["bash", "-ec", code]
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https://)([^)]+)\)", page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            }, link


def test_a_released_example_is_covered_only_if_it_still_runs():
    simulating, counting = ("sh", "dayloom simulate\n"), ("sh", "dayloom usage\n")
    longer = ("sh", "dayloom simulate\ndayloom check\n")
    assert covers([longer, ("python", "import dayloom\n"), counting], [simulating, counting])
    assert not covers([("sh", "dayloom simulate --days 3\n")], [simulating])
    assert not covers([counting, simulating], [simulating, counting])


def test_the_plugin_guide_shows_the_examples_own_files():
    guide = (ROOT / "docs/plugins.md").read_text()
    shown = dict(re.findall(r'^```\w+ title="(.*?)"\n(.*?)^```', guide, re.MULTILINE | re.DOTALL))
    assert "night_owl/service.py" in shown
    assert shown == {name: (ROOT / "examples/plugin" / name).read_text() for name in shown}


def test_every_setting_is_documented():
    page = (ROOT / "docs/configuration.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in page] == []


def test_the_node_client_calls_every_service(server):
    if not (ROOT / "examples/node/node_modules").exists():
        pytest.skip("run `make examples/node/node_modules`")
    command = [tool("node"), ROOT / "examples/node/client.js", server.address]
    said = json.loads(subprocess.check_output(command))
    assert said["secondsInApps"] == [120] * 7
    assert said["tasks"] == 7
    assert said["routines"][0].endswith("task")
    assert said["nextApp"] == "com.whatsapp"
    assert said["nextTask"].startswith("Messaging")
    assert 0 < said["stress"] < 1
    assert 0 < said["timeKilling"] < 1
    assert "tasks" in said["demographics"]  # Too few, so it abstains.


def test_grpcurl_calls_every_service(server):
    [person] = simulate(days=4)
    for plugin in registry.plugins().values():
        method = service_of(plugin).methods[0]
        body = {"events": MessageToDict(encode(person.take(slice(1_000))))}
        if not takes_events(method.input_type):
            body = {"routines": [{"screens": ["com.whatsapp", "com.android.chrome"]}]}
        command = [tool("grpcurl"), "-plaintext", "-d", "@", server.address, method.full_name]
        answer = json.loads(subprocess.check_output(command, input=json.dumps(body), text=True))
        assert answer["model"]["version"]
