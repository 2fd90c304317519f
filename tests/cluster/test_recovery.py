"""Pods that load adds, and pods that are lost."""

import time
from itertools import pairwise

import pytest
import yaml

from cluster.release import ADDRESS, eventually
from cluster.servers import running
from support import CHART


def running_replicas(release, plugin):
    [head] = release.pod_names("app.kubernetes.io/component=head")
    status = release.kubectl("exec", head, "--container=dayloom", "--", "serve", "status")
    deployments = yaml.safe_load(status)["applications"]["dayloom"]["deployments"]
    return deployments[plugin]["replica_states"].get("RUNNING", 0)


def test_load_adds_a_pod(release):
    if release.on_ray:
        selector = "app.kubernetes.io/component=plugins"
        # A second replica then fits no pod that is there.
        cores = "--set-json=plugins.segmentation.cpus=1.1"
        release.helm("upgrade", "dayloom", CHART, "--reuse-values", cores)
    elif "metrics.k8s.io" in release.kubectl("api-versions"):
        selector = "app.kubernetes.io/component=gateway"
        release.upgrade("groups.server.minReplicas=1")
        release.kubectl("scale", "deployment/dayloom", "--replicas=1")
    else:
        pytest.skip("the cluster has no metrics-server")
    release.settle()
    [quiet] = release.pod_names(selector)

    started = time.monotonic()
    load = ["python", "/script/caller.py", ADDRESS, "--load"]
    with running("kubectl", "-n", "dayloom", "exec", "caller", "--", *load, env=release.env):
        try:
            eventually(lambda: release.pod_names(selector) - {quiet})
            print(f"\na pod was added after {time.monotonic() - started:.0f} s")
        finally:
            release.in_the_caller("touch /tmp/enough")
    release.settle()
    if release.on_ray:
        eventually(lambda: running_replicas(release, "segmentation") == 2)
    release.helm("rollback", "dayloom")
    release.settle()


@pytest.mark.parametrize("component", ["plugins", "head"])
def test_service_returns_after_losing_a_pod(release, component):
    if not release.on_ray:
        pytest.skip("only Ray has such pods")
    selector = f"app.kubernetes.io/component={component}"
    before = release.outcomes()
    lost = release.pod_names(selector)
    release.kubectl("delete", "pod", *lost, "--grace-period=1")
    eventually(lambda: release.pod_names(selector) - lost)
    release.settle()
    back = len(release.outcomes())
    eventually(lambda: len(release.outcomes()) > back + 40 and release.serves(before[-1].detail))

    answered = [each.ended for each in release.outcomes()[len(before) - 1 :] if each.code == "OK"]
    longest = max(later - earlier for earlier, later in pairwise(answered))
    failed = sum(each.code != "OK" for each in release.outcomes()[len(before) :])
    print(f"\nno call was answered for {longest:.0f} s, and {failed} failed")
