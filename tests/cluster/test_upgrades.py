"""Changes to a release, under steady calls of which none may fail."""

import base64

import pytest

from cluster.release import SERVING, eventually
from dayloom.models import model_files


def serve_from_the_volume(release, model):
    folder = "/data/models/segmentation"
    release.in_the_caller(
        f"mkdir -p {folder} && base64 -d > {folder}/{model.version}.zip",
        input=base64.b64encode(model_files.to_archive(model)).decode(),
    )
    release.upgrade("models.location=/data/models", f"plugins.segmentation.version={model.version}")
    eventually(lambda: release.serves(model.version))
    release.settle()


@pytest.mark.essential
def test_a_new_model_version_then_a_wrong_one_and_its_rollback(release, new_model):
    def logs_name_it():
        command = ["logs", "--selector", SERVING, "--container=dayloom", "--tail=200"]
        return "segmentation:mistyped" in release.kubectl(*command, check=False)

    def metrics_report_it():
        failed = 'dayloom_model_load_failed{plugin="segmentation"} 1.0'
        return any(failed in release.metrics(pod) for pod in release.pods())

    with release.failing_no_call():
        serve_from_the_volume(release, new_model)
        release.upgrade("plugins.segmentation.version=mistyped")
        eventually(logs_name_it)
        if release.on_ray:
            eventually(metrics_report_it)
        assert release.serves(new_model.version)
        release.helm("rollback", "dayloom")
        release.settle()
    assert release.serves(new_model.version)


@pytest.mark.essential
def test_enabling_a_plugin_and_changing_a_setting(release):
    def every_gateway_has_it():
        healthy = 'dayloom_plugin_healthy{plugin="next-app"} 1.0'
        return all(healthy in release.metrics(pod) for pod in release.pods())

    with release.failing_no_call():
        release.upgrade("plugins.next-app.enabled=true", "drift.location=/data/drift")
        release.settle()
        eventually(every_gateway_has_it)
    assert len(release.pods()) >= 2


def test_deleting_a_gateway(release):
    with release.failing_no_call():
        for name in release.pod_names():  # Each in turn, since a client is connected to only one.
            release.kubectl("delete", "pod", name)
            release.settle()


def test_a_new_image(release):
    with release.failing_no_call():
        release.upgrade(f"image.tag={release.tag}-next")
        release.settle()
    for pod in release.pods(SERVING):
        assert f":{release.tag}-next" in pod["spec"]["containers"][0]["image"]


def test_more_replicas_and_their_rollback(release):
    with release.failing_no_call():
        release.upgrade(
            "groups.server.minReplicas=3,groups.gateway.replicas=3,plugins.usage.minReplicas=2"
        )
        eventually(lambda: len(release.pods()) >= 3)
        release.settle()
        assert len(release.pods()) == 3
        release.helm("rollback", "dayloom")
        release.settle()
    if release.on_ray:  # Kubernetes' own autoscaler removes a pod only after five quiet minutes.
        assert len(release.pods()) == 2
