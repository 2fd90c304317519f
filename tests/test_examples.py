import json
import subprocess

import pytest

from support import ROOT, rows, run, serving, tool


def test_the_node_client_calls_every_service(home):
    if not (ROOT / "examples/node/node_modules").exists():
        pytest.skip("run `make examples/node/node_modules`")
    key = run(
        "keys", "create", "node", *(f"--scope={name}" for name in rows("plugins")["plugin"])
    ).stdout
    with serving("--enable", "stress") as server:
        command = [tool("node"), ROOT / "examples/node/client.js", server.address]
        said = json.loads(subprocess.check_output(command, env={"DAYLOOM_KEY": key.strip()}))
    assert said["secondsInApps"] == [120] * 7
    assert said["tasks"] == 7
    assert said["routines"][0].endswith("task")
    assert said["nextApp"] == "com.whatsapp"
    assert 0 < said["stress"] < 1
    assert "dayloom train time-killing" in said["timeKilling"]
    assert "--enable demographics" in said["demographics"]


def test_the_example_plugin_trains_and_is_monitored(home, simulated_log, outside_plugins, tmp_path):
    trained = run("train", "night-owl", simulated_log, env=outside_plugins)
    assert "everyone's rate" in trained.stdout
    [version] = rows("models", "list", "night-owl", env=outside_plugins)["version"]
    flags = ("--model", f"night-owl:{version}", "--output", tmp_path)
    assert "stable" in run("drift", "night-owl", simulated_log, *flags, env=outside_plugins).stdout
    features = json.loads((tmp_path / "night-owl.json").read_text())["features"]
    assert "output.probability" in {feature["name"] for feature in features}


def test_the_demo_shows_every_plugin_and_leaves_the_store_alone(home):
    shown = run("demo", "--all").stdout
    for title in ("latest tasks", "Routines", "usage", "label", "next-app", "next-task"):
        assert title in shown
    for title in ("stress", "time-killing", "demographics"):
        assert f"{title}, on simulated people" in shown
    assert not (home / "models").exists()
