"""The chart on the cluster that KUBECONFIG names. `make test-cluster` runs these, in order."""

import json
import os
import time

import pytest

from cluster.release import Release, eventually
from dayloom.serving.security.keys import create_key, revoke_key

PUBLISH = """
from dataclasses import replace
from dayloom.models import remote, store
from dayloom.runtime import registry
model = store.resolve(registry.plugin("segmentation"))
remote.publish(replace(model, version="v2"), "/data/models")
"""


@pytest.fixture(scope="module", params=["plain", "ray"])
def release(request):
    image = os.environ.get("DAYLOOM_TEST_IMAGE")
    if not image:
        pytest.skip("this needs a cluster; run `make test-cluster`")
    release = Release(image, on_ray=request.param == "ray")
    if release.on_ray and "rayservices" not in release.kubectl("api-resources"):
        pytest.skip("the cluster has no KubeRay operator")
    try:
        release.install()
        yield release
    finally:
        release.remove()


def test_helm_test_passes(release):
    assert "Succeeded" in release.helm("test", "dayloom")


def test_a_new_model_version(release):
    release.in_the_caller(f"python -c '{PUBLISH}'")
    with release.failing_no_call():
        release.upgrade("plugins.segmentation.version=v2")
        release.settle()
        eventually(lambda: release.serves("v2"))


def test_a_wrong_model_version_and_its_rollback(release):
    def logs_name_it():
        selector = "--selector=app.kubernetes.io/part-of=dayloom"
        logs = release.kubectl("logs", selector, "--container=dayloom", check=False)
        return "segmentation:mistyped" in logs

    with release.failing_no_call():
        release.upgrade("plugins.segmentation.version=mistyped")
        eventually(logs_name_it)
        time.sleep(10)
        assert release.serves("v2")
        if release.on_ray:
            failed = 'dayloom_model_load_failed{plugin="segmentation"} 1.0'
            assert any(failed in release.metrics(pod) for pod in release.pods())
        release.helm("rollback", "dayloom")
        release.settle()


def test_a_rollback_neither_restores_a_revoked_key_nor_loses_a_new_one(release, tmp_path):
    keys = tmp_path / "keys.json"
    keys.write_text(release.secret("dayloom-keys", "keys.json"))

    def store_keys():
        patch = json.dumps({"stringData": {"keys.json": keys.read_text()}})
        release.kubectl("patch", "secret", "dayloom-keys", "--patch", patch)
        # A change to a pod makes the kubelet sync its Secrets now, and not within a minute.
        release.kubectl("annotate", "pods", "--all", "--overwrite", f"synced={time.time()}")

    revoked = create_key(keys, "revoked", ["usage"], 100)
    store_keys()
    eventually(lambda: "answered" in release.ask("usage", key=revoked))
    release.upgrade("monitoring.dashboard=false")
    revoke_key(keys, "revoked")
    issued = create_key(keys, "issued", ["usage"], 100)
    store_keys()
    release.upgrade("monitoring.dashboard=true")

    release.helm("rollback", "dayloom")
    assert release.secret("dayloom-keys", "keys.json") == keys.read_text()
    eventually(lambda: "answered" in release.ask("usage", key=issued))
    eventually(lambda: "valid API key" in release.ask("usage", key=revoked))


def test_enabling_a_plugin_and_changing_a_setting(release):
    with release.failing_no_call():
        release.upgrade("plugins.next-app.enabled=true", "drift.location=/data/drift")
        release.settle()
    for pod in release.pods():
        assert 'dayloom_plugin_healthy{plugin="next-app"} 1.0' in release.metrics(pod)


def test_deleting_a_gateway(release):
    with release.failing_no_call():
        for pod in release.pods():  # Each in turn, since the caller is connected to only one.
            release.kubectl("delete", "pod", pod["metadata"]["name"])
            release.settle()


def test_the_drift_job_reports_on_the_samples(release):
    eventually(lambda: release.in_the_caller("find /data -name '*.parquet'"))
    release.kubectl("create", "job", "drift", "--from=cronjob/dayloom-drift")
    release.kubectl("wait", "--for=condition=Complete", "job/drift", "--timeout=180s")
    metrics = release.in_the_caller("cat /data/drift/reports/metrics.prom")
    assert 'dayloom_drift_rows{plugin="segmentation"}' in metrics
    assert 'dayloom_drift_rows{plugin="segmentation"} 0.0' not in metrics


def test_replacing_every_pod_and_changing_the_replicas(release):
    before = {pod["metadata"]["name"] for pod in release.pods()}
    with release.failing_no_call():
        # The pull policy stands in for a new image: a change to either replaces every pod.
        release.upgrade(
            "image.pullPolicy=Never", "groups.server.minReplicas=3", "groups.gateway.replicas=3"
        )
        release.settle()
    after = {pod["metadata"]["name"] for pod in release.pods()}
    assert len(after - before) == len(after) == 3


@pytest.mark.parametrize("component", ["plugins", "head"])
def test_service_returns_after_losing_a_pod(release, component):
    if not release.on_ray:
        pytest.skip("only Ray has such pods")
    [pod] = release.pods(f"app.kubernetes.io/component={component}")
    started = time.monotonic()
    release.kubectl("delete", "pod", pod["metadata"]["name"], "--grace-period=1")
    release.settle()
    eventually(lambda: release.serves("v2"))
    print(f"\nevery pod was back after {time.monotonic() - started:.0f} s")
