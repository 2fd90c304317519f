import json

import pytest

from support import ROOT, released_files, rows, run


def test_the_example_plugin_trains_and_is_monitored(home, simulated_log, outside_plugins, tmp_path):
    trained = run("train", "night-owl", simulated_log, env=outside_plugins)
    assert "everyone's rate" in trained.stdout
    [version] = rows("models", "list", "night-owl", env=outside_plugins)["version"]
    flags = ("--model", f"night-owl:{version}", "--output", tmp_path)
    assert "stable" in run("drift", "night-owl", simulated_log, *flags, env=outside_plugins).stdout
    features = json.loads((tmp_path / "night-owl.json").read_text())["features"]
    assert "output.probability" in {feature["name"] for feature in features}


def test_the_demo_shows_every_plugin_and_leaves_the_store_alone(home, tmp_path):
    shown = run("demo", "--all", cwd=tmp_path).stdout
    assert "Most used apps" in shown
    assert (tmp_path / "demo-report.html").exists()
    for title in ("latest tasks", "Routines", "usage", "label", "next-app", "next-task"):
        assert title in shown
    for title in ("stress", "time-killing", "demographics"):
        assert f"{title}, on simulated people" in shown
    assert not (home / "models").exists()


def test_the_example_plugin_is_the_released_one():
    """So the tests that use it show that it runs unchanged. To change it, test both versions."""
    released = released_files("examples/plugin")
    if not released:
        pytest.skip("this needs the git history")
    assert {name: (ROOT / name).read_bytes() for name in released} == released
