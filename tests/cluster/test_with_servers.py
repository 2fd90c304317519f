"""Mutual TLS, PostgreSQL, an object store and Prometheus, and the jobs that use them."""

import json
import secrets
from contextlib import ExitStack

import pytest

from cluster import servers
from cluster.release import bundled_model, documented, eventually
from dayloom.models import model_files
from support import CHART, free_port


@pytest.fixture(scope="module")
def pushgateway(installed, tmp_path_factory):
    """Its address, once the release has been connected to it and to the other servers."""
    release = installed
    with (
        servers.postgresql() as database,
        servers.object_store(tmp_path_factory.mktemp("store")) as (options, credentials),
        servers.pushgateway() as address,
    ):
        (release.folder / "url").write_text(database)
        (release.folder / "secret").write_text(secrets.token_hex(32))
        lines = [f"{name}={value}\n" for name, value in credentials.items()]
        (release.folder / "store.env").write_text("".join(lines))
        release.env |= credentials
        release.env["MODELS"] = f"s3://bucket/ours/models{options}"
        release.env["DRIFT"] = f"s3://bucket/ours/drift{options}"
        with release.failing_no_call():
            release.upgrade("plugins.segmentation.version=", f"drift.pushgateway={address}")
            release.follow("Require client certificates")
            release.follow("Switch on the journal")
            release.follow("Use an object store")
            release.settle()
        yield address


pytestmark = pytest.mark.usefixtures("pushgateway")


def in_the_store(release, url):
    """The paths of the files under a URL."""
    script = (
        "import sys; from pyarrow import fs; store, path = fs.FileSystem.from_uri(sys.argv[1]); "
        "found = store.get_file_info(fs.FileSelector(path, recursive=True, allow_not_found=True)); "
        "print(*(each.path for each in found if each.is_file))"
    )
    return release.run("python", "-c", script, url).split()


def test_a_caller_needs_a_certificate(release):
    assert "answered" in release.ask("usage /tmp/log.csv")
    assert "error: " in release.ask("usage /tmp/log.csv", with_certificate=False)


def test_the_journal_outlives_the_gateways(release):
    [issuing] = documented("Issue a key")
    key = release.shell(issuing.replace("acme", "keeper --scope journal")).split()[0]

    def is_uploaded():
        release.sync_secrets()
        return "answered" in release.ask("upload /tmp/log.csv --person ann", key=key)

    def counted_by_person():
        return release.ask("usage --person ann --by day --format json", key=key)

    eventually(is_uploaded)
    counted = eventually(lambda: "answered" in (said := counted_by_person()) and said)
    assert "screen_seconds" in counted
    release.kubectl("delete", "pod", *release.pod_names(), "--grace-period=1")
    release.settle()
    eventually(lambda: counted_by_person() == counted)
    assert "answered" in release.ask("erase --person ann", key=key)
    assert "error: " in counted_by_person()
    eventually(lambda: release.serves(bundled_model().version))


def test_a_model_is_served_from_the_store(release, new_model):
    (release.folder / "model.zip").write_bytes(model_files.to_archive(new_model))
    release.shell("dayloom models import model.zip")
    release.env["VERSION"] = new_model.version
    with release.failing_no_call():
        release.follow("Change a model's version")
        eventually(lambda: release.serves(new_model.version))
        release.settle()


def test_drift_is_reported_and_every_dashboard_query_has_data(release, pushgateway, tmp_path):
    eventually(lambda: in_the_store(release, release.env["DRIFT"]))
    release.kubectl("create", "job", "drift", "--from=cronjob/dayloom-drift")
    release.kubectl("wait", "--for=condition=Complete", "job/drift", "--timeout=5m")
    assert "bucket/ours/drift/reports/metrics.prom" in in_the_store(release, release.env["DRIFT"])

    panels = json.loads((CHART / "files/dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel.get("targets", ())]
    with ExitStack() as stack:
        targets = [pushgateway]
        for name in release.pod_names():
            port = free_port()
            forwarding = ["kubectl", "-n", "dayloom", "port-forward", name, f"{port}:9090"]
            stack.enter_context(servers.running(*forwarding, env=release.env))
            targets.append(f"127.0.0.1:{port}")
        call = stack.enter_context(servers.prometheus(targets, tmp_path))

        def without_data():
            return [each for each in queries if not call("query", query=each)["result"]]

        assert "valid API key" in release.ask("usage /tmp/log.csv", key="wrong")
        eventually(lambda: not without_data())
        [sampled] = call("query", query='dayloom_drift_rows{plugin="segmentation"}')["result"]
        assert float(sampled["value"][1]) > 0
        [group] = call("rules")["groups"]
        assert {rule["health"] for rule in group["rules"]} == {"ok"}


def test_a_tuned_model_comes_to_serve(release):
    if not release.has_operator():
        pytest.skip("the cluster has no KubeRay operator")
    release.in_the_caller("dayloom simulate --people 12 --days 4 --output /data/labelled.csv")
    before = in_the_store(release, release.env["MODELS"])
    release.follow("Tune a model")
    [archive] = set(in_the_store(release, release.env["MODELS"])) - set(before)
    version = archive.rpartition("/")[2].removesuffix(".zip")
    with release.failing_no_call():
        release.upgrade(f"plugins.segmentation.version={version}", "tuning.enabled=false")
        eventually(lambda: release.serves(version))
        release.settle()
