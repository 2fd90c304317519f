"""The docs' examples run, and their links lead somewhere."""

import os
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from dayloom.serving.settings import Settings
from support import DAYLOOM, ROOT, serving, tool

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def examples(page):
    """A block marked `text` needs something that a test cannot have, such as a phone."""
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", filter(examples, PAGES), ids=lambda page: page.name)
def test_the_examples_run(page, home, tmp_path):
    blocks = examples(page)
    programs = [DAYLOOM, *[tool("grpcurl") for _, code in blocks if "grpcurl" in code]]
    path = os.pathsep.join([*(str(Path(each).parent) for each in programs), os.environ["PATH"]])
    calls_a_server = any("localhost:50051" in code for _, code in blocks)
    with serving("--enable", "stress") if calls_a_server else nullcontext() as server:
        for language, code in blocks:
            code = code.replace("localhost:50051", server.address) if server else code
            command = (
                [sys.executable, "-c", code] if language == "python" else ["bash", "-ec", code]
            )
            done = subprocess.run(
                command,
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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


def test_every_setting_is_documented():
    page = (ROOT / "docs/configuration.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in page] == []
