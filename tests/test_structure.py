"""The rules of docs/architecture.md that import-linter cannot state."""

import ast
import re

from dayloom.runtime import registry
from support import ROOT

PLATFORM = ROOT / "services/dayloom"
MAY_NAME_A_PLUGIN = ("report/", "cli/", "client/analyses.py", "v1/")
# Other programs' files have a column called "usage", which is no mention of the plugin.
FORMATS = PLATFORM / "events/data/formats"
COLUMN_NAMES = {"usage"}


def test_only_the_report_the_command_line_and_the_typed_methods_name_a_plugin():
    names = set(registry.plugins())
    protocols = {plugin.protocol for plugin in registry.plugins().values()}
    found = []
    for file in PLATFORM.rglob("*.py"):
        if file.relative_to(PLATFORM).as_posix().startswith(MAY_NAME_A_PLUGIN):
            continue
        forbidden = names - COLUMN_NAMES if file.is_relative_to(FORMATS) else names
        for node in ast.walk(ast.parse(file.read_text())):
            is_name = isinstance(node, ast.Constant) and node.value in forbidden
            is_import = isinstance(node, ast.ImportFrom) and node.module in protocols
            if is_name or is_import:
                found.append(f"{file}:{node.lineno}")
    assert found == []


def test_the_architecture_page_lists_every_part_of_the_platform():
    page = (ROOT / "docs/architecture.md").read_text()
    listed = set(re.findall(r"`(\w+(?:/|\.py))`", page))
    parts = {f"{path.parent.name}/" for path in PLATFORM.glob("*/__init__.py")}
    parts |= {path.name for path in PLATFORM.glob("[a-z]*.py")}
    assert parts - listed == set()


def test_plugins_use_each_other_only_through_api_modules():
    found = []
    for file in (ROOT / "plugins").rglob("*.py"):
        own = file.relative_to(ROOT / "plugins").parts[0]
        for module, name in re.findall(r"(?m)^ *from (dayloom_\S+) import (\w*)", file.read_text()):
            package = module.partition(".")[0]
            if package != own and f"{package}.api" not in (module, f"{module}.{name}"):
                found.append(f"{file}: {module}")
    assert found == []
